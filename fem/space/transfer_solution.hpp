#pragma once

#include <span>
#include <vector>

#include <hexfree/fem/space/detail/mesh_to_mesh.hpp>
#include <hexfree/fem/space/space.hpp>

namespace hexfree {

/// @addtogroup spaces
/// @{

/// Takes the owned values of a function on `old_space`, on the host, and returns those of its interpolant on
/// `new_space`. Where no cell was coarsened and the degree did not fall, that is the same function.
/// The meshes may differ by any refining, coarsening and repartitioning of the same coarse cells. Collective.
/// Throws Error on all ranks if the coarse cells or the components differ, or if `values` does not fit `old_space`.
template <int dim>
std::vector<double> transfer_solution(const Space<dim>& old_space, std::span<const double> values,
                                      const Space<dim>& new_space) {
  const detail::HostCells& old_cells = detail::internals(old_space)->on_host_together("transfer_solution");
  return detail::interpolate_mesh_to_mesh(*detail::internals(old_space.mesh()), old_cells, values,
                                          *detail::internals(new_space.mesh()),
                                          detail::internals(new_space)->on_host_together("transfer_solution"));
}

/// @}

}  // namespace hexfree
