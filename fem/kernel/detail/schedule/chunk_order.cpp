#include <hexfree/fem/kernel/detail/schedule/chunk_order.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <queue>
#include <utility>

namespace hexfree::detail {
namespace {

/// Cells are numbered along a curve through the mesh. Each color starts at its own place on that curve and wraps
/// around, so that all are under way from the first chunk to the last.
std::vector<LocalIndex> staggered(const std::vector<CellChunk>& chunks, const std::vector<LocalIndex>& middles,
                                  LocalIndex lag) {
  const std::size_t count = chunks.size();
  std::vector<std::uint64_t> along(count);  // The middle cell, and then the chunk.
  for (std::size_t chunk = 0; chunk < count; ++chunk) along[chunk] = std::uint64_t(middles[chunk]) << 32 | chunk;
  std::stable_sort(along.begin(), along.end());  // It merges, which suits the few rising stretches.

  const auto chunk_at = [&](std::size_t k) { return static_cast<LocalIndex>(along[k] & 0xffffffff); };
  const auto key = [&](std::size_t k) { return (k + std::size_t(chunks[chunk_at(k)].color) * lag) % count; };
  std::vector<LocalIndex> next(count + 1);
  for (std::size_t k = 0; k < count; ++k) ++next[key(k) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<LocalIndex> order(count);
  for (std::size_t k = 0; k < count; ++k) order[next[key(k)]++] = chunk_at(k);
  return order;
}

/// The chunks in their order, but with any held back that would come less than `gap` after a neighbour.
std::vector<LocalIndex> kept_apart(const std::vector<LocalIndex>& chunks, const ChunkNeighbours& neighbours,
                                   LocalIndex gap) {
  constexpr int most_holds = 8;  // Keeps the work linear where the cells come in no useful order.
  std::vector<int> holds(chunks.size());
  std::vector<LocalIndex> positions(chunks.size(), -1);
  std::vector<LocalIndex> order;
  using Held = std::pair<LocalIndex, LocalIndex>;  // When it may go, and its number in `chunks`.
  std::priority_queue<Held, std::vector<Held>, std::greater<>> held;
  for (LocalIndex next = 0; order.size() < chunks.size();) {
    const auto now = static_cast<LocalIndex>(order.size());
    const bool takes_new = next < std::ssize(chunks) && (held.empty() || held.top().first > now);
    const auto [due, k] = takes_new ? Held(now, next++) : held.top();
    if (!takes_new) held.pop();
    const LocalIndex chunk = chunks[k];
    LocalIndex latest = -1;
    for (LocalIndex i = neighbours.starts[chunk]; i < neighbours.starts[chunk + 1]; ++i)
      latest = std::max(latest, positions[neighbours.list[i]]);
    if (latest >= 0 && latest + gap > std::max(due, now) && holds[k]++ < most_holds) {
      held.emplace(latest + gap, k);
    } else {
      positions[chunk] = now;
      order.push_back(chunk);
    }
  }
  return order;
}

}  // namespace

std::vector<LocalIndex> order_chunks(const std::vector<CellChunk>& chunks, const std::vector<LocalIndex>& middles,
                                     const ChunkSpacing& spacing,
                                     const std::function<ChunkNeighbours()>& find_neighbours) {
  const LocalIndex per_color = chunks.empty() ? 0 : static_cast<LocalIndex>(chunks.size()) / (chunks.back().color + 1);
  // A few chunks all meet in the cache anyway, and color by color they form the shortest chains of waits.
  if (per_color <= spacing.gap) {
    std::vector<LocalIndex> order(chunks.size());
    std::iota(order.begin(), order.end(), 0);
    return order;
  }
  std::vector<LocalIndex> order = staggered(chunks, middles, std::min(spacing.lag, per_color));
  return spacing.gap > 1 ? kept_apart(order, find_neighbours(), spacing.gap) : order;
}

}  // namespace hexfree::detail
