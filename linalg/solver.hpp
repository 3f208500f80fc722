#pragma once

#include <functional>
#include <string>
#include <vector>

#include <hexfree/linalg/vector.hpp>

namespace hexfree {

/// Why a solver stopped.
enum class StopReason {
  converged,       ///< The residual met rtol or atol.
  max_iterations,  ///< The iterations ran out.
  monitor,         ///< The monitor returned false.
  not_finite,      ///< A NaN or an infinity appeared.
  breakdown,       ///< The next step would divide by zero, as with a singular operator.
  indefinite       ///< CG found that the operator or the preconditioner is not positive definite.
};

/// The enumerator's name, such as "not_finite".
std::string to_string(StopReason reason);

/// The options of the iterative solvers. All but the monitor must agree on all ranks.
struct SolverOptions {
  /// Stop once the residual's 2-norm is at most rtol times that of the first residual.
  double rtol = 1e-10;
  /// Stop once the residual's 2-norm is at most atol.
  double atol = 0;
  /// Stop after this many iterations.
  int max_iterations = 10000;
  /// Called after each iteration with its number, from 1, and the relative residual. The solve goes on if it returns
  /// true on every rank that has a monitor.
  std::function<bool(int iteration, double residual)> monitor = {};
  /// CG only: stay sound if the preconditioner is inexact or changes between applies. Costs one more vector.
  bool flexible = false;
  /// Vectors that span the null space of a singular operator, such as the constant. They need not be orthogonal.
  /// The solver ignores the part of b in their span, and returns the solution that has no part in it.
  std::vector<Vector<double>> null_space = {};
  /// GMRES only: the iterations between restarts. Each keeps two vectors.
  int restart = 30;
  /// CG with Jacobi or Identity only: the iterations that are queued between two looks at the residual. The result
  /// does not depend on it. 0 lets the solver choose; a monitor or a null space makes it 1.
  int check_interval = 0;
};

/// How a solve ended.
struct SolverReport {
  /// The completed iterations.
  int iterations = 0;
  /// The 2-norm of the residual that the solver's recurrence gives, relative to the first residual.
  double residual = 0;
  /// Why it stopped.
  StopReason reason = StopReason::converged;

  /// Whether the residual met rtol or atol.
  bool converged() const { return reason == StopReason::converged; }
};

}  // namespace hexfree
