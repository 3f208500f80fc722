#pragma once

// Changes in place that turn the coarsest matrix of a tangent into one that an AlgebraicMultigrid takes. Each rank
// changes its own part of the sum, whose pattern is symmetric, so nothing is communicated.
#include <hexfree/linalg/sparse_matrix.hpp>

namespace hexfree::detail {

/// A copy in double that those changes do not reach. Collective.
template <Real Number>
SparseMatrix<double> with_own_values(const SparseMatrix<Number>& matrix);

/// A = (A + A^T) / 2.
void keep_symmetric_part(const SparseMatrix<double>& matrix);

void scale_diagonal(const SparseMatrix<double>& matrix, double factor);

}  // namespace hexfree::detail
