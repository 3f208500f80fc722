#pragma once

// What keeps a solver from calling a wrong answer converged: a look at the rows before the solve, and at the true
// residual after it.

#include <hexfree/linalg/detail/iteration.hpp>

namespace hexfree::detail {

/// Gives each entry a size between 1 and 2 and either sign, by a hash of its global index plus the offset.
template <Real Number>
void fill_without_pattern(Vector<Number>& v, GlobalIndex offset = 0);

/// One solve of A x = b, with three work vectors that have the layout of x.
template <Real Number>
struct VerifiedSolve {
  const char* function;
  OperatorRef<Number> A;
  Vector<Number>& x;
  const Vector<Number>& b;
  const NullSpace<Number>& null_space;
  bool verify;
  Vector<Number>& r;
  Vector<Number>& probe;
  Vector<Number>& product;

  /// Returns first_residual, and leaves it in r. Before that, it solves the constrained rows. Their residual has the
  /// unit of x and that of the others has the unit of A x, so that the norm of both would see only one kind.
  /// Throws an Error of `function` if A is known not to be linear.
  double start() const;

  /// Takes the null space out of x, and completes the report from the true residual.
  /// Throws an Error of `function` if the solve has converged only because a declared null vector is none.
  SolverReport finish(SolverReport report, double first_norm, double tolerance) const;

  /// Where a solver that needs a symmetric operator has failed, finds out whether that is why.
  SolverReport with_symmetry_checked(SolverReport report) const;
};

/// Whether u . A v differs from v . A u for two vectors without pattern, by more than rounding in float would explain.
/// It overwrites the three vectors. Collective.
template <Real Number>
bool is_nonsymmetric(OperatorRef<Number> A, Vector<Number>& u, Vector<Number>& v, Vector<Number>& product);

}  // namespace hexfree::detail
