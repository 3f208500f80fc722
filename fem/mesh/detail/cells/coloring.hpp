#pragma once

#include <vector>

#include <hexfree/core/types.hpp>

namespace hexfree::detail {

/// Some DoFs of each cell, [cell][per_cell].
struct CellDofs {
  const std::vector<LocalIndex>& dofs;
  int per_cell;
};

/// Gives each cell a color from 0 on, so that no two of one color share a DoF of `shared`. `corners` has the DoFs at
/// the cells' corners, x fastest. Every run gives the same colors.
std::vector<int> color_cells(const CellDofs& shared, const CellDofs& corners, LocalIndex dof_count);

}  // namespace hexfree::detail
