#include <hexfree/fem/kernel/detail/schedule/run_order.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <queue>
#include <utility>

namespace hexfree::detail {
namespace {

/// Cells are numbered along a curve through the mesh. Each color starts at its own place on that curve and wraps
/// around, so that all are under way from the first run to the last.
std::vector<LocalIndex> staggered(const std::vector<CellRun>& runs, const std::vector<LocalIndex>& middles,
                                  LocalIndex lag) {
  const std::size_t count = runs.size();
  std::vector<std::uint64_t> along(count);  // The middle cell, and then the run.
  for (std::size_t run = 0; run < count; ++run) along[run] = std::uint64_t(middles[run]) << 32 | run;
  std::stable_sort(along.begin(), along.end());  // It merges, which suits the few rising stretches.

  const auto run_at = [&](std::size_t k) { return static_cast<LocalIndex>(along[k] & 0xffffffff); };
  const auto key = [&](std::size_t k) { return (k + std::size_t(runs[run_at(k)].color) * lag) % count; };
  std::vector<LocalIndex> next(count + 1);
  for (std::size_t k = 0; k < count; ++k) ++next[key(k) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<LocalIndex> order(count);
  for (std::size_t k = 0; k < count; ++k) order[next[key(k)]++] = run_at(k);
  return order;
}

/// The runs in their order, but with any held back that would come less than `gap` after a neighbour.
std::vector<LocalIndex> kept_apart(const std::vector<LocalIndex>& runs, const RunNeighbours& neighbours,
                                   LocalIndex gap) {
  constexpr int most_holds = 8;  // Keeps the work linear where the cells come in no useful order.
  std::vector<int> holds(runs.size());
  std::vector<LocalIndex> positions(runs.size(), -1);
  std::vector<LocalIndex> order;
  using Held = std::pair<LocalIndex, LocalIndex>;  // When it may go, and its number in `runs`.
  std::priority_queue<Held, std::vector<Held>, std::greater<>> held;
  for (LocalIndex next = 0; order.size() < runs.size();) {
    const auto now = static_cast<LocalIndex>(order.size());
    const bool takes_new = next < std::ssize(runs) && (held.empty() || held.top().first > now);
    const auto [due, k] = takes_new ? Held(now, next++) : held.top();
    if (!takes_new) held.pop();
    const LocalIndex run = runs[k];
    LocalIndex latest = -1;
    for (LocalIndex i = neighbours.starts[run]; i < neighbours.starts[run + 1]; ++i)
      latest = std::max(latest, positions[neighbours.list[i]]);
    if (latest >= 0 && latest + gap > std::max(due, now) && holds[k]++ < most_holds) {
      held.emplace(latest + gap, k);
    } else {
      positions[run] = now;
      order.push_back(run);
    }
  }
  return order;
}

}  // namespace

std::vector<LocalIndex> order_runs(const std::vector<CellRun>& runs, const std::vector<LocalIndex>& middles,
                                   const RunSpacing& spacing, const std::function<RunNeighbours()>& find_neighbours) {
  const LocalIndex per_color = runs.empty() ? 0 : static_cast<LocalIndex>(runs.size()) / (runs.back().color + 1);
  // A few runs all meet in the cache anyway, and color by color they form the shortest chains of waits.
  if (per_color <= spacing.gap) {
    std::vector<LocalIndex> order(runs.size());
    std::iota(order.begin(), order.end(), 0);
    return order;
  }
  std::vector<LocalIndex> order = staggered(runs, middles, std::min(spacing.lag, per_color));
  return spacing.gap > 1 ? kept_apart(order, find_neighbours(), spacing.gap) : order;
}

}  // namespace hexfree::detail
