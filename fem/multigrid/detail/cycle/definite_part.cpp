#include <hexfree/fem/multigrid/detail/cycle/definite_part.hpp>

#include <cstdint>

#include <hexfree/core/detail/parallel.hpp>

namespace hexfree::detail {

template <Real Number>
SparseMatrix<double> with_own_values(const SparseMatrix<Number>& matrix) {
  const Number* given = matrix.values().data();
  const auto value = KOKKOS_LAMBDA(std::int64_t k) { return double{given[k]}; };
  Buffer<double> values;
  matrix.context().communicator().fail_together("SparseMatrix", [&] {
    values = tabulate<double>(matrix.context(), "hexfree::matrix::values", matrix.nonzeros(), value);
  });
  return Access::make<SparseMatrix<double>>(matrix.context(), matrix.partitioner(),
                                            Buffer<std::int64_t>(matrix.row_starts()),
                                            Buffer<LocalIndex>(matrix.columns()), values, internals(matrix));
}

template SparseMatrix<double> with_own_values(const SparseMatrix<float>&);
template SparseMatrix<double> with_own_values(const SparseMatrix<double>&);

void keep_symmetric_part(const SparseMatrix<double>& matrix) {
  const std::int64_t* starts = matrix.row_starts().data();
  const LocalIndex* columns = matrix.columns().data();
  double* values = matrix.values().data();
  for_each_index(
      matrix.context(), "hexfree::Multigrid::symmetric_part", matrix.partitioner()->local_size(),
      KOKKOS_LAMBDA(LocalIndex row) {
        for (std::int64_t k = starts[row]; k < starts[row + 1] && columns[k] < row; ++k) {
          const std::int64_t first = starts[columns[k]];
          double& mirrored = values[first + first_not_below(columns + first, starts[columns[k] + 1] - first, row)];
          values[k] = mirrored = (values[k] + mirrored) / 2;
        }
      });
}

void scale_diagonal(const SparseMatrix<double>& matrix, double factor) {
  const std::int64_t* starts = matrix.row_starts().data();
  const LocalIndex* columns = matrix.columns().data();
  double* values = matrix.values().data();
  for_each_index(
      matrix.context(), "hexfree::Multigrid::shift", matrix.partitioner()->local_size(), KOKKOS_LAMBDA(LocalIndex row) {
        for (std::int64_t k = starts[row]; k < starts[row + 1]; ++k)
          if (columns[k] == row) values[k] *= factor;
      });
}

}  // namespace hexfree::detail
