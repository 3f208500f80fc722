#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <hexfree/linalg/vector.hpp>

namespace hexfree {

/// @addtogroup solvers
/// @{

/// Why a solver stopped.
enum class StopReason {
  converged,       ///< The residual met rtol or atol.
  max_iterations,  ///< The solver reached SolverOptions::max_iterations.
  monitor,         ///< The monitor returned false.
  not_finite,      ///< A NaN or an infinity appeared.
  breakdown,       ///< The next step would divide by zero, as with a singular operator.
  indefinite,      ///< CG found the operator, or CG or MINRES the preconditioner, not to be positive definite.
  inaccurate,      ///< The recurrence met the tolerance, but b - A x is far above it, and not because of rounding.
  nonsymmetric     ///< CG or MINRES could not go on, and the operator is not symmetric.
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
  /// CG only: stay convergent if the preconditioner is inexact or changes between applies. Costs one more vector.
  bool flexible = false;
  /// Vectors that span the null space of a singular operator, such as the constant. They need not be orthogonal.
  /// The solver ignores the part of b in their span, and returns the solution that has no part in it.
  /// It throws Error if a vector is not in the null space and that spoils the solution.
  std::vector<Vector<double>> null_space = {};
  /// GMRES only: the number of iterations between restarts. Each iteration stores two vectors.
  int restart = 30;
  /// CG with Jacobi or Identity only: the number of iterations that are queued between two checks of the residual on
  /// the host. The result does not depend on it. 0 lets the solver choose; a monitor or a null space makes it 1.
  int check_interval = 0;
  /// Whether to check the result by its true residual, which takes one more apply. An operator that make_operator did
  /// not make takes two more, which find its constrained rows. Switch this off for a short solve inside a
  /// preconditioner.
  bool verify = true;
};

/// How a solve ended.
struct SolverReport {
  /// The number of completed iterations.
  int iterations = 0;
  /// The 2-norm of the residual that the solver's recurrence gives, relative to the first residual.
  double residual = 0;
  /// Why the solver stopped.
  StopReason reason = StopReason::converged;
  /// The 2-norm of b - A x, computed anew and relative to the first residual. Not a number if `verify` is off.
  double true_residual = 0;
  /// The relative residual that rtol and atol asked for.
  double tolerance = 0;
  /// Whether rounding errors keep the true residual above ten times the tolerance. The solve has converged even so.
  bool at_rounding_floor = false;
  /// The norm of the part of b that was ignored since it lies in the null space, relative to that of b.
  double ignored_share = 0;
  /// With the reason `indefinite`, whether it is the preconditioner that CG found so, and not the operator.
  bool preconditioner_is_indefinite = false;
  /// Whether the operator has proved not to be symmetric. This is tested only after CG or MINRES has failed, and only
  /// with SolverOptions::verify.
  bool operator_is_nonsymmetric = false;

  /// Whether the residual met rtol or atol.
  bool converged() const { return reason == StopReason::converged; }
  /// Sentences on what is legal but may be a mistake. The library prints nothing, so show them to your user.
  std::vector<std::string> notes() const;

  /// Lets `auto [iterations, residual, reason] = report;` take the first three members.
  template <std::size_t k>
  constexpr auto& get() {
    return std::get<k>(std::tie(iterations, residual, reason));
  }
  /// Lets `const auto& [iterations, residual, reason] = report;` take the first three members.
  template <std::size_t k>
  constexpr const auto& get() const {
    return std::get<k>(std::tie(iterations, residual, reason));
  }
};

/// @}

}  // namespace hexfree

/// @cond
template <>
struct std::tuple_size<hexfree::SolverReport> : std::tuple_size<std::tuple<int, double, hexfree::StopReason>> {};
template <std::size_t k>
struct std::tuple_element<k, hexfree::SolverReport>
    : std::tuple_element<k, std::tuple<int, double, hexfree::StopReason>> {};
/// @endcond
