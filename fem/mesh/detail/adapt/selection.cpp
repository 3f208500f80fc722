#include <hexfree/fem/mesh/detail/adapt/selection.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/agreement.hpp>

namespace hexfree::detail {
namespace {

constexpr GlobalIndex last_key = std::numeric_limits<GlobalIndex>::max();

/// The squares as integers, since their sums do not depend on how the cells are spread over the ranks.
void set_weights(const Communicator& comm, std::span<const double> indicators, std::vector<GlobalIndex>& weights) {
  const double largest = comm.max(indicators.empty() ? 0 : *std::max_element(indicators.begin(), indicators.end()));
  const auto cells = static_cast<std::uint64_t>(comm.sum(static_cast<GlobalIndex>(indicators.size())));
  const double scale = std::ldexp(1.0, 62 - static_cast<int>(std::bit_width(cells)));
  for (std::size_t i = 0; i < weights.size(); ++i)
    weights[i] = indicators[i] == 0 ? 0 : std::max(std::llround(scale * std::pow(indicators[i] / largest, 2)), 1LL);
}

/// Orders the cells of all ranks by key, and then by position. Marks those whose predecessors weigh less than
/// `limit`, with the cell's own weight if `inclusive`.
void select_first(const Communicator& comm, const std::vector<GlobalIndex>& keys,
                  const std::vector<GlobalIndex>& weights, GlobalIndex limit, bool inclusive, Mark mark,
                  std::vector<Mark>& marks) {
  const auto local_weight_up_to = [&](GlobalIndex key) {
    GlobalIndex sum = 0;
    for (std::size_t i = 0; i < keys.size(); ++i) sum += keys[i] <= key ? weights[i] : 0;
    return sum;
  };
  GlobalIndex threshold = 0;  // Becomes the least key at which the weight reaches the limit.
  for (GlobalIndex upper = last_key; threshold < upper;) {
    const GlobalIndex middle = threshold + (upper - threshold) / 2;
    if (comm.sum(local_weight_up_to(middle)) >= limit)
      upper = middle;
    else
      threshold = middle + 1;
  }

  const GlobalIndex below = local_weight_up_to(threshold - 1);
  GlobalIndex before = comm.sum(below);
  before += consecutive_range(comm, local_weight_up_to(threshold) - below).begin;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i] < threshold || (keys[i] == threshold && before + (inclusive ? weights[i] : 0) < limit)) marks[i] = mark;
    if (keys[i] == threshold) before += weights[i];
  }
}

}  // namespace

std::vector<Mark> mark_by_fraction(const Communicator& comm, Measure measure, std::span<const double> indicators,
                                   double refine_fraction, double coarsen_fraction) {
  const char* function = measure == Measure::cells ? "mark_by_cell_fraction" : "mark_by_error_fraction";
  require_same_on_all_ranks(comm, function,
                            {{"refine_fraction", refine_fraction}, {"coarsen_fraction", coarsen_fraction}});
  std::vector<GlobalIndex> weights;
  std::vector<GlobalIndex> keys;
  std::vector<Mark> marks;
  comm.fail_together(function, [&] {
    if (!(refine_fraction >= 0 && coarsen_fraction >= 0 && refine_fraction + coarsen_fraction <= 1))
      throw Error(function, "refine_fraction is ", refine_fraction, " and coarsen_fraction is ", coarsen_fraction,
                  ", but they must not be negative or sum to more than 1.");
    for (std::size_t i = 0; i < indicators.size(); ++i)
      if (!std::isfinite(indicators[i]) || indicators[i] < 0)
        throw Error(function, "indicators[", i, "] is ", indicators[i], " on rank ", comm.rank(),
                    ", but must be finite and not negative.");
    weights.assign(indicators.size(), 1);
    keys.resize(indicators.size());
    marks.assign(indicators.size(), Mark::keep);
  });
  if (measure == Measure::squared_error) set_weights(comm, indicators, weights);
  const GlobalIndex total = comm.sum(std::accumulate(weights.begin(), weights.end(), GlobalIndex{0}));
  const auto share = [total](double fraction) {
    return fraction == 1 ? total : std::llround(fraction * static_cast<double>(total));
  };

  // The bits of doubles without a sign rise with their values.
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = std::bit_cast<GlobalIndex>(std::abs(indicators[i]));
  select_first(comm, keys, weights, coarsen_fraction == 0 ? 0 : share(coarsen_fraction) + 1, true, Mark::coarsen,
               marks);
  for (GlobalIndex& key : keys) key = last_key - key;
  select_first(comm, keys, weights, share(refine_fraction), false, Mark::refine, marks);
  return marks;
}

}  // namespace hexfree::detail
