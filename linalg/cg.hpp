#pragma once

#include <memory>

#include <hexfree/linalg/operator.hpp>
#include <hexfree/linalg/solver.hpp>

namespace hexfree {

/// @addtogroup solvers
/// @{

/// Preconditioned conjugate gradients, for symmetric positive definite operators and preconditioners.
/// It keeps three or four work vectors, so a second solve with the same layout allocates nothing.
///
/// With Jacobi an iteration is one apply and 10.5 passes over a vector, and the host need not wait for each iteration.
/// Any other preconditioner is applied once an iteration, and never after the last. A Multigrid may first improve the
/// start with its coarser levels, which counts as no iteration unless that alone meets the tolerance.
template <Real Number>
class ConjugateGradient {
 public:
  /// Makes a solver without work vectors. The first solve allocates them.
  ConjugateGradient();
  /// Takes over the work vectors.
  ConjugateGradient(ConjugateGradient&&) noexcept;
  /// Takes over the work vectors.
  ConjugateGradient& operator=(ConjugateGradient&&) noexcept;
  ~ConjugateGradient();

  /// Solves A x = b, starting from the given x, whose ghost layout the work vectors take. A zero b gives a zero x.
  /// Collective. Throws Error if x and b differ in size or share storage, if an option is out of range, or if
  /// the functors of A are not linear.
  template <LinearOperator<Number> Operator, LinearOperator<Number> Preconditioner = Identity>
  SolverReport solve(const Operator& A, Vector<Number>& x, const Vector<Number>& b,
                     const Preconditioner& preconditioner = {}, const SolverOptions& options = {}) {
    return run(Ref::to(A), x, b, Ref::to(preconditioner), options);
  }

 private:
  using Ref = detail::OperatorRef<Number>;
  struct Work;

  SolverReport run(Ref A, Vector<Number>& x, const Vector<Number>& b, Ref preconditioner, const SolverOptions& options);

  std::unique_ptr<Work> work_;
};

/// Solves A x = b by preconditioned conjugate gradients, starting from the given x. A and the preconditioner must be
/// symmetric positive definite. Collective. This is one ConjugateGradient::solve(), with its errors, and allocates work
/// vectors in each call.
template <Real Number, LinearOperator<Number> Operator, LinearOperator<Number> Preconditioner = Identity>
SolverReport conjugate_gradient(const Operator& A, Vector<Number>& x, const Vector<Number>& b,
                                const Preconditioner& preconditioner = {}, const SolverOptions& options = {}) {
  return ConjugateGradient<Number>().solve(A, x, b, preconditioner, options);
}

/// @}

}  // namespace hexfree
