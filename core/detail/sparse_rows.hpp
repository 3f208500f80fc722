#pragma once

// Compressed sparse rows in device memory: the one form that constraints, transfers, boundary terms, the ghost
// exchange and the algebraic multigrid keep their sparse matrices in.
#include <cstdint>

#include <hexfree/core/detail/parallel.hpp>

namespace hexfree::detail {

/// SparseRows as a kernel sees them. Row r has the entries starts[r] to starts[r + 1].
template <class Number>
struct RowPointers {
  const LocalIndex* targets;  // Null if row r has the target r.
  const LocalIndex* starts;
  const LocalIndex* columns;
  const Number* weights;  // Null if all are 1.

  KOKKOS_FUNCTION LocalIndex target(LocalIndex row) const { return targets != nullptr ? targets[row] : row; }
  KOKKOS_FUNCTION LocalIndex length(LocalIndex row) const { return starts[row + 1] - starts[row]; }
  KOKKOS_FUNCTION Number weight(LocalIndex k) const { return weights != nullptr ? weights[k] : Number(1); }
  /// `sum` plus the row times `in`, in the order of the row's entries.
  KOKKOS_FUNCTION Number times(LocalIndex row, const Number* in, Number sum = 0) const {
    for (LocalIndex k = starts[row]; k < starts[row + 1]; ++k) sum += weight(k) * in[columns[k]];
    return sum;
  }
};

/// Some rows of a sparse matrix. Row r gives entry targets[r] of a product. Copies share the arrays.
template <Real Number>
struct SparseRows {
  Buffer<LocalIndex> targets{};  // Rising. Empty if row r has the target r.
  Buffer<LocalIndex> starts{};   // One more than the rows, or empty if there is none.
  Buffer<LocalIndex> columns{};
  Buffer<Number> weights{};  // Empty if all are 1.

  LocalIndex size() const { return starts.empty() ? 0 : static_cast<LocalIndex>(starts.size() - 1); }
  RowPointers<Number> pointers() const { return {targets.data(), starts.data(), columns.data(), weights.data()}; }
  std::size_t bytes() const { return targets.bytes() + starts.bytes() + columns.bytes() + weights.bytes(); }
};

/// Sets the targets in `out` to the product with `in`, or adds it to them. One thread sums each row, so that products
/// repeat bit for bit.
template <Real Number>
void multiply(const Context& context, const SparseRows<Number>& rows, const Number* in, Number* out, bool add = false);

/// Whether a transpose keeps the rows of columns that have no entry.
enum class EmptyRows { keep, drop };

/// The transpose of rows whose columns lie below `width`. Its columns rise in each row.
template <Real Number>
SparseRows<Number> transposed(const Context& context, const SparseRows<Number>& rows, LocalIndex width,
                              EmptyRows empty_rows);

/// Sorts each row by column, and equal columns by weight.
template <Real Number>
void sort_rows(const Context& context, const SparseRows<Number>& rows);

/// The same rows with weights of another precision. They share the other arrays.
template <Real To, Real From>
SparseRows<To> converted(const Context& context, const SparseRows<From>& rows);

/// Turns the rows' lengths, followed by a zero, into their starts, and allocates the entries.
/// Throws Error if there are too many for local indices.
template <Real Number>
SparseRows<Number> rows_of_lengths(const Context& context, const char* label, const Buffer<LocalIndex>& lengths,
                                   bool weighted);

/// What a row's entries are handed to. It counts them, and also stores them once there is room.
template <class Number>
struct RowWriter {
  LocalIndex* columns = nullptr;
  Number* weights = nullptr;
  LocalIndex length = 0;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(LocalIndex column, double weight = 1) {
    if (columns != nullptr) columns[length] = column;
    if (weights != nullptr) weights[length] = static_cast<Number>(weight);
    ++length;
  }
};

template <class Number, class Entries>
struct RowPass {
  Entries entries;
  LocalIndex rows;
  LocalIndex* starts;
  LocalIndex* columns;  // Null in the pass that counts.
  Number* weights;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    RowWriter<Number> writer;
    if (columns != nullptr && starts[row] == starts[row + 1]) return;
    if (columns != nullptr) writer = {columns + starts[row], weights != nullptr ? weights + starts[row] : nullptr};
    if (row < rows) entries(static_cast<LocalIndex>(row), writer);
    if (columns == nullptr) starts[row] = writer.length;
  }
};

/// Throws an Error about `label` if that many rows or entries pass the limit of local indices.
void require_local_count(const char* label, std::int64_t count);

/// The rows for which entries(row, writer) calls writer(column, weight). It runs twice for each row that has
/// any, and must give the same entries both times. Unless `weighted`, all weights are 1.
template <Real Number, class Entries>
SparseRows<Number> build_rows(const Context& context, const char* label, std::int64_t count, bool weighted,
                              const Entries& entries) {
  if (count == 0) return {};
  require_local_count(label, count);
  const Buffer<LocalIndex> lengths(context, label, count + 1);
  RowPass<Number, Entries> pass{entries, static_cast<LocalIndex>(count), lengths.data(), nullptr, nullptr};
  for_each_index(context, label, count + 1, pass);
  SparseRows<Number> rows = rows_of_lengths<Number>(context, label, lengths, weighted);
  pass.columns = rows.columns.data();
  pass.weights = rows.weights.data();
  if (!rows.columns.empty()) for_each_index(context, label, count, pass);
  return rows;
}

}  // namespace hexfree::detail
