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

/// @addtogroup meshes
/// @{

/// Lines, quadrilaterals or hexahedra, spread over the ranks. A mesh never changes, and copies share their data.
/// Functions that return a mesh are collective, and throw their errors on all ranks.
template <int dim>
class Mesh {
  static_assert(dim >= 1 && dim <= 3, "a mesh has 1, 2 or 3 dimensions");

 public:
  /// A function from positions to positions, evaluated on the host.
  using Map = std::function<Coordinates<dim>(const Coordinates<dim>&)>;

  /// Joins the cells of all ranks, and mirrors those of negative orientation. Collective.
  /// Throws Error for lists that do not fit together, tangled or collapsed cells, cells on the same side of a face that
  /// they share, a face with three cells, and cells that meet in faces that do not match. Parts that overlap or touch
  /// without sharing vertices are legal, and get an entry in notes().
  Mesh(const Context& context, CellList<dim> cells, const MeshOptions& options = {})
      : Mesh(context, detail::assemble_mesh(context.communicator(), std::move(cells), options)) {}

  /// The ranks that share the mesh, and the execution space instance.
  const Context& context() const { return context_; }
  /// The number of cells of all ranks.
  GlobalIndex global_cells() const { return data_->global_cells; }
  /// The number of cells on this rank, which may be 0.
  LocalIndex local_cells() const { return data_->size(); }
  /// The polynomial degree of the maps from the reference cell to the cells.
  int geometry_degree() const { return data_->trees->geometry_degree; }
  /// What is legal in this mesh but probably a mistake, in whole sentences. The notes are the same on all ranks, and
  /// meshes that are derived from this one keep them.
  const std::vector<std::string>& notes() const { return data_->names->notes; }

  /// The material id of the cell with this local index.
  int material_id(LocalIndex cell) const {
    return data_->trees->material_id(data_->checked_cell("Mesh::material_id", cell).tree);
  }
  /// The refinement level of a local cell: how often its coarse cell was halved to give it.
  int level(LocalIndex cell) const { return data_->checked_cell("Mesh::level", cell).level; }
  /// The position in a local cell that corresponds to the point `reference` of the reference cell [0, 1]^dim.
  Coordinates<dim> map(LocalIndex cell, const Coordinates<dim>& reference) const {
    return detail::truncated<dim>(
        detail::map_point(*data_->trees, data_->checked_cell("Mesh::map", cell), detail::padded<dim>(reference)));
  }
  /// The position in a local cell that corresponds to the reference cell's centre.
  Coordinates<dim> midpoint(LocalIndex cell) const { return map(cell, detail::truncated<dim>({0.5, 0.5, 0.5})); }

  /// The ids of the boundary faces of all ranks, sorted. Periodic faces have none. Untagged faces have the id 0, unless
  /// an Exodus file has a side set 0. Their id is then below all others.
  const std::vector<int>& boundary_ids() const { return data_->names->boundary_ids; }
  /// The boundary id with this name. For an unknown name, throws an Error that lists the known ones.
  int boundary_id(std::string_view name) const {
    return detail::group_id("Mesh::boundary_id", *data_->names, dim - 1, name);
  }
  /// The material id with this name. For an unknown name, throws an Error that lists the known ones.
  int material_id(std::string_view name) const {
    return detail::group_id("Mesh::material_id", *data_->names, dim, name);
  }
  /// The id of a part: a named curve, point or node set, or all faces of a group, the inner ones too. Pass it among the
  /// boundary ids to dirichlet(), interpolate_dirichlet() and reaction(). It stays valid for meshes that are derived
  /// from this one. The name of an ordinary boundary gives its boundary id. For an unknown name, throws an Error that
  /// lists the parts.
  int part_id(std::string_view name) const { return detail::part_id(*data_, name); }
  /// The id of the part with this dimension and this number in the mesh file. A node set has the dimension 0.
  int part_id(int dimension, int number) const { return detail::part_id(*data_, dimension, number); }

  /// The mesh with every cell halved `times` times in each direction, split evenly over the ranks. Children keep their
  /// parent's map. Collective.
  Mesh refined(int times = 1) const { return {context_, detail::refine_uniformly(data_, times)}; }
  /// Whether any rank has a refined cell, as coarsened() requires.
  bool can_coarsen() const { return data_->finest_level > 0; }
  /// The mesh with the cells of the finest level of all ranks replaced by their parents, split evenly over the ranks.
  /// Collective. Throws Error unless can_coarsen().
  Mesh coarsened() const { return {context_, detail::coarsen_finest_level(*data_)}; }

  /// The mesh moved by `function`, which each coarse cell interpolates with a polynomial of degree `geometry_degree`.
  /// Boundaries that the function lays on each other are not joined, and get no entry in notes(). Collective.
  Mesh transformed(const Map& function, int geometry_degree) const {
    return {context_, detail::transform_trees(*data_, in_three_dimensions(function), geometry_degree)};
  }

  /// The mesh in which each boundary face of `id_a` is joined to the face of `id_b` that `function` maps it onto.
  /// Without a function, the map is the translation between the two boundaries. Collective. Throws Error, with the
  /// distance, if the faces do not match.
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

/// @}

}  // namespace hexfree
