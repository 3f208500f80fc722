// Kokkos Kernels' SpGEMM (as of 4.7) does not serve here. It takes no instance, so it runs on the default one and
// fences it. And for long rows on a GPU it adds the terms of an entry by atomics, so its bits differ between runs.
#include <hexfree/linalg/detail/amg/product.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

#include <hexfree/linalg/detail/amg/row_lanes.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* product_label = "hexfree::AlgebraicMultigrid::product";

/// Gustavson's product. Each worker takes a range of rows.
struct AccumulateRows {
  RowPointers<double> left, right;
  LocalIndex rows, width, workers;
  LocalIndex* all_marks;  // [worker][column]: the last row in which the worker met the column. At first no_index.
  double* all_sums;       // [worker][column]: zero between rows.
  LocalIndex* starts;
  LocalIndex* columns = nullptr;  // Null in the pass that counts.
  double* weights = nullptr;

  KOKKOS_FUNCTION void operator()(std::int64_t worker) const {
    LocalIndex* marks = all_marks + worker * width;
    double* sums = all_sums + worker * width;
    const auto first = static_cast<LocalIndex>(rows * worker / workers);
    const auto end = static_cast<LocalIndex>(rows * (worker + 1) / workers);
    for (LocalIndex row = first; row < end; ++row) {
      // The rows of one node mostly have the same columns, which then need not be found again.
      const bool repeats = row > first && has_columns_of_previous(row);
      if (columns == nullptr)
        starts[row] = repeats ? starts[row - 1] : count(row, marks);
      else
        compute(row, repeats, marks, sums);
    }
  }

  KOKKOS_FUNCTION bool has_columns_of_previous(LocalIndex row) const {
    const LocalIndex length = left.length(row);
    if (length != left.length(row - 1)) return false;
    for (LocalIndex k = left.starts[row]; k < left.starts[row + 1]; ++k)
      if (left.columns[k] != left.columns[k - length]) return false;
    return true;
  }

  /// Calls use(column, term) for each term of the row.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void for_terms(LocalIndex row, const Use& use) const {
    for (std::int64_t k = left.starts[row], row_end = left.starts[row + 1]; k < row_end; ++k) {
      const double factor = left.weight(static_cast<LocalIndex>(k));
      for (std::int64_t m = right.starts[left.columns[k]], end = right.starts[left.columns[k] + 1]; m < end; ++m)
        use(right.columns[m], factor * right.weights[m]);
    }
  }

  KOKKOS_FUNCTION LocalIndex count(LocalIndex row, LocalIndex* marks) const {
    LocalIndex length = 0;
    for_terms(row, [&](LocalIndex column, double /*term*/) {
      length += marks[column] != row ? 1 : 0;
      marks[column] = row;
    });
    return length;
  }

  KOKKOS_FUNCTION void compute(LocalIndex row, bool repeats, LocalIndex* marks, double* sums) const {
    LocalIndex* list = columns + starts[row];
    const LocalIndex length = starts[row + 1] - starts[row];
    if (repeats) {
      for (LocalIndex k = 0; k < length; ++k) list[k] = list[k - length];
      for_terms(row, [&](LocalIndex column, double term) { sums[column] += term; });
    } else {
      LocalIndex found = 0;
      for_terms(row, [&](LocalIndex column, double term) {
        sums[column] += term;
        if (marks[column] == row) return;
        marks[column] = row;
        // An insertion sort: the factors are sorted, so a new column mostly belongs near the end.
        LocalIndex place = found++;
        for (; place > 0 && list[place - 1] > column; --place) list[place] = list[place - 1];
        list[place] = column;
      });
    }
    for (LocalIndex k = 0; k < length; ++k) {
      weights[starts[row] + k] = sums[list[k]];
      sums[list[k]] = 0;
    }
  }
};

SparseRows<double> accumulated_product(const Context& context, const SparseRows<double>& left,
                                       const SparseRows<double>& right, LocalIndex width,
                                       const Buffer<LocalIndex>& lengths) {
  // The workers' arrays together are no longer than the factors.
  const auto affordable = static_cast<std::int64_t>(left.columns.size() + right.columns.size()) / (width + 1);
  const auto workers =
      static_cast<LocalIndex>(std::clamp<std::int64_t>(affordable, 1, context.execution_space().concurrency()));
  const Buffer<LocalIndex> marks = filled<LocalIndex>(context, product_label, std::int64_t{workers} * width, no_index);
  const Buffer<double> sums = filled<double>(context, product_label, marks.size(), 0);
  AccumulateRows pass{left.pointers(), right.pointers(), left.size(), width,
                      workers,         marks.data(),     sums.data(), lengths.data()};
  for_each_index(context, product_label, workers, pass);
  SparseRows<double> product = level_rows_of_lengths(context, product_label, lengths);
  if (product.columns.empty()) return product;
  pass.columns = product.columns.data();
  pass.weights = product.weights.data();
  fill(context, marks, no_index);
  for_each_index(context, product_label, workers, pass);
  return product;
}

