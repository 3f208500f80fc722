#pragma once

#include <vector>

#include <hexfree/core/detail/sparse_rows.hpp>
#include <hexfree/linalg/algebraic_multigrid.hpp>

namespace hexfree::detail {

/// A level with a smoother, and the way to the next one.
struct AggregationLevel {
  SparseRows<double> matrix;
  Buffer<double> inverse_diagonal;  ///< Zero in a row with no entry.
  double eigenvalue_bound;          ///< Of the matrix divided by its diagonal.
  SparseRows<double> prolongation;
  SparseRows<double> restriction;
};

/// The levels from fine to coarse, and the inverse of the matrix below the last.
struct AggregationHierarchy {
  std::vector<AggregationLevel> levels;
  SparseRows<double> inverse;
  bool drops_modes = false;  ///< As null, which it would not without the option `singular`.
};

/// Coarsens until at most `dense_rows` rows couple to others. It does not communicate: the matrix, which has rising
/// columns and no zeros, and the near null space are whole on this rank. Throws Error if the matrix proves not to be
/// positive definite, or semidefinite if `singular`.
AggregationHierarchy build_hierarchy(const Context& context, SparseRows<double> matrix,
                                     const std::vector<Buffer<double>>& near_null_space,
                                     const AlgebraicMultigridOptions& options);

}  // namespace hexfree::detail
