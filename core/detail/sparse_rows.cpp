#include <hexfree/core/detail/sparse_rows.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

namespace hexfree::detail {
namespace {

/// Whether entry k may stand before one with this column and weight.
template <class Number>
KOKKOS_FUNCTION bool stays_before(const LocalIndex* columns, const Number* weights, std::int64_t k, LocalIndex column,
                                  Number weight) {
  return columns[k] < column || (columns[k] == column && (weights == nullptr || weights[k] <= weight));
}

/// Shell sort, by one thread: rows are short, or nearly in order already.
template <class Number>
KOKKOS_FUNCTION void sort_entries(LocalIndex* columns, Number* weights, LocalIndex length) {
  LocalIndex gap = 1;
  while (gap < length / 9) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3)
    for (LocalIndex k = gap; k < length; ++k) {
      const LocalIndex column = columns[k];
      const Number weight = weights != nullptr ? weights[k] : Number(1);
      LocalIndex to = k;
      for (; to >= gap && !stays_before(columns, weights, to - gap, column, weight); to -= gap) {
        columns[to] = columns[to - gap];
        if (weights != nullptr) weights[to] = weights[to - gap];
      }
      if (to == k) continue;
      columns[to] = column;
      if (weights != nullptr) weights[to] = weight;
    }
}

/// A bitonic sort, by many threads, for a row that would take one of them seconds. Tying many DoFs to one gives such a
/// row. Every exchange puts the lesser entry first, so the missing ones of a power of two count as the greatest.
template <class Number>
void sort_long_row(const Context& context, LocalIndex* columns, Number* weights, LocalIndex length) {
  for (std::int64_t half = 1; half < length; half *= 2)
    for (std::int64_t step = half; step > 0; step /= 2) {
      const std::int64_t partner_bits = step == half ? 2 * half - 1 : step;
      for_each_index(
          context, "hexfree::rows::sort_long", length, KOKKOS_LAMBDA(std::int64_t k) {
            const std::int64_t other = k ^ partner_bits;
            if (other < k || other >= length) return;
            const LocalIndex column = columns[other];
            const Number weight = weights != nullptr ? weights[other] : Number(1);
            if (stays_before(columns, weights, k, column, weight)) return;
            columns[other] = columns[k];
            columns[k] = column;
            if (weights == nullptr) return;
            weights[other] = weights[k];
            weights[k] = weight;
          });
    }
}

template <class Number>
SparseRows<Number> without_empty_rows(const Context& context, SparseRows<Number> rows) {
  const LocalIndex* starts = rows.starts.data();
  const LocalIndex all = rows.size();
  const Buffer<LocalIndex> targets = select(
      context, "hexfree::rows::targets", all,
      KOKKOS_LAMBDA(std::int64_t row) { return starts[row + 1] > starts[row]; });
  const auto count = static_cast<LocalIndex>(targets.size());
  if (count == all) return rows;
  const LocalIndex* target = targets.data();
  const Buffer<LocalIndex> kept_starts = tabulate<LocalIndex>(
      context, "hexfree::rows::starts", count + 1,
      KOKKOS_LAMBDA(std::int64_t row) { return starts[row < count ? target[row] : all]; });
  return {targets, kept_starts, rows.columns, rows.weights};
}

}  // namespace

void require_local_count(const char* label, std::int64_t count) {
  if (count >= std::numeric_limits<LocalIndex>::max())
    throw Error("allocate", label, " would have ", count,
                " entries on one rank, past the limit of local indices. Use more ranks.");
}

template <Real Number>
SparseRows<Number> rows_of_lengths(const Context& context, const char* label, const Buffer<LocalIndex>& lengths,
                                   bool weighted) {
  const std::int64_t entries = counts_to_starts(context, lengths);
  require_local_count(label, entries);
  return {{},
          lengths,
          {context, label, std::size_t(entries)},
          weighted ? Buffer<Number>(context, label, entries) : Buffer<Number>()};
}

template <Real Number>
void multiply(const Context& context, const SparseRows<Number>& rows, const Number* in, Number* out, bool add) {
  const RowPointers<Number> matrix = rows.pointers();
  for_each_index(
      context, "hexfree::rows::multiply", rows.size(), KOKKOS_LAMBDA(LocalIndex row) {
        Number& entry = out[matrix.target(row)];
        entry = matrix.times(row, in, add ? entry : Number(0));
      });
}

