#pragma once

#include <hexfree/linalg/operator.hpp>
#include <hexfree/linalg/solver.hpp>

namespace hexfree {
namespace detail {

template <Real Number>
SolverReport run_minres(OperatorRef<Number> A, Vector<Number>& x, const Vector<Number>& b,
                        OperatorRef<Number> preconditioner, const SolverOptions& options);

}  // namespace detail

/// @addtogroup solvers
/// @{

/// Solves A x = b by MINRES, starting from the given x, whose ghost layout the work vectors take. A must be symmetric,
/// and may be indefinite. The preconditioner must be a fixed symmetric positive definite operator. The method keeps
/// seven vectors and never restarts. It stops by the 2-norm of the residual, as the other solvers do.
/// Collective. Throws Error if x and b differ in size or share storage, if an option is out of range, or if
/// the functors of A are not linear.
template <Real Number, LinearOperator<Number> Operator, LinearOperator<Number> Preconditioner = Identity>
SolverReport minres(const Operator& A, Vector<Number>& x, const Vector<Number>& b,
                    const Preconditioner& preconditioner = {}, const SolverOptions& options = {}) {
  using Ref = detail::OperatorRef<Number>;
  return detail::run_minres(Ref::to(A), x, b, Ref::to(preconditioner), options);
}

/// @}

}  // namespace hexfree
