#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/core/types.hpp>

namespace hexfree {

/// The highest degree of a cell's map.
inline constexpr int max_geometry_degree = 10;

/// Gives a boundary face an id.
template <int dim>
struct TaggedFace {
  std::array<GlobalIndex, std::size_t{1} << (dim - 1)> vertices;  ///< In any order.
  int id;                                                         ///< The boundary id.
};

/// A map between vertices. Each boundary face that it maps onto another boundary face is paired with that face.
struct PeriodicLink {
  std::vector<std::pair<GlobalIndex, GlobalIndex>> vertices;  ///< Each vertex and its image.
};

/// A name for a material id or a boundary id.
struct PhysicalGroup {
  int dim;           ///< The mesh's dimension for a material, one less for a boundary.
  int id;            ///< The id.
  std::string name;  ///< Its name.
};

/// Coarse cells as a reader or a user hands them to a Mesh. Each rank gives any disjoint part, or nothing.
/// Faces, links and groups may come from any rank.
template <int dim>
struct CellList {
  int geometry_degree = 1;              ///< The degree g of the cells' maps.
  std::vector<GlobalIndex> vertices{};  ///< [cell][2^dim], x fastest. Any numbers, the same on all ranks.
  std::vector<double> nodes{};          ///< [cell][(g + 1)^dim equally spaced nodes, x fastest][dim].
  std::vector<int> material_ids{};      ///< [cell], or empty for 0.
  std::vector<GlobalIndex> tags{};      ///< [cell], the cells' names in messages, or empty for their positions.
  /// Boundary ids. A face may be listed with several. Unknown faces are ignored. Inner ones get a note, and can be held
  /// through Mesh::part_id.
  std::vector<TaggedFace<dim>> faces{};
  std::vector<PeriodicLink> periodic{};  ///< Periodic boundaries.
  std::vector<PhysicalGroup> groups{};   ///< Names of ids.
  std::string source{};                  ///< The file's name, for messages.
};

/// How a Mesh spreads the cells of a CellList over the ranks.
enum class Partition {
  space_filling_curve,  ///< Evenly, along a Morton curve.
  as_given              ///< Each rank keeps its cells, in their order.
};

/// Options of a Mesh.
struct MeshOptions {
  Partition partition = Partition::space_filling_curve;  ///< Where the coarse cells go.
  /// Takes hanging nodes, faces that do not match and collapsed cells as they are, with a note in place of the Error.
  /// Cells are then joined only where they share all vertices of a face, and every other face is boundary.
  bool allow_nonmatching = false;
};

/// Options of Mesh::periodic.
struct PeriodicOptions {
  /// How far a vertex may lie from its partner's image, in the mesh's unit of length. The default, 0, allows for
  /// coordinates with 7 digits.
  double tolerance = 0;
};

}  // namespace hexfree
