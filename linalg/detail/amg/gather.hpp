#pragma once

// Brings a matrix and vectors to the device of rank 0. Only the messages between ranks pass through the host.

#include <hexfree/core/detail/sparse_rows.hpp>
#include <hexfree/linalg/sparse_matrix.hpp>

namespace hexfree::detail {

/// On rank 0 the sum of all ranks' parts, in global indices and without zeros. Collective.
SparseRows<double> gather_matrix(const SparseMatrix<double>& matrix);

/// On rank 0 all entries. On a single rank they are the vector's own, which must outlive the result. Collective.
Buffer<double> gather_vector(const Context& context, const Vector<double>& vector);

}  // namespace hexfree::detail
