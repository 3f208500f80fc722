#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <hexfree/fem/element/local_cells.hpp>
#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree {

template <int dim>
class Space;

namespace detail {

/// For each local cell of a fine space, the cell of a coarse space that contains it.
struct CoarseCover {
  std::shared_ptr<const Partitioner> partitioner;  // The coarse space's owned range, with the ghosts of dof_indices.
  std::vector<LocalIndex> dof_indices;             // [fine cell][component][coarse node]
  std::vector<HangingCode> hanging_codes;          // [fine cell], that of the coarse cell
  std::vector<std::int8_t> child;  // [fine cell]: -1 for the same cell, else bit d is set for the upper half in d
};

CoarseCover coarse_cover(const MeshData& fine_mesh, const LocalCells& fine, const MeshData& coarse_mesh,
                         const LocalCells& coarse);

/// `coarse` has the same components, and lies on the same mesh or on fine.mesh().coarsened(). Collective.
template <int dim>
CoarseCover coarse_cover(const Space<dim>& fine, const Space<dim>& coarse) {
  return coarse_cover(*fine.mesh().data(), *fine.local_cells(), *coarse.mesh().data(), *coarse.local_cells());
}

}  // namespace detail
}  // namespace hexfree
