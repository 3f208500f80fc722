#pragma once

// A constraint u_k = w . u with many large weights, such as a zero mean, adds a w w^T to the operator, with a the
// diagonal entry of DoF k. That one eigenvalue lies far above all others, and Chebyshev steps that allow for it smooth
// nothing else. So the smoother's matrix M takes the same term in, by the formula of Sherman and Morrison.
#include <vector>

#include <hexfree/fem/operators/operator.hpp>
#include <hexfree/linalg/detail/preconditioned_chebyshev.hpp>

namespace hexfree::detail {

/// The dependent DoFs of the few longest such constraints, as global indices. Collective.
std::vector<GlobalIndex> long_constraints(const Context& context, const LocalConstraints& constraints);

/// Adds their terms to M. Collective.
template <Real Number>
void add_long_constraints(const Operator<Number>& A, const std::vector<GlobalIndex>& dependents,
                          Approximation<Number>& M);

}  // namespace hexfree::detail
