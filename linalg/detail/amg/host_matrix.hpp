#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <hexfree/core/types.hpp>

namespace hexfree::detail {

/// Compressed rows on the host, with the columns in any order.
struct HostMatrix {
  LocalIndex width = 0;
  std::vector<std::int64_t> starts = {0};
  std::vector<LocalIndex> columns = {};
  std::vector<double> values = {};

  LocalIndex rows() const { return static_cast<LocalIndex>(starts.size() - 1); }
  std::int64_t length(LocalIndex row) const { return starts[row + 1] - starts[row]; }

  /// Calls use(column, value) for each entry of the row.
  template <class Use>
  void for_row(LocalIndex row, const Use& use) const {
    for (std::int64_t k = starts[row]; k < starts[row + 1]; ++k) use(columns[k], values[k]);
  }

  void append(LocalIndex column, double value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { starts.push_back(static_cast<std::int64_t>(columns.size())); }
};

/// Sums the terms of one row at a time.
class RowSum {
 public:
  explicit RowSum(LocalIndex width) : sums_(width), used_(width) {}

  void add(LocalIndex column, double value) {
    if (used_[column] == 0) {
      used_[column] = 1;
      columns_.push_back(column);
    }
    sums_[column] += value;
  }

  /// Appends the sums that are not zero to the matrix as its next row, and starts afresh.
  void move_to(HostMatrix& matrix);

 private:
  std::vector<double> sums_;
  std::vector<int> used_;
  std::vector<LocalIndex> columns_;
};

HostMatrix multiply(const HostMatrix& a, const HostMatrix& b);
HostMatrix transpose(const HostMatrix& matrix);
std::vector<double> diagonal_of(const HostMatrix& matrix);

/// The matrix whose row g has a one in each column i with group[i] = g. A negative group is none.
HostMatrix members_of(std::span<const LocalIndex> group, LocalIndex groups);

/// An upper bound of the eigenvalues of a symmetric matrix whose rows are scaled by `inverse_diagonal`: a Lanczos
/// estimate with a margin.
double eigenvalue_bound(const HostMatrix& matrix, const std::vector<double>& inverse_diagonal);

}  // namespace hexfree::detail
