#pragma once

#include <functional>
#include <string>
#include <vector>

#include <hexfree/fem/multigrid/multigrid.hpp>
#include <hexfree/linalg/solver.hpp>

namespace hexfree {

/// Why Newton's method stopped.
enum class NewtonStop {
  converged,       ///< The residual met rtol or atol, or rounding errors allow no smaller one.
  max_iterations,  ///< The iterations of a load step ran out.
  monitor,         ///< A monitor returned false.
  not_finite,  ///< The residual held a NaN or an infinity, or a functor rejected the state, and no shorter step helped.
  line_search,   ///< No step along Newton's direction lowered the residual by enough.
  linear_solver  ///< The linear solver found no direction, as with a singular tangent.
};

/// The enumerator's name, such as "line_search".
std::string to_string(NewtonStop reason);

/// One iteration of Newton's method.
struct NewtonIteration {
  double load_factor = 0;   ///< That of its load step.
  int number = 0;           ///< Within that step, from 1.
  double residual = 0;      ///< The 2-norm of the residual after it, relative to the step's `reference`.
  double step_length = 0;   ///< The share of Newton's direction that was taken.
  SolverReport linear;      ///< Of its linear solve. If one solver took over from another, it has all their iterations.
  bool symmetric = true;    ///< Whether the tangent is symmetric. If so, and for one field, CG solves.
  bool indefinite = false;  ///< Whether CG found the tangent or its multigrid indefinite, so that MINRES took over.
};

/// One attempt to reach a load factor.
struct LoadStep {
  double load_factor = 0;                     ///< Above 0, and at most 1.
  NewtonStop reason = NewtonStop::converged;  ///< How it ended.
  /// The 2-norm of its first residual, divided by its share of the load. For a start at zero this is the load's norm.
  double reference = 0;
  double residual = 0;                      ///< The 2-norm of its last residual, relative to `reference`.
  bool at_rounding_floor = false;           ///< Whether it ended above the tolerance because of rounding errors.
  double ignored_share = 0;                 ///< The share of its load that lay in the declared null space.
  std::vector<NewtonIteration> iterations;  ///< In their order.

  /// Whether the solution and the history have taken its result.
  bool accepted() const { return reason == NewtonStop::converged; }
};

/// The options of Newton's method. All but the monitors must agree on all ranks.
struct NewtonOptions {
  /// A load step has converged once the residual's 2-norm is at most rtol times LoadStep::reference.
  double rtol = 1e-8;
  /// Or once that norm is at most atol.
  double atol = 0;
  /// The most iterations of one load step.
  int max_iterations = 30;
  /// The load is applied in this many equal steps.
  int load_steps = 1;
  /// A step that fails is halved, at most this many times, which may be up to 30. Steps grow again after an easy one.
  int max_cuts = 8;
  /// So many whole steps in a row may leave the residual above its least value, as they do when a slender body turns.
  /// After that the method returns to the best iterate, and shortens its steps. With 0 the residual always falls.
  int uphill_iterations = 4;
  /// For the linear solves. Their rtol is the loosest that is used: it tightens as Newton's method converges.
  /// Their atol is not used. With convection, GMRES stalls if it restarts early.
  SolverOptions linear = {.rtol = 1e-2, .max_iterations = 500, .restart = 100, .verify = false};
  /// For the tangent's multigrid.
  MultigridOptions multigrid = {};
  /// Called after each iteration. The method goes on if it returns true on every rank that has one.
  std::function<bool(const NewtonIteration&)> monitor = {};
  /// The same after each load step, accepted or not. The solution and the history are then those of the last accepted.
  std::function<bool(const LoadStep&)> step_monitor = {};
  /// Makes a solver from each tangent's assembled matrix, in place of the multigrid, as petsc::direct() does. It need
  /// not be exact, since it preconditions flexible_gmres. Each solver is dropped before the next one is made. An Error
  /// of the first call ends the method. After that, an Error counts as a linear solve that has failed.
  std::function<CoarseSolver(const SparseMatrix<double>&)> linear_solver = {};
};

/// How Newton's method ended.
struct NewtonReport {
  NewtonStop reason = NewtonStop::converged;  ///< Why it stopped.
  double load_factor = 0;                     ///< That of the last accepted step, which is 1 if it has converged.
  std::vector<LoadStep> steps;                ///< All attempts, the failed ones too.
  /// The last message of a multigrid that could not follow the tangent, or nothing.
  std::string multigrid_failure;
  /// The same for NewtonOptions::linear_solver.
  std::string linear_solver_failure;

  /// Whether the whole load was reached.
  bool converged() const { return reason == NewtonStop::converged; }
  /// The iterations of all attempts.
  int iterations() const;
  /// Those of all linear solves.
  int linear_iterations() const;
  /// Sentences on why it stopped, and on what may be a mistake. The library prints nothing, so show them to your user.
  std::vector<std::string> notes() const;
};

}  // namespace hexfree
