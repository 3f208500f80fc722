#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include <hexfree/fem/mesh/mesh.hpp>
#include <hexfree/fem/space/detail/dof_map.hpp>
#include <hexfree/fem/space/detail/host_cells.hpp>

namespace hexfree {

/// @addtogroup spaces
/// @{

/// Options of a Space.
struct SpaceOptions {
  int degree = 1;      ///< The degree in each direction, from 1 to max_degree.
  int components = 1;  ///< The number of values at each node.
};

/// Continuous Lagrange elements on the Gauss-Lobatto nodes of a mesh's cells. A DoF has the index
/// node * components + component, and hanging nodes have none. A space never changes, and copies share their data.
template <int dim>
class Space {
 public:
  /// Numbers the DoFs, on the device. Collective. Throws Error on all ranks if a rank's DoFs exceed max_local_size or
  /// the memory.
  explicit Space(const Mesh<dim>& mesh, const SpaceOptions& options = {})
      : mesh_(mesh),
        dofs_(detail::DofMap::number(mesh.context(), detail::internals(mesh), options.degree, options.components)) {}

  /// The mesh that the space was made on.
  const Mesh<dim>& mesh() const { return mesh_; }
  /// The mesh's context.
  const Context& context() const { return mesh_.context(); }
  /// The polynomial degree in each direction.
  int degree() const { return dofs_->element.degree; }
  /// The number of values at each node.
  int components() const { return dofs_->element.components; }
  /// The number of DoFs of all ranks.
  GlobalIndex global_size() const { return dofs_->partitioner->global_size(); }
  /// The DoFs that this rank owns, and the ghosts that its cells need.
  const std::shared_ptr<const Partitioner>& partitioner() const { return dofs_->partitioner; }

  /// The local indices of a cell's DoFs, [component][node] with x fastest. See HangingCode for nodes that hang.
  /// The first call copies the indices of all cells to the host.
  std::span<const LocalIndex> cell_dofs(LocalIndex cell) const { return detail::dofs_of_cell(dofs_->on_host(), cell); }

  /// The position of each owned node. Entry i belongs to the components() DoFs from the local index i * components()
  /// on. A periodic node has one of its positions.
  std::vector<Coordinates<dim>> owned_node_coordinates() const {
    const std::vector<double> numbers = detail::owned_node_coordinates(dofs_->on_host());
    std::vector<Coordinates<dim>> points(numbers.size() / dim);
    for (std::size_t i = 0; i < points.size(); ++i) std::copy_n(&numbers[i * dim], dim, points[i].begin());
    return points;
  }

  /// The bytes of device memory on this rank for the DoF numbering and the mesh's topology. Spaces on one mesh share
  /// the topology, which counts for each of them.
  std::size_t memory_consumption() const { return dofs_->bytes() + dofs_->cells->topology_bytes(); }

 private:
  friend struct detail::Access;

  const std::shared_ptr<const detail::DofMap>& internals() const { return dofs_; }

  Mesh<dim> mesh_;
  std::shared_ptr<const detail::DofMap> dofs_;
};

/// @}

}  // namespace hexfree
