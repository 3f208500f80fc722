#include <hexfree/fem/space/detail/sparse_rows.hpp>

#include <algorithm>
#include <limits>

#include <hexfree/core/error.hpp>

namespace hexfree::detail {

void HostRows::end_row(LocalIndex target) {
  if (columns.size() > std::numeric_limits<LocalIndex>::max())
    throw Error("HostRows", columns.size(), " entries on one rank pass the limit of local indices. Use more ranks.");
  targets.push_back(target);
  starts.push_back(static_cast<LocalIndex>(columns.size()));
}

void HostRows::reserve(std::size_t rows) {
  targets.reserve(rows);
  starts.reserve(rows + 1);
  columns.reserve(rows);
  weights.reserve(rows);
}

HostRows HostRows::transposed() const {
  HostRows result;
  if (columns.empty()) return result;
  const auto extremes = std::minmax_element(columns.begin(), columns.end());
  const LocalIndex least = *extremes.first;
  std::vector<LocalIndex> next(*extremes.second - least + 1);
  for (const LocalIndex column : columns) ++next[column - least];
  for (std::size_t k = 0; k < next.size(); ++k) {
    if (next[k] == 0) continue;
    const LocalIndex start = result.starts.back();
    result.targets.push_back(least + static_cast<LocalIndex>(k));
    result.starts.push_back(start + next[k]);
    next[k] = start;
  }
  result.columns.resize(columns.size());
  result.weights.resize(columns.size());
  for (LocalIndex row = 0; row < size(); ++row)
    for (LocalIndex k = starts[row]; k < starts[row + 1]; ++k) {
      const LocalIndex place = next[columns[k] - least]++;
      result.columns[place] = targets[row];
      result.weights[place] = weights[k];
    }
  return result;
}

}  // namespace hexfree::detail
