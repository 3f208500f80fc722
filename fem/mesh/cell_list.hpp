#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/core/types.hpp>

namespace hexfree {

/// @addtogroup meshes
/// @{

/// The highest degree of a cell's map from the reference cell.
inline constexpr int max_geometry_degree = 10;

/// Gives a boundary face an id.
template <int dim>
struct TaggedFace {
  std::array<GlobalIndex, std::size_t{1} << (dim - 1)> vertices;  ///< The face's vertex numbers, in any order.
  int id;                                                         ///< The boundary id.
};

/// A map between vertices. Each boundary face that it maps onto another boundary face is paired with that face.
struct PeriodicLink {
  std::vector<std::pair<GlobalIndex, GlobalIndex>> vertices;  ///< Each vertex and its image.
};

/// A name for a material id or a boundary id.
struct PhysicalGroup {
  int dim;           ///< The mesh's dimension for a material, one less for a boundary.
  int id;            ///< The material id or the boundary id.
  std::string name;  ///< The name of the id.
};

/// The coarse cells from which a Mesh is made. Each rank gives any part of the cells, or none, and no cell is given
/// twice. Faces, periodic links and groups may come from any rank.
template <int dim>
struct CellList {
  int geometry_degree = 1;  ///< The degree g of the cells' maps.
  /// The vertex numbers, as [cell][2^dim vertices, x fastest]. Any numbers will do, if all ranks use the same for a
  /// vertex.
  std::vector<GlobalIndex> vertices{};
  /// The coordinates, as [cell][(g + 1)^dim equally spaced nodes, x fastest][dim], with g the geometry_degree.
  std::vector<double> nodes{};
  std::vector<int> material_ids{};  ///< The material id of each cell, or empty if all are 0.
  std::vector<GlobalIndex> tags{};  ///< The number by which messages name each cell, or empty to use its index.
  /// The boundary ids. A face may be listed with several. Faces that belong to no cell are ignored. Inner faces get an
  /// entry in Mesh::notes(), and their DoFs can be fixed through Mesh::part_id().
  std::vector<TaggedFace<dim>> faces{};
  std::vector<PeriodicLink> periodic{};  ///< The pairs of periodic boundaries.
  std::vector<PhysicalGroup> groups{};   ///< The names of material ids and boundary ids.
  std::string source{};                  ///< The file's name, for messages.
};

/// How a Mesh spreads the cells of a CellList over the ranks.
enum class Partition {
  space_filling_curve,  ///< Evenly, along a Morton curve.
  as_given              ///< Each rank keeps its cells, in their order.
};

/// Options of a Mesh.
struct MeshOptions {
  Partition partition = Partition::space_filling_curve;  ///< How the coarse cells are spread over the ranks.
  /// Accepts hanging nodes, faces that do not match and collapsed cells as they are, with an entry in Mesh::notes()
  /// instead of an Error. Cells are then joined only where they share all vertices of a face, and every other face is
  /// boundary.
  bool allow_nonmatching = false;
};

/// Options of Mesh::periodic.
struct PeriodicOptions {
  /// How far a vertex may lie from its partner's image, in the mesh's unit of length. The default, 0, allows for
  /// coordinates with 7 digits.
  double tolerance = 0;
};

/// @}

}  // namespace hexfree
