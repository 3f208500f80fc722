#include <hexfree/fem/kernel/detail/schedule/run_order.hpp>

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace hexfree::detail {
namespace {

/// Cells are numbered along a curve through the mesh. Each color starts at its own place on that curve and wraps
/// around, so that all are under way from the first run to the last.
std::vector<CellRun> staggered(const std::vector<CellRun>& runs, std::span<const LocalIndex> cell_at, LocalIndex lag) {
  const auto middle = [&](const CellRun& run) { return cell_at[run.first + run.size / 2]; };
  std::vector<CellRun> along = runs;
  std::sort(along.begin(), along.end(), [&](const CellRun& a, const CellRun& b) { return middle(a) < middle(b); });
  std::vector<std::pair<std::size_t, std::size_t>> keys;
  keys.reserve(runs.size());
  for (std::size_t k = 0; k < along.size(); ++k)
    keys.emplace_back((k + std::size_t(along[k].color) * lag) % along.size(), k);
  std::sort(keys.begin(), keys.end());
  std::vector<CellRun> result;
  result.reserve(runs.size());
  for (const auto& key : keys) result.push_back(along[key.second]);
  return result;
}

/// Takes in runs one by one, and finds the predecessors of each.
class OrderBuilder {
 public:
  OrderBuilder(std::span<const LocalIndex> cell_at, const CellDofs& shared, LocalIndex dof_count)
      : cell_at_(cell_at), shared_(shared), last_run_(dof_count, -1) {}

  LocalIndex size() const { return static_cast<LocalIndex>(runs_.size()); }

  /// The latest run so far that shares a DoF with this one, or -1.
  LocalIndex latest_neighbour(const CellRun& run) const {
    LocalIndex latest = -1;
    for_each_dof(run, [&](LocalIndex dof) { latest = std::max(latest, last_run_[dof]); });
    return latest;
  }

  /// The last writer of each DoF is enough, since it has waited for the others.
  void append(const CellRun& run) {
    const LocalIndex number = size();
    runs_.push_back(run);
    last_successor_.push_back(number);
    std::vector<LocalIndex>& predecessors = predecessors_.emplace_back();
    for_each_dof(run, [&](LocalIndex dof) {
      const LocalIndex before = std::exchange(last_run_[dof], number);
      if (before >= 0 && std::exchange(last_successor_[before], number) != number) predecessors.push_back(before);
    });
    std::sort(predecessors.begin(), predecessors.end(), std::greater());
  }

  RunOrder finish() const {
    RunOrder order{runs_, 0, {}};
    for (const auto& some : predecessors_) order.width = std::max(order.width, static_cast<int>(some.size()));
    order.predecessors.assign(runs_.size() * order.width, -1);
    for (std::size_t run = 0; run < runs_.size(); ++run)
      std::copy(predecessors_[run].begin(), predecessors_[run].end(), order.predecessors.data() + run * order.width);
    return order;
  }

 private:
  template <class Visit>
  void for_each_dof(const CellRun& run, const Visit& visit) const {
    for (const LocalIndex cell : cell_at_.subspan(run.first, run.size))
      for (int k = 0; k < shared_.per_cell; ++k) visit(shared_.dofs[std::size_t(cell) * shared_.per_cell + k]);
  }

  std::span<const LocalIndex> cell_at_;
  CellDofs shared_;
  std::vector<LocalIndex> last_run_;        // [DoF]
  std::vector<LocalIndex> last_successor_;  // [run]
  std::vector<CellRun> runs_;
  std::vector<std::vector<LocalIndex>> predecessors_;
};

/// Appends the runs in their order, but holds back any that would come less than `gap` after a neighbour.
void append_apart(const std::vector<CellRun>& runs, LocalIndex gap, OrderBuilder& builder) {
  constexpr int most_holds = 8;  // Keeps the work linear where the cells come in no useful order.
  std::vector<int> holds(runs.size());
  using Held = std::pair<LocalIndex, std::size_t>;  // When it may go, and which run.
  std::priority_queue<Held, std::vector<Held>, std::greater<>> held;
  for (std::size_t next = 0; next < runs.size() || !held.empty();) {
    if (next < runs.size() && (held.empty() || held.top().first > builder.size())) held.emplace(builder.size(), next++);
    const auto [due, run] = held.top();
    held.pop();
    const LocalIndex neighbour = builder.latest_neighbour(runs[run]);
    if (neighbour >= 0 && neighbour + gap > std::max(due, builder.size()) && holds[run]++ < most_holds)
      held.emplace(neighbour + gap, run);
    else
      builder.append(runs[run]);
  }
}

}  // namespace

RunOrder order_runs(const std::vector<CellRun>& runs, std::span<const LocalIndex> cell_at, const CellDofs& shared,
                    LocalIndex dof_count, const RunSpacing& spacing) {
  OrderBuilder builder(cell_at, shared, dof_count);
  const LocalIndex per_color = runs.empty() ? 0 : static_cast<LocalIndex>(runs.size()) / (runs.back().color + 1);
  // A few runs all meet in the cache anyway, and color by color they form the shortest chains of waits.
  if (per_color <= spacing.gap)
    for (const CellRun& run : runs) builder.append(run);
  else
    append_apart(staggered(runs, cell_at, std::min(spacing.lag, per_color)), spacing.gap, builder);
  return builder.finish();
}

}  // namespace hexfree::detail
