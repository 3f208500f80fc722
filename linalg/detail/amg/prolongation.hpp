#pragma once

#include <hexfree/linalg/detail/amg/modes.hpp>

namespace hexfree::detail {

/// A prolongation, and the modes of the level that it comes from.
struct Coarsening {
  SparseRows<double> prolongation;
  Modes modes;
};

/// Smoothed aggregation: joins strongly coupled nodes, restricts the modes to each aggregate, and smooths these by one
/// Jacobi step. Rows that couple to no other get no coarse correction. `bound` lies above the eigenvalues of the
/// matrix divided by its diagonal. Overwrites the values of `modes`.
Coarsening aggregate_and_smooth(const Context& context, const SparseRows<double>& matrix,
                                const Buffer<double>& inverse_diagonal, double bound, const Modes& modes);

}  // namespace hexfree::detail
