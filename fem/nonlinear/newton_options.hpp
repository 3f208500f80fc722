#pragma once

#include <functional>
#include <string>
#include <vector>

#include <hexfree/fem/multigrid/multigrid.hpp>
#include <hexfree/linalg/solver.hpp>

namespace hexfree {

/// @addtogroup nonlinear
/// @{

/// Why Newton's method stopped.
enum class NewtonStop {
  converged,       ///< The residual met rtol or atol, or rounding errors allow no smaller one.
  max_iterations,  ///< A load step reached NewtonOptions::max_iterations.
  monitor,         ///< A monitor returned false.
  not_finite,   ///< The residual had a NaN or an infinity, or a functor rejected the state, and no shorter step helped.
  line_search,  ///< No step along Newton's direction lowered the residual by enough.
  linear_solver  ///< The linear solver found no direction, as with a singular tangent.
};

/// The enumerator's name, such as "line_search".
std::string to_string(NewtonStop reason);

/// One iteration of Newton's method.
struct NewtonIteration {
  double load_factor = 0;  ///< The load factor of the iteration's load step.
  int number = 0;          ///< The iteration's number within its load step, from 1.
  double residual = 0;     ///< The 2-norm of the residual after the iteration, relative to LoadStep::reference.
  double step_length = 0;  ///< The fraction of Newton's direction that the line search took.
  /// The report of the linear solve. If one solver took over from another, it counts the iterations of both.
  SolverReport linear;
  bool symmetric = true;  ///< Whether the tangent is symmetric. If so, and there is one field, CG is the linear solver.
  bool indefinite = false;  ///< Whether CG found the tangent or its multigrid indefinite, so that MINRES took over.
};

/// One attempt of Newton's method to reach a load factor.
struct LoadStep {
  double load_factor = 0;                     ///< The load factor to reach: above 0, and at most 1.
  NewtonStop reason = NewtonStop::converged;  ///< How the step ended.
  /// The norm that the step's residuals are relative to: the 2-norm of its first residual, divided by its share of the
  /// load. For a start at zero this is the load's norm.
  double reference = 0;
  double residual = 0;                      ///< The 2-norm of the last residual, relative to `reference`.
  bool at_rounding_floor = false;           ///< Whether the step ended above the tolerance because of rounding errors.
  double ignored_share = 0;                 ///< The share of the step's load that lay in the declared null space.
  std::vector<NewtonIteration> iterations;  ///< The step's iterations, in order.

  /// Whether the step converged, so that the solution and the history have taken its result.
  bool accepted() const { return reason == NewtonStop::converged; }
};

/// The options of Newton's method. All but the monitors must agree on all ranks.
struct NewtonOptions {
  /// A load step has converged once the residual's 2-norm is at most rtol times LoadStep::reference.
  double rtol = 1e-8;
  /// A load step has also converged once the residual's 2-norm is at most atol.
  double atol = 0;
  /// The most iterations of one load step.
  int max_iterations = 30;
  /// The load is applied in this many equal steps.
  int load_steps = 1;
  /// The most times that a failing load step is halved, up to 30. Steps grow again after one that converges easily.
  int max_cuts = 8;
  /// The number of full Newton steps in a row that may leave the residual above its least value, as they do when a
  /// slender body rotates. After that the method returns to the best iterate, and shortens its steps. With 0 the
  /// residual always falls.
  int uphill_iterations = 4;
  /// The options of the linear solves. Their rtol is the loosest that is used: it tightens as Newton's method
  /// converges. Their atol is not used. With convection, GMRES stalls if it restarts early.
  SolverOptions linear = {.rtol = 1e-2, .max_iterations = 500, .restart = 100, .verify = false};
  /// The options of the tangent's multigrid.
  MultigridOptions multigrid = {};
  /// Called after each iteration. The method goes on if it returns true on every rank that has one.
  std::function<bool(const NewtonIteration&)> monitor = {};
  /// Called after each load step, accepted or not, when the solution and the history are those of the last accepted
  /// step. The method goes on if it returns true on every rank that has one.
  std::function<bool(const LoadStep&)> step_monitor = {};
  /// Makes a solver from each tangent's assembled matrix, instead of the multigrid, as petsc::direct() does. The solver
  /// need not be exact, since it preconditions flexible_gmres. Each solver is dropped before the next one is made. An
  /// Error of the first call ends the method. After that, an Error counts as a linear solve that has failed.
  std::function<CoarseSolver(const SparseMatrix<double>&)> linear_solver = {};
};

/// How Newton's method ended.
struct NewtonReport {
  NewtonStop reason = NewtonStop::converged;  ///< Why the method stopped.
  double load_factor = 0;       ///< The load factor of the last accepted step, which is 1 after convergence.
  std::vector<LoadStep> steps;  ///< All load steps that were attempted, the failed ones too.
  /// The message of the last failure to build or update the multigrid for a tangent. Empty if there was none.
  std::string multigrid_failure;
  /// The message of the last failure of NewtonOptions::linear_solver. Empty if there was none.
  std::string linear_solver_failure;

  /// Whether the whole load was reached.
  bool converged() const { return reason == NewtonStop::converged; }
  /// The number of Newton iterations of all load steps, the failed ones too.
  int iterations() const;
  /// The number of iterations of all linear solves.
  int linear_iterations() const;
  /// Sentences on why the method stopped, and on what may be a mistake. The library prints nothing, so show them to
  /// your user.
  std::vector<std::string> notes() const;
};

/// @}

}  // namespace hexfree
