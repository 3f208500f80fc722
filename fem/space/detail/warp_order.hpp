#pragma once

// At low degrees a GPU's warp takes every eighth cell of a block, as one color of a cube has them. A Space numbers its
// nodes in that order, so that the warp reads a run of entries for each node. Users keep vectors by DoF index, so none
// of these numbers may change.
#include <hexfree/core/detail/portable.hpp>
#include <hexfree/core/types.hpp>

namespace hexfree::detail {

constexpr bool numbered_for_threads(int degree) { return degree <= 2; }

/// The block that holds a cell, of `cells` in all.
struct WarpBlock {
  static constexpr LocalIndex most_cells = 256;
  static constexpr LocalIndex stride = 8;

  HEXFREE_PORTABLE WarpBlock(LocalIndex cell, LocalIndex cells)
      : begin(cell - cell % most_cells), size(cells - begin < most_cells ? cells - begin : most_cells) {}

  /// How many cells of the block come before this one.
  HEXFREE_PORTABLE LocalIndex position_of(LocalIndex cell) const {
    const LocalIndex lap = (cell - begin) % stride;
    return lap * (size / stride) + (lap < size % stride ? lap : size % stride) + (cell - begin) / stride;
  }

  LocalIndex begin;
  LocalIndex size;
};

}  // namespace hexfree::detail
