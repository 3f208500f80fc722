#pragma once

// All colors share one launch. Each color is cut into chunks of cells, and a chunk adds to the result only after the
// earlier chunks that share a DoF with it. So the order of every sum is fixed, and the colors can follow one another
// through the mesh closely enough to meet in the cache.
#include <functional>
#include <vector>

#include <hexfree/fem/kernel/detail/cell/cell_chunk.hpp>

namespace hexfree::detail {

/// The chunks that share a DoF with chunk r are list[starts[r]] to list[starts[r + 1] - 1], in any order.
struct ChunkNeighbours {
  std::vector<LocalIndex> starts;
  std::vector<LocalIndex> list;
};

/// The numbers of the chunks, which are given by rising color, in the order in which they should start. `middles` has a
/// cell from the middle of each. `find_neighbours` is called only if the order depends on them.
///
/// Each choice depends on the one before it, so this runs on the host. It sees chunks alone, and no cell or DoF.
std::vector<LocalIndex> order_chunks(const std::vector<CellChunk>& chunks, const std::vector<LocalIndex>& middles,
                                     const ChunkSpacing& spacing,
                                     const std::function<ChunkNeighbours()>& find_neighbours);

}  // namespace hexfree::detail
