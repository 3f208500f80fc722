#pragma once

#include <vector>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// Halves every cell `times` times in each direction, and splits the result evenly. Collective.
MeshPointer refine_uniformly(const MeshPointer& mesh, int times);

/// Replaces the cells of the finest level by their parents, and splits the result evenly. Collective.
MeshPointer coarsen_finest_level(const MeshData& mesh);

/// Splits the ranks' runs of cells in the trees of `mesh` evenly. Collective.
MeshPointer with_cells_split_evenly(const MeshData& mesh, std::vector<Cell> cells);

}  // namespace hexfree::detail
