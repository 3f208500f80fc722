#pragma once

#include <vector>

#include <hexfree/core/types.hpp>

namespace hexfree::detail {

/// Some rows of a sparse matrix, on the host. Row r gives entry targets[r] of the product.
struct HostRows {
  std::vector<LocalIndex> targets;
  std::vector<LocalIndex> starts{0};
  std::vector<LocalIndex> columns;
  std::vector<double> weights;

  LocalIndex size() const { return static_cast<LocalIndex>(targets.size()); }

  void add(LocalIndex column, double weight) {
    columns.push_back(column);
    weights.push_back(weight);
  }
  /// Closes the row of the entries added since the last one.
  void end_row(LocalIndex target);
  void end_row() { end_row(size()); }

  /// For about that many rows of one entry.
  void reserve(std::size_t rows);

  /// Drops the entries of the other columns.
  template <class Predicate>
  void keep_columns(const Predicate& keep) {
    LocalIndex kept = 0;
    for (LocalIndex row = 0, k = 0; row < size(); starts[++row] = kept)
      for (; k < starts[row + 1]; ++k) {
        if (!keep(columns[k])) continue;
        columns[kept] = columns[k];
        weights[kept++] = weights[k];
      }
    columns.resize(kept);
    weights.resize(kept);
  }

  /// The rows of the transpose that are not empty, by rising target.
  HostRows transposed() const;
};

}  // namespace hexfree::detail
