#include <hexfree/linalg/sparse_matrix.hpp>

#include <KokkosSparse_spmv.hpp>

#include <limits>
#include <utility>

#include <hexfree/linalg/crs_matrix.hpp>
#include <hexfree/linalg/operator.hpp>

namespace hexfree {
namespace detail {

struct FirstRow {
  std::int64_t row = max_local_size;

  KOKKOS_FUNCTION void join(const FirstRow& other) {
    if (other.row < row) row = other.row;
  }
};

/// Finds the first row that does not fit the arrays, or whose columns do not rise within the range.
struct FindBadRow : Reduction<FirstRow> {
  const std::int64_t* start;
  const LocalIndex* column;
  LocalIndex rows;
  std::int64_t entries;

  KOKKOS_FUNCTION bool has_places(std::int64_t row, std::int64_t begin, std::int64_t end) const {
    return 0 <= begin && begin <= end && end <= entries && (row > 0 || begin == 0) &&
           (row < rows - 1 || end == entries);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t row, FirstRow& first) const {
    bool good = has_places(row, start[row], start[row + 1]);
    for (std::int64_t k = start[row]; good && k < start[row + 1]; ++k)
      good = column[k] > (k > start[row] ? column[k - 1] : -1) && column[k] < rows;
    if (!good) first.join({row});
  }
};

void check_rows(const Context& context, LocalIndex rows, const Buffer<std::int64_t>& row_starts,
                const Buffer<LocalIndex>& columns) {
  const FindBadRow find{{}, row_starts.data(), columns.data(), rows, static_cast<std::int64_t>(columns.size())};
  FirstRow bad;
  if (rows > 0)
    Kokkos::parallel_reduce("hexfree::SparseMatrix::check", index_range(context.execution_space(), rows), find, bad);
  if (bad.row >= rows) return;
  const auto places = to_host(context, find.start + bad.row, 2);
  if (!find.has_places(bad.row, places[0], places[1]))
    throw Error("SparseMatrix", "row ", bad.row, " on rank ", context.rank(), " has the entries [", places[0], ", ",
                places[1], "), but row_starts must rise from 0 to ", find.entries, ".");
  LocalIndex last = -1;
  for (const LocalIndex column : to_host(context, find.column + places[0], places[1] - places[0])) {
    if (column <= last || column >= rows)
      throw Error("SparseMatrix", "row ", bad.row, " on rank ", context.rank(), " has the column ", column,
                  ", but its columns must rise within [0, ", rows, ").");
    last = column;
  }
}

void check_sizes(const Context& context, LocalIndex rows, std::size_t row_starts, std::size_t columns,
                 std::size_t values) {
  if (row_starts != static_cast<std::size_t>(rows) + 1 && row_starts + rows > 0)
    throw Error("SparseMatrix", "row_starts has ", row_starts, " entries on rank ", context.rank(), ", but the ", rows,
                " owned entries and ghosts need ", rows + 1, ".");
  if (columns != values || (rows == 0 && values > 0))
    throw Error("SparseMatrix", "columns has ", columns, " entries on rank ", context.rank(), " and values has ",
                values, ", for ", rows, " rows.");
  if (runs_on_host && values > std::numeric_limits<int>::max())
    throw Error("SparseMatrix", "values has ", values, " entries on rank ", context.rank(),
                ", but Kokkos Kernels counts them in 32 bits on the host. Use more ranks.");
}

template <class Number>
void copy_diagonal(const SparseMatrix<Number>& matrix, Number* diagonal) {
  const std::int64_t* start = matrix.row_starts().data();
  const LocalIndex* column = matrix.columns().data();
  const Number* value = matrix.values().data();
  Kokkos::parallel_for(
      "hexfree::SparseMatrix::diagonal",
      index_range(matrix.context().execution_space(), matrix.partitioner()->local_size()),
      KOKKOS_LAMBDA(std::int64_t row) {
        std::int64_t low = start[row];
        for (std::int64_t high = start[row + 1]; low < high;) {
          const std::int64_t middle = (low + high) / 2;
          if (column[middle] < row)
            low = middle + 1;
          else
            high = middle;
        }
        diagonal[row] = low < start[row + 1] && column[low] == row ? value[low] : 0;
      });
}

void check_matrix_layout(const char* name, const Partitioner* given, const Partitioner& expected) {
  check_ranges("SparseMatrix::apply", name, given, "the matrix", &expected);
  if (!same_layout_on_all_ranks(*given, expected))
    throw Error("SparseMatrix::apply", name, " has other ghosts than the matrix on some rank. Create ", name,
                " with make_vector().");
}

}  // namespace detail

template <Real Number>
SparseMatrix<Number>::SparseMatrix(const Context& context, std::shared_ptr<const Partitioner> partitioner,
                                   detail::Buffer<std::int64_t> row_starts, detail::Buffer<LocalIndex> columns,
                                   detail::Buffer<Number> values, detail::MatrixFields fields)
    : context_(context),
      partitioner_(std::move(partitioner)),
      row_starts_(std::move(row_starts)),
      columns_(std::move(columns)),
      values_(std::move(values)),
      fields_(std::move(fields)) {
  context.communicator().fail_together("SparseMatrix", [&] {
    detail::check_partitioner("SparseMatrix", context.communicator(), partitioner_.get());
    detail::check_sizes(context, partitioner_->local_size(), row_starts_.size(), columns_.size(), values_.size());
    detail::check_rows(context, partitioner_->local_size(), row_starts_, columns_);
  });
  if (context.ranks() > 1) exchange_ = std::make_shared<GhostExchange<Number>>(context, partitioner_);
}

template <Real Number>
void SparseMatrix<Number>::apply(const Vector<Number>& x, Vector<Number>& y) const {
  const detail::Region region("hexfree::SparseMatrix::apply");
  detail::check_matrix_layout("x", x.partitioner().get(), *partitioner_);
  detail::check_matrix_layout("y", y.partitioner().get(), *partitioner_);
  detail::check_distinct("SparseMatrix::apply", "x and y", x, y);
  if (exchange_) {
    exchange_->begin_update(x.owned_view());
    exchange_->end_update(x.ghost_view());
  }
  if (nonzeros() > 0) {
    detail::call_kokkos_kernels(
        context_.execution_space(), [](const auto&... all) { KokkosSparse::spmv(all...); }, "N", Number(1),
        crs_matrix(*this), x.view(), Number(0), y.view());
  } else {
    y = Number(0);
    y.zero_out_ghosts();
  }
  if (exchange_) {
    exchange_->begin_add(y.ghost_view());
    exchange_->end_add(y.owned_view());
  }
}

template <Real Number>
Vector<Number> SparseMatrix<Number>::diagonal() const {
  Vector<Number> result(context_, partitioner_, Init::none);
  detail::copy_diagonal(*this, result.data());
  result.compress();
  return result;
}

template <Real Number>
Vector<Number> SparseMatrix<Number>::make_vector(Number value) const {
  Vector<Number> result(context_, partitioner_);
  if (value != 0) result = value;
  return result;
}

template <Real Number>
std::size_t SparseMatrix<Number>::memory_consumption() const {
  return row_starts_.bytes() + columns_.bytes() + values_.bytes() + (exchange_ ? exchange_->memory_consumption() : 0);
}

template class SparseMatrix<float>;
template class SparseMatrix<double>;

}  // namespace hexfree
