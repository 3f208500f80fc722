#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/core/context.hpp>
#include <hexfree/core/detail/access.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/mesh/cell_list.hpp>
#include <hexfree/fem/mesh/detail/adapt/refinement.hpp>
#include <hexfree/fem/mesh/detail/coarse/assemble_mesh.hpp>
#include <hexfree/fem/mesh/detail/coarse/periodic_faces.hpp>
#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>
#include <hexfree/fem/mesh/detail/data/group_names.hpp>

namespace hexfree {

/// Lines, quadrilaterals or hexahedra, spread over the ranks. A mesh never changes, and copies share their data.
/// Functions that return a mesh are collective, and throw their errors on all ranks.
template <int dim>
class Mesh {
  static_assert(dim >= 1 && dim <= 3, "a mesh has 1, 2 or 3 dimensions");

 public:
  /// A map of space, evaluated on the host.
  using Map = std::function<Coordinates<dim>(const Coordinates<dim>&)>;

  /// Joins the cells of all ranks, and mirrors those of negative orientation. Collective.
  /// Throws Error for lists that do not fit together, tangled or collapsed cells, cells on the same side of a face that
  /// they share, a face with three cells, and cells that meet in faces that do not match. Parts that overlap or touch
  /// without sharing vertices are legal, and get an entry in notes().
  Mesh(const Context& context, CellList<dim> cells, const MeshOptions& options = {})
      : Mesh(context, detail::assemble_mesh(context.communicator(), std::move(cells), options)) {}

  /// The ranks that share the mesh.
  const Context& context() const { return context_; }
  /// The number of cells of all ranks.
  GlobalIndex global_cells() const { return data_->global_cells; }
  /// The number of cells on this rank, which may be 0.
  LocalIndex local_cells() const { return data_->size(); }
  /// The degree of the cells' maps.
  int geometry_degree() const { return data_->trees->geometry_degree; }
  /// What is legal in this mesh but probably a mistake, in whole sentences. The notes are the same on all ranks, and
  /// meshes that are derived from this one keep them.
  const std::vector<std::string>& notes() const { return data_->names->notes; }

  /// The material id of a cell of this rank.
  int material_id(LocalIndex cell) const {
    return data_->trees->material_id(data_->checked_cell("Mesh::material_id", cell).tree);
  }
  /// How often its coarse cell was halved to give this cell.
  int level(LocalIndex cell) const { return data_->checked_cell("Mesh::level", cell).level; }
  /// The image of a point of the reference cell [0, 1]^dim.
  Coordinates<dim> map(LocalIndex cell, const Coordinates<dim>& reference) const {
    return detail::truncated<dim>(
        detail::map_point(*data_->trees, data_->checked_cell("Mesh::map", cell), detail::padded<dim>(reference)));
  }
  /// The image of the reference cell's centre.
  Coordinates<dim> midpoint(LocalIndex cell) const { return map(cell, detail::truncated<dim>({0.5, 0.5, 0.5})); }

  /// The ids of the boundary faces of all ranks, sorted. Periodic faces have none. Untagged faces have the id 0, unless
  /// an Exodus file has a side set 0. Their id is then below all others.
  const std::vector<int>& boundary_ids() const { return data_->names->boundary_ids; }
  /// The boundary id of that name. Throws an Error that lists the known names.
  int boundary_id(std::string_view name) const {
    return detail::group_id("Mesh::boundary_id", *data_->names, dim - 1, name);
  }
  /// The material id of that name. Throws an Error that lists the known names.
  int material_id(std::string_view name) const {
    return detail::group_id("Mesh::material_id", *data_->names, dim, name);
  }
  /// An id for a named curve, point or node set, or for all faces of a group, the inner ones too. Pass it with the
  /// boundary ids to `dirichlet`, `interpolate_dirichlet` and `reaction`. It holds for the meshes that are derived from
  /// this one. The name of a plain boundary gives its boundary id. Throws an Error that lists the parts.
  int part_id(std::string_view name) const { return detail::part_id(*data_, name); }
  /// The same by the group's dimension and its number in the file. A node set has the dimension 0.
  int part_id(int dimension, int number) const { return detail::part_id(*data_, dimension, number); }

  /// Halves every cell `times` times in each direction, and splits the cells evenly. Children keep the parent's map.
  Mesh refined(int times = 1) const { return {context_, detail::refine_uniformly(data_, times)}; }
  /// Whether any rank has a refined cell.
  bool can_coarsen() const { return data_->finest_level > 0; }
  /// Replaces the cells of the finest level of all ranks by their parents, and splits the cells evenly.
  Mesh coarsened() const { return {context_, detail::coarsen_finest_level(*data_)}; }

  /// Moves the mesh by `function`, which each coarse cell interpolates with a polynomial of that degree.
  /// Boundaries that the map lays on each other are not joined, and get no note.
  Mesh transformed(const Map& function, int geometry_degree) const {
    return {context_, detail::transform_trees(*data_, in_three_dimensions(function), geometry_degree)};
  }

  /// Joins each boundary face of `id_a` to the face of `id_b` that `function` maps it onto. Without a function, the
  /// map is the translation between the two boundaries. Throws Error, with the distance, if the faces do not match.
  Mesh periodic(int id_a, int id_b, const Map& function = {}, const PeriodicOptions& options = {}) const {
    return {context_, detail::with_periodic_ids(*data_, id_a, id_b, in_three_dimensions(function), options)};
  }

 private:
  friend struct detail::Access;

  Mesh(Context context, detail::MeshPointer data) : context_(std::move(context)), data_(std::move(data)) {}
  const detail::MeshPointer& internals() const { return data_; }

  static detail::PointMap in_three_dimensions(const Map& function) {
    if (!function) return {};
    return [&function](const detail::Point3& x) { return detail::padded<dim>(function(detail::truncated<dim>(x))); };
  }

  Context context_;
  detail::MeshPointer data_;
};

}  // namespace hexfree
