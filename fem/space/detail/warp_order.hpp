#pragma once

// At low degrees a GPU's warp takes every eighth cell of a block, as one color of a cube has them. A Space numbers its
// nodes in that order, so that the warp reads a run of entries for each node.
#include <algorithm>

#include <hexfree/core/types.hpp>

namespace hexfree::detail {

constexpr bool numbered_for_threads(int degree) { return degree <= 2; }

inline constexpr LocalIndex cells_per_warp_block = 256;

/// Calls visit(cell) for the block that starts at `begin`, of `cells` in all.
template <class Visit>
void in_warp_order(LocalIndex begin, LocalIndex cells, const Visit& visit) {
  constexpr LocalIndex stride = 8;
  const LocalIndex end = std::min(begin + cells_per_warp_block, cells);
  for (LocalIndex first = begin; first < begin + stride; ++first)
    for (LocalIndex cell = first; cell < end; cell += stride) visit(cell);
}

}  // namespace hexfree::detail
