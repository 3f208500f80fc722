#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/comm/partitioner.hpp>
#include <hexfree/fem/element/lagrange.hpp>
#include <hexfree/fem/mesh/cell_list.hpp>
#include <hexfree/fem/mesh/detail/data/parts.hpp>

namespace hexfree::detail {

class CellSet;
class Periodicity;

/// Coordinates in any dimension. Those past the mesh's are 0.
using Point3 = std::array<double, 3>;

/// The deepest refinement. An entity's position in its tree must fit in 60 bits.
HEXFREE_PORTABLE constexpr int max_level(int dim) { return dim == 3 ? 18 : 28; }

/// The label of a face that lies between two cells or is periodic.
inline constexpr int interior_face = -1;

/// A run of coarse cells, the roots of the refinement trees. Their global numbers follow the space-filling curve.
struct Trees {
  int dim = 0;
  int geometry_degree = 1;
  GlobalIndex first = 0;
  std::vector<GlobalIndex> vertices{};  // [tree][2^dim]
  std::vector<double> nodes{};          // [tree][equally spaced node][dim]
  std::vector<int> material_ids{};      // [tree]
  std::vector<int> face_labels{};       // [tree][2 dim]: interior_face, or a position in MeshNames::label_ids
  std::vector<int> part_labels{};       // [tree], or empty in a mesh without parts. See parts.hpp.

  std::size_t size() const { return material_ids.size(); }
  IndexRange range() const { return {first, first + static_cast<GlobalIndex>(size())}; }
  int vertices_per_tree() const { return 1 << dim; }
  int faces_per_tree() const { return 2 * dim; }
  int numbers_per_tree() const { return power(geometry_degree + 1, dim) * dim; }
  double bytes_per_tree() const { return 8.0 * (vertices_per_tree() + numbers_per_tree()) + 4 + 4 * faces_per_tree(); }

  // These take a global number.
  const GlobalIndex* vertices_of(GlobalIndex tree) const { return &vertices[(tree - first) * vertices_per_tree()]; }
  const double* nodes_of(GlobalIndex tree) const { return &nodes[(tree - first) * numbers_per_tree()]; }
  int material_id(GlobalIndex tree) const { return material_ids[tree - first]; }
  int face_label(GlobalIndex tree, int face) const { return face_labels[(tree - first) * faces_per_tree() + face]; }
};

/// The box index / 2^level <= x <= (index + 1) / 2^level in the reference coordinates of a tree.
struct Cell {
  GlobalIndex tree = 0;
  std::int32_t index[3] = {};
  std::int32_t level = 0;

  HEXFREE_PORTABLE Cell parent() const { return {tree, {index[0] / 2, index[1] / 2, index[2] / 2}, level - 1}; }
  /// Bit d is set for the upper half of the parent in direction d.
  HEXFREE_PORTABLE int child_number() const { return (index[0] & 1) | (index[1] & 1) << 1 | (index[2] & 1) << 2; }
  HEXFREE_PORTABLE bool touches_tree_face(int face) const { return index[face / 2] == (face % 2) * ((1 << level) - 1); }
  HEXFREE_PORTABLE bool operator==(const Cell& other) const {
    return tree == other.tree && level == other.level && index[0] == other.index[0] && index[1] == other.index[1] &&
           index[2] == other.index[2];
  }
};

/// The ids, names and notes of a mesh, the same on all ranks.
struct MeshNames {
  std::vector<std::vector<int>> label_ids;  // The boundary ids of the faces with each label.
  std::vector<int> boundary_ids;            // Those that are in use, sorted.
  std::vector<PhysicalGroup> groups;
  std::vector<std::string> notes{};
  MeshParts parts{};
};

/// One rank's part of a mesh: a run of the cells, which are ordered by tree and by Morton index within a tree.
struct MeshData {
  Communicator comm;
  int dim = 0;
  std::shared_ptr<const Trees> trees{};  // Exactly those that the cells lie in.
  std::shared_ptr<const MeshNames> names{};
  std::shared_ptr<const Periodicity> periodicity{};  // Null without periodic faces.
  std::vector<Cell> cells{};
  GlobalIndex first_cell = 0;
  GlobalIndex global_cells = 0;
  GlobalIndex global_trees = 0;
  int coarsest_level = 0;  // Of all ranks.
  int finest_level = 0;
  mutable std::weak_ptr<const CellSet> cell_set{};  // Lets all spaces on the mesh share one. See CellSet::of.

  LocalIndex size() const { return static_cast<LocalIndex>(cells.size()); }
  IndexRange range() const { return {first_cell, first_cell + size()}; }
  bool is_uniform() const { return coarsest_level == finest_level; }
  /// Throws an Error of `function` if this rank has no such cell.
  const Cell& checked_cell(std::string_view function, LocalIndex cell) const;
};

using MeshPointer = std::shared_ptr<const MeshData>;

/// The mesh whose cells are the trees themselves. Fills in names.boundary_ids. Collective.
MeshPointer mesh_of_trees(const Communicator& comm, Trees trees, MeshNames names);

/// The mesh of other cells in the same trees, which it fetches from the ranks that hold them. Collective.
MeshPointer with_cells(const MeshData& mesh, std::vector<Cell> cells);

/// The sorted ids of all ranks' boundary faces. Collective.
std::vector<int> boundary_ids_in_use(const Communicator& comm, const Trees& trees, const MeshNames& names);

/// Refuses, on all ranks, cells whose even share would pass the local indices or the memory. Collective.
void require_room_for_cells(const Communicator& comm, std::string_view function, double global_cells,
                            double bytes_per_cell);

}  // namespace hexfree::detail
