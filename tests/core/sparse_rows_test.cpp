#include <hexfree/core/detail/sparse_rows.hpp>

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "support/testing.hpp"

namespace hexfree::test {

TEST(SparseRows, SortsShortAndVeryLongRowsByColumnAndThenByWeight) {
  std::mt19937 random(1);
  std::vector<LocalIndex> starts{0};
  std::vector<LocalIndex> columns;
  std::vector<double> weights;
  std::vector<std::pair<LocalIndex, double>> expected;
  for (const int length : {0, 1, 7, 20001, 500, 32768, 2}) {
    for (int k = 0; k < length; ++k) {
      columns.push_back(static_cast<LocalIndex>(random() % (1 + length / 2)));
      weights.push_back(static_cast<double>(random() % 1000));
      expected.emplace_back(columns.back(), weights.back());
    }
    std::sort(expected.begin() + starts.back(), expected.end());
    starts.push_back(starts.back() + length);
  }
  const detail::SparseRows<double> rows{{},
                                        detail::to_device(self(), "starts", starts),
                                        detail::to_device(self(), "columns", columns),
                                        detail::to_device(self(), "weights", weights)};

  detail::sort_rows(self(), rows);

  columns = detail::to_host(self(), rows.columns);
  weights = detail::to_host(self(), rows.weights);
  std::vector<std::pair<LocalIndex, double>> sorted;
  for (std::size_t k = 0; k < columns.size(); ++k) sorted.emplace_back(columns[k], weights[k]);
  EXPECT_EQ(sorted, expected);
}

}  // namespace hexfree::test
