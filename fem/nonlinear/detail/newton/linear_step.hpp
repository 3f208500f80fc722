#pragma once

#include <optional>
#include <string>

#include <hexfree/fem/nonlinear/detail/newton/newton_problem.hpp>
#include <hexfree/fem/nonlinear/newton_options.hpp>
#include <hexfree/linalg/cg.hpp>
#include <hexfree/linalg/detail/iteration.hpp>

namespace hexfree::detail {

/// The linear solves of Newton's method, with their choice of solver and preconditioner.
template <Real Number>
class LinearStep {
 public:
  /// Both must outlive it.
  LinearStep(NewtonProblem<Number>& problem, const NewtonOptions& options)
      : problem_(problem), options_(options), solver_options_(options.linear) {}

  /// Finds the null space, and for a system the weights of its fields, at the start of a load step. Collective.
  void prepare(const Vector<Number>& start);
  /// Removes the part of a residual in the null space, and returns the norm of that part.
  double project(Vector<Number>& r);
  /// The 2-norm of a residual, with the weights that the linear solver gives to the fields of a system.
  double norm(const Vector<Number>& r) const;

  /// Solves J step = r to this relative residual, where J is the problem's last tangent. Fills in the part of the
  /// iteration that tells of it. Collective.
  void solve(const Operator<Number>& J, Vector<Number>& step, const Vector<Number>& r, double rtol,
             NewtonIteration& iteration);

  /// See NewtonReport.
  std::string multigrid_failure;
  std::string linear_solver_failure;

 private:
  void follow_tangent();
  SolverReport solve_assembled(const Operator<Number>& J, Vector<Number>& step, const Vector<Number>& r);
  template <class Preconditioner>
  void run_solvers(const Operator<Number>& J, Vector<Number>& step, const Vector<Number>& r,
                   const Preconditioner& preconditioner, const SolverOptions& options, NewtonIteration& iteration);

  NewtonProblem<Number>& problem_;
  const NewtonOptions& options_;
  SolverOptions solver_options_;
  std::optional<OperatorRef<Number>> preconditioner_;
  bool is_prepared_ = false;
  bool linear_solver_has_worked_ = false;
  NullSpace<Number> null_space_;
  RowWeights weights_;
  ConjugateGradient<Number> cg_;
  Vector<Number> probes_[2];
};

}  // namespace hexfree::detail
