#pragma once

#include <hexfree/linalg/operator.hpp>
#include <hexfree/linalg/solver.hpp>

namespace hexfree {
namespace detail {

template <Real Number>
SolverReport run_flexible_gmres(OperatorRef<Number> A, Vector<Number>& x, const Vector<Number>& b,
                                OperatorRef<Number> preconditioner, const SolverOptions& options);

}  // namespace detail

/// @addtogroup solvers
/// @{

/// Solves A x = b by restarted flexible GMRES, starting from the given x, whose ghost layout the work vectors take.
/// A need not be symmetric, and the preconditioner, which acts from the right, may change between applies.
/// A declared null space must also be that of the transpose. x is updated at each restart and at the end.
/// Collective. Throws Error if x and b differ in size or share storage, if an option is out of range, or if
/// the functors of A are not linear.
template <Real Number, LinearOperator<Number> Operator, LinearOperator<Number> Preconditioner = Identity>
SolverReport flexible_gmres(const Operator& A, Vector<Number>& x, const Vector<Number>& b,
                            const Preconditioner& preconditioner = {}, const SolverOptions& options = {}) {
  using Ref = detail::OperatorRef<Number>;
  return detail::run_flexible_gmres(Ref::to(A), x, b, Ref::to(preconditioner), options);
}

/// @}

}  // namespace hexfree
