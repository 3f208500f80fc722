#pragma once

#include <span>
#include <vector>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>
#include <hexfree/fem/space/detail/host_cells.hpp>

namespace hexfree::detail {

/// See transfer_solution.
std::vector<double> interpolate_mesh_to_mesh(const MeshData& old_mesh, const HostCells& old_cells,
                                             std::span<const double> values, const MeshData& new_mesh,
                                             const HostCells& new_cells);

}  // namespace hexfree::detail