/// Finds the columns of a row of the product one after another, each as the least that the factors still offer.
struct MergeColumns {
  RowPointers<double> left, right;
  LocalIndex width;
  LocalIndex* starts;
  LocalIndex* columns = nullptr;  // Null in the pass that counts.

  KOKKOS_FUNCTION void operator()(const RowTeam& team, LocalIndex row) const {
    LocalIndex length = 0;
    for (LocalIndex column = least_from(team, row, 0); column < width; column = least_from(team, row, column + 1)) {
      if (columns != nullptr) Kokkos::single(Kokkos::PerThread(team), [&] { columns[starts[row] + length] = column; });
      ++length;
    }
    if (columns == nullptr) Kokkos::single(Kokkos::PerThread(team), [&] { starts[row] = length; });
  }

  /// The row's first column that is not below `from`, or a number past the width. All lanes get it.
  KOKKOS_FUNCTION LocalIndex least_from(const RowTeam& team, LocalIndex row, LocalIndex from) const {
    const LocalIndex* factors = left.columns + left.starts[row];
    LocalIndex least = width;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, left.length(row)),
        [&](LocalIndex k, LocalIndex& part) {
          const LocalIndex* offered = right.columns + right.starts[factors[k]];
          const LocalIndex count = right.length(factors[k]);
          const LocalIndex m = first_not_below(offered, count, from);
          if (m < count && offered[m] < part) part = offered[m];
        },
        Kokkos::Min<LocalIndex>(least));
    return least;
  }
};

/// One lane sums each entry. The lanes of a row search the same row of the right matrix at the same time.
struct SumEntries {
  RowPointers<double> left, right, product;
  double* weights;

  KOKKOS_FUNCTION void operator()(const RowTeam& team, LocalIndex row) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, product.length(row)), [&](LocalIndex offset) {
      const LocalIndex place = product.starts[row] + offset;
      const LocalIndex column = product.columns[place];
      double sum = 0;
      for (LocalIndex k = left.starts[row]; k < left.starts[row + 1]; ++k)
        sum += left.weight(k) * entry_at(right, left.columns[k], column);
      weights[place] = sum;
    });
  }
};

SparseRows<double> merged_product(const Context& context, const SparseRows<double>& left,
                                  const SparseRows<double>& right, LocalIndex width,
                                  const Buffer<LocalIndex>& lengths) {
  const LocalIndex rows = left.size();
  const int lanes = lanes_for(rows, left.columns.size());
  MergeColumns merge{left.pointers(), right.pointers(), width, lengths.data()};
  for_each_row(context, product_label, rows, lanes, merge);
  SparseRows<double> product = level_rows_of_lengths(context, product_label, lengths);
  if (product.columns.empty()) return product;
  merge.columns = product.columns.data();
  for_each_row(context, product_label, rows, lanes, merge);
  for_each_row(context, product_label, rows, lanes_for(rows, product.columns.size()),
               SumEntries{left.pointers(), right.pointers(), product.pointers(), product.weights.data()});
  return product;
}

}  // namespace

void check_level_entries(std::int64_t entries) {
  if (entries >= std::numeric_limits<LocalIndex>::max())
    throw Error("AlgebraicMultigrid", "a level has ", entries,
                " entries, too many for one rank. Start from a coarser mesh.");
}

SparseRows<double> level_rows_of_lengths(const Context& context, const char* label, const Buffer<LocalIndex>& lengths) {
  const std::int64_t entries = counts_to_starts(context, lengths);
  check_level_entries(entries);
  return {{}, lengths, Buffer<LocalIndex>(context, label, entries), Buffer<double>(context, label, entries)};
}

SparseRows<double> sparse_product(const Context& context, const SparseRows<double>& left,
                                  const SparseRows<double>& right, LocalIndex width, ProductMethod method) {
  const Buffer<LocalIndex> lengths = filled<LocalIndex>(context, product_label, left.size() + 1, 0);
  return method == ProductMethod::accumulate ? accumulated_product(context, left, right, width, lengths)
                                             : merged_product(context, left, right, width, lengths);
}

SparseRows<double> members_of(const Context& context, const Buffer<LocalIndex>& group, LocalIndex groups) {
  const LocalIndex* group_of = group.data();
  const SparseRows<double> membership = build_rows<double>(
      context, "hexfree::AlgebraicMultigrid::members", group.size(), false,
      KOKKOS_LAMBDA(LocalIndex i, RowWriter<double> & write) {
        if (group_of[i] != no_index) write(group_of[i]);
      });
  return transposed(context, membership, groups, EmptyRows::keep);
}

}  // namespace hexfree::detail
