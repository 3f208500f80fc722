#pragma once

// The plain data that the schedule and the cell kernel share. It needs no Kokkos header.
#include <hexfree/core/types.hpp>

namespace hexfree::detail {

/// Cells of one color, at the places [first, first + size).
struct alignas(16) CellChunk {
  LocalIndex first;
  LocalIndex size;
  LocalIndex regular;  // So many come before the first irregular one.
  int color;
};

/// Distances in the order of a launch, counted in chunks.
struct ChunkSpacing {
  LocalIndex lag;  // By which each color trails the one before it.
  LocalIndex gap;  // That a chunk keeps from its predecessors, where it can.
};

}  // namespace hexfree::detail
