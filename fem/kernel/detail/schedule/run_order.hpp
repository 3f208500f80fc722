#pragma once

// All colors share one launch. Each color is cut into runs of cells, and a run adds to the result only after the
// earlier runs that share a DoF with it. So the order of every sum is fixed, and the colors can follow one another
// through the mesh closely enough to meet in the cache.
#include <span>
#include <vector>

#include <hexfree/fem/kernel/detail/cell/cell_run.hpp>
#include <hexfree/fem/mesh/detail/cells/coloring.hpp>

namespace hexfree::detail {

/// The runs of one launch, in their order.
struct RunOrder {
  std::vector<CellRun> runs;
  int width = 0;                         // The most predecessors of a run.
  std::vector<LocalIndex> predecessors;  // [run][width], filled up with -1.
};

/// Orders runs, given by rising color. `cell_at` has the cell at each place, and `shared` the DoFs that tell whether
/// two cells meet.
RunOrder order_runs(const std::vector<CellRun>& runs, std::span<const LocalIndex> cell_at, const CellDofs& shared,
                    LocalIndex dof_count, const RunSpacing& spacing);

}  // namespace hexfree::detail
