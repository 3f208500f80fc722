#pragma once

#include <cstdint>

#include <KokkosSparse_CrsMatrix.hpp>

#include <hexfree/linalg/sparse_matrix.hpp>

namespace hexfree {

/// @addtogroup vectors
/// @{

/// The Kokkos Kernels type of one rank's part of a SparseMatrix.
template <Real Number>
using CrsMatrix =
    KokkosSparse::CrsMatrix<Number, LocalIndex, Kokkos::Device<ExecutionSpace, MemorySpace>, void, std::int64_t>;

/// This rank's part of the matrix as a Kokkos Kernels matrix, over its owned entries and ghosts. The result shares the
/// SparseMatrix's arrays. Include `<hexfree/linalg/crs_matrix.hpp>` for it.
template <Real Number>
CrsMatrix<Number> crs_matrix(const SparseMatrix<Number>& matrix) {
  const LocalIndex rows = matrix.partitioner()->local_size();
  return CrsMatrix<Number>("hexfree::SparseMatrix", rows, rows, matrix.nonzeros(), matrix.values(), matrix.row_starts(),
                           matrix.columns());
}

/// @}

}  // namespace hexfree
