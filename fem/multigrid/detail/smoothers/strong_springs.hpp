#pragma once

#include <hexfree/fem/operators/operator.hpp>
#include <hexfree/linalg/detail/lines/line_matrix.hpp>

namespace hexfree::detail {

/// The two stiffest springs of each free DoF, of those in springs.hpp. A constrained DoF has the row of the identity.
/// Collective.
template <Real Number>
Couplings strong_springs(const Operator<Number>& A);

}  // namespace hexfree::detail
