#pragma once

// All colors share one launch. Each color is cut into runs of cells, and a run adds to the result only after the
// earlier runs that share a DoF with it. So the order of every sum is fixed, and the colors can follow one another
// through the mesh closely enough to meet in the cache.
#include <functional>
#include <vector>

#include <hexfree/fem/kernel/detail/cell/cell_run.hpp>

namespace hexfree::detail {

/// The runs that share a DoF with run r are list[starts[r]] to list[starts[r + 1] - 1], in any order.
struct RunNeighbours {
  std::vector<LocalIndex> starts;
  std::vector<LocalIndex> list;
};

/// The numbers of the runs, which are given by rising color, in the order in which they should start. `middles` has a
/// cell from the middle of each. `find_neighbours` is called only if the order depends on them.
///
/// Each choice depends on the one before it, so this runs on the host. It sees runs alone, and no cell or DoF.
std::vector<LocalIndex> order_runs(const std::vector<CellRun>& runs, const std::vector<LocalIndex>& middles,
                                   const RunSpacing& spacing, const std::function<RunNeighbours()>& find_neighbours);

}  // namespace hexfree::detail