template <Real Number>
void sort_rows(const Context& context, const SparseRows<Number>& rows) {
  const LocalIndex* starts = rows.starts.data();
  LocalIndex* columns = rows.columns.data();
  Number* weights = rows.weights.data();
  constexpr const char* label = "hexfree::rows::sort";
  constexpr LocalIndex most_for_one_thread = 1 << 14;
  const auto is_long = KOKKOS_LAMBDA(std::int64_t row) { return starts[row + 1] - starts[row] > most_for_one_thread; };
  for_each_index(
      context, label, rows.size(), KOKKOS_LAMBDA(LocalIndex row) {
        const LocalIndex length = starts[row + 1] - starts[row];
        if (length <= most_for_one_thread)
          sort_entries(columns + starts[row], weights != nullptr ? weights + starts[row] : nullptr, length);
      });
  if (rows.columns.size() <= most_for_one_thread) return;
  for (const LocalIndex row : to_host(context, select(context, label, rows.size(), is_long))) {
    const std::vector<LocalIndex> ends = to_host(context, starts + row, 2);
    sort_long_row(context, columns + ends[0], weights != nullptr ? weights + ends[0] : nullptr, ends[1] - ends[0]);
  }
}

template <Real Number>
SparseRows<Number> transposed(const Context& context, const SparseRows<Number>& rows, LocalIndex width,
                              EmptyRows empty_rows) {
  if (rows.columns.empty() && empty_rows == EmptyRows::drop) return {};
  constexpr const char* label = "hexfree::rows::transpose";
  const RowPointers<Number> from = rows.pointers();
  // Column c is counted at c + 1. That entry then runs from the row's start to its end, which is the next row's start.
  const Buffer<LocalIndex> lengths = filled<LocalIndex>(context, label, width + 1, 0);
  LocalIndex* next = lengths.data() + 1;
  for_each_index(
      context, label, rows.columns.size(), KOKKOS_LAMBDA(LocalIndex k) { atomic_count(next + from.columns[k]); });
  const SparseRows<Number> result = rows_of_lengths<Number>(context, label, lengths, !rows.weights.empty());
  LocalIndex* columns = result.columns.data();
  Number* weights = result.weights.data();
  for_each_index(
      context, label, rows.size(), KOKKOS_LAMBDA(LocalIndex row) {
        for (LocalIndex k = from.starts[row]; k < from.starts[row + 1]; ++k) {
          const LocalIndex to = atomic_count(next + from.columns[k]);
          columns[to] = from.target(row);
          if (weights != nullptr) weights[to] = from.weights[k];
        }
      });
  sort_rows(context, result);
  return empty_rows == EmptyRows::drop ? without_empty_rows(context, result) : result;
}

namespace {

template <class To, class From>
Buffer<To> converted_weights(const Context& context, const Buffer<From>& weights) {
  const From* from = weights.data();
  return tabulate<To>(
      context, "hexfree::rows::weights", weights.size(),
      KOKKOS_LAMBDA(std::int64_t k) { return static_cast<To>(from[k]); });
}

}  // namespace

template <Real To, Real From>
SparseRows<To> converted(const Context& context, const SparseRows<From>& rows) {
  if constexpr (std::is_same_v<To, From>)
    return rows;
  else
    return {rows.targets, rows.starts, rows.columns, converted_weights<To>(context, rows.weights)};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define HEXFREE_INSTANTIATE(Number)                                                                          \
  template SparseRows<Number> rows_of_lengths(const Context&, const char*, const Buffer<LocalIndex>&, bool); \
  template void multiply(const Context&, const SparseRows<Number>&, const Number*, Number*, bool);           \
  template void sort_rows(const Context&, const SparseRows<Number>&);                                        \
  template SparseRows<Number> transposed(const Context&, const SparseRows<Number>&, LocalIndex, EmptyRows);  \
  template SparseRows<Number> converted(const Context&, const SparseRows<double>&);
// NOLINTEND(bugprone-macro-parentheses)
HEXFREE_INSTANTIATE(float)
HEXFREE_INSTANTIATE(double)
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree::detail
