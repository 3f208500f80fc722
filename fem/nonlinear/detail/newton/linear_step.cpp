#include <hexfree/fem/nonlinear/detail/newton/linear_step.hpp>

#include <optional>
#include <type_traits>

#include <hexfree/fem/multigrid/detail/cycle/definite_part.hpp>
#include <hexfree/linalg/detail/verification.hpp>
#include <hexfree/linalg/gmres.hpp>
#include <hexfree/linalg/minres.hpp>

namespace hexfree::detail {
namespace {

/// Runs `work`, and returns the message of its Error. Without memory, no other way would serve either.
template <class Work>
std::optional<std::string> failure_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    if (is_out_of_memory(error)) throw;
    return error.what();
  }
  return {};
}

/// What NewtonOptions::linear_solver makes, as a preconditioner in either precision.
struct AssembledInverse {
  CoarseSolver solver;

  void apply(const Vector<double>& b, Vector<double>& x) const { solver(b, x); }
  void apply(const Vector<float>& b, Vector<float>& x) const {
    Vector<double> result;
    result.reinit(x);
    solver(Vector<double>(b), result);
    x = result;
  }
};

template <Real Number>
SparseMatrix<double> assemble_in_double(const Operator<Number>& J) {
  if constexpr (std::is_same_v<Number, double>)
    return J.assemble();
  else
    return with_own_values(J.assemble());
}

}  // namespace

// A tangent far from any solution may be so indefinite that it has no multigrid. That of an earlier state then serves.
template <Real Number>
void LinearStep<Number>::follow_tangent() {
  if (const auto failure = failure_of([&] { preconditioner_ = problem_.update_preconditioner(options_.multigrid); }))
    multigrid_failure = *failure;
}

template <Real Number>
void LinearStep<Number>::prepare(const Vector<Number>& start) {
  const bool is_system = !problem_.engine().dofs().fields.empty();
  if (is_prepared_ && !is_system) return;
  if (is_system) {
    problem_.linearize(start);
    if (!preconditioner_ && !options_.linear_solver) follow_tangent();
    if (const RowWeights* weights = preconditioner_ ? preconditioner_->row_weights() : nullptr) weights_ = *weights;
    // A new functor or boundary term may have opened or closed the domain.
    if (options_.linear.null_space.empty()) solver_options_.null_space = problem_.null_vectors();
  }
  null_space_.reinit("newton", solver_options_.null_space, start);
  is_prepared_ = true;
}

template <Real Number>
double LinearStep<Number>::project(Vector<Number>& r) {
  if (null_space_.empty()) return 0;
  Vector<Number>& part = probes_[0];
  part = r;
  null_space_.project_out(r);
  return norm(part -= r);
}

template <Real Number>
double LinearStep<Number>::norm(const Vector<Number>& r) const {
  weigh_rows(weights_, r);
  const double result = r.l2_norm();
  weigh_rows(weights_, r, true);
  return result;
}

template <Real Number>
template <class Preconditioner>
void LinearStep<Number>::run_solvers(const Operator<Number>& J, Vector<Number>& step, const Vector<Number>& r,
                                     const Preconditioner& preconditioner, const SolverOptions& options,
                                     NewtonIteration& iteration) {
  int spent = 0;
  const auto cannot_go_on = [&](const SolverReport& report) {
    iteration.linear = report;
    iteration.linear.iterations = spent += report.iterations;
    const StopReason reason = report.reason;
    return reason == StopReason::indefinite || reason == StopReason::breakdown || reason == StopReason::nonsymmetric;
  };
  // The preconditioner of a system is triangular.
  if (iteration.symmetric && problem_.engine().dofs().fields.empty()) {
    if (!cannot_go_on(cg_.solve(J, step = 0, r, preconditioner, options))) return;
    iteration.indefinite = iteration.linear.reason == StopReason::indefinite;
    // The restarts of GMRES would stall it on an indefinite matrix.
    if (!cannot_go_on(minres(J, step = 0, r, preconditioner, options))) return;
  }
  cannot_go_on(flexible_gmres(J, step = 0, r, preconditioner, options));
}

template <Real Number>
SolverReport LinearStep<Number>::solve_assembled(const Operator<Number>& J, Vector<Number>& step,
                                                 const Vector<Number>& r) {
  AssembledInverse inverse;
  const auto make_inverse = [&] {
    const SparseMatrix<double> matrix = assemble_in_double(J);
    const auto make = [&] {
      inverse.solver = options_.linear_solver(matrix);
      if (!inverse.solver) throw Error("newton", "linear_solver has returned an empty function.");
    };
    call_user_code(r.context(), make, "newton");
  };
  step = 0;
  if (!linear_solver_has_worked_) {
    make_inverse();
    linear_solver_has_worked_ = true;
  } else if (const auto failure = failure_of(make_inverse)) {
    linear_solver_failure = *failure;
    return {.residual = 1, .reason = StopReason::breakdown};
  }
  return flexible_gmres(J, step, r, inverse, solver_options_);
}

template <Real Number>
void LinearStep<Number>::solve(const Operator<Number>& J, Vector<Number>& step, const Vector<Number>& r, double rtol,
                               NewtonIteration& iteration) {
  for (Vector<Number>& probe : probes_) probe.reinit(step, Init::none);
  iteration.symmetric = !is_nonsymmetric(OperatorRef<Number>::to(J), probes_[0], probes_[1], step);
  SolverOptions& options = solver_options_;
  options.rtol = rtol;
  options.atol = 0;
  if (options_.linear_solver) {
    iteration.linear = solve_assembled(J, step, r);
    return;
  }
  follow_tangent();
  if (preconditioner_) return run_solvers(J, step, r, *preconditioner_, options, iteration);
  std::optional<Jacobi<Number>> jacobi;
  failure_of([&] { jacobi.emplace(J.diagonal()); });
  if (jacobi)
    run_solvers(J, step, r, *jacobi, options, iteration);
  else
    run_solvers(J, step, r, Identity{}, options, iteration);
}

template class LinearStep<float>;
template class LinearStep<double>;

}  // namespace hexfree::detail
