#pragma once

#include <vector>

#include <hexfree/fem/kernel/detail/schedule/run_order.hpp>
#include <hexfree/fem/mesh/detail/cells/coloring.hpp>

namespace hexfree::detail {

/// What the kernels of one rule expect of the cells' order. tuning.hpp explains each.
struct OrderTuning {
  int block;
  int run_size;
  RunSpacing spacing;
  bool concurrent;  // Several teams may run at once, so they must wait for each other or add atomically.
  bool shares_geometry = false;
};

/// The runs of one launch, in their order.
struct RunOrder {
  Buffer<CellRun> runs{};
  int width = 0;                      // The most predecessors of a run.
  Buffer<LocalIndex> predecessors{};  // [run][width], the latest first, filled up with -1.
};

/// Orders runs, given by rising color, and finds those that each must wait for. `cell_ids` has the cell at each place,
/// on the device.
RunOrder plan_runs(const Context& context, const std::vector<CellRun>& runs, const LocalIndex* cell_ids,
                   const Contacts& contacts, const OrderTuning& tuning);

}  // namespace hexfree::detail
