#pragma once

// The next coarser mesh of a multigrid. Mesh::coarsened() merges only the cells of the finest level, so each level of a
// deeply adapted mesh would repeat all its other cells. Here the cells of every level merge.
#include <hexfree/fem/mesh/detail/cells/cell_set.hpp>

namespace hexfree::detail {

/// [cell]: whether it merges with its siblings. It does unless one of them is refined, or the parent would break the
/// 2:1 balance. The cells must have a mesh. Collective, until the cells have kept the answer.
const Buffer<bool>& merging_cells(const CellSet& cells);

/// The mesh with those cells merged. A parent lies on the rank of its first child. Collective.
MeshPointer coarsen_everywhere(const CellSet& cells);

}  // namespace hexfree::detail
