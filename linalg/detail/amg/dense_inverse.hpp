#pragma once

#include <hexfree/core/detail/sparse_rows.hpp>

namespace hexfree::detail {

/// In a matrix that is declared singular, a mode is null if its energy is below this share of its diagonal's.
inline constexpr double null_energy = 1e-9;

/// The inverse of a symmetric positive definite matrix, or the pseudo-inverse of a semidefinite one if `singular`.
/// Only the rows that couple to others, which `coupled` lists, take part in the dense work. Throws Error for any other
/// matrix. It sets `drops_modes` if it finds a null space.
SparseRows<double> dense_inverse(const Context& context, const SparseRows<double>& matrix,
                                 const Buffer<LocalIndex>& coupled, bool singular, bool& drops_modes);

}  // namespace hexfree::detail
