#pragma once

#include <span>
#include <vector>

#include <hexfree/fem/element/local_cells.hpp>
#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// See transfer_solution.
std::vector<double> interpolate_mesh_to_mesh(const MeshData& old_mesh, const LocalCells& old_cells,
                                             std::span<const double> values, const MeshData& new_mesh,
                                             const LocalCells& new_cells);

}  // namespace hexfree::detail
