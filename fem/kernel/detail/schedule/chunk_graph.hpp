#pragma once

#include <vector>

#include <hexfree/fem/kernel/detail/schedule/chunk_order.hpp>
#include <hexfree/fem/mesh/detail/cells/coloring.hpp>

namespace hexfree::detail {

/// What the kernels of one rule expect of the cells' order. tuning.hpp explains each.
struct OrderTuning {
  int block;
  int chunk_size;
  ChunkSpacing spacing;
  bool concurrent;  // Several teams may run at once, so they must wait for each other or add atomically.
  bool shares_geometry = false;
};

/// The chunks of one launch, in their order.
struct ChunkOrder {
  Buffer<CellChunk> chunks{};
  int width = 0;                      // The most predecessors of a chunk.
  Buffer<LocalIndex> predecessors{};  // [chunk][width], the latest first, filled up with -1.
};

/// Orders chunks, given by rising color, and finds those that each must wait for. `cell_ids` has the cell at each
/// place, on the device.
ChunkOrder plan_chunks(const Context& context, const std::vector<CellChunk>& chunks, const LocalIndex* cell_ids,
                       const Contacts& contacts, const OrderTuning& tuning);

}  // namespace hexfree::detail
