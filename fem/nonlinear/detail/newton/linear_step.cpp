#include <hexfree/fem/nonlinear/detail/newton/linear_step.hpp>

#include <optional>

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

}  // namespace

// A tangent far from any solution may be so indefinite that it has no multigrid. That of an earlier state then serves.
template <Real Number>
void LinearStep<Number>::follow_tangent() {
  if (const auto failure = failure_of([&] { problem_.update_multigrid(multigrid_, options_.multigrid); }))
    multigrid_failure = *failure;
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
  if (iteration.symmetric) {
    if (!cannot_go_on(cg_.solve(J, step = 0, r, preconditioner, options))) return;
    iteration.indefinite = iteration.linear.reason == StopReason::indefinite;
    // The restarts of GMRES would stall it on an indefinite matrix.
    if (!cannot_go_on(minres(J, step = 0, r, preconditioner, options))) return;
  }
  cannot_go_on(flexible_gmres(J, step = 0, r, preconditioner, options));
}

template <Real Number>
void LinearStep<Number>::solve(const Operator<Number>& J, Vector<Number>& step, const Vector<Number>& r, double rtol,
                               NewtonIteration& iteration) {
  for (Vector<Number>& probe : probes_) probe.reinit(step, Init::none);
  iteration.symmetric = !is_nonsymmetric(OperatorRef<Number>::to(J), probes_[0], probes_[1], step);
  SolverOptions options = options_.linear;
  options.rtol = rtol;
  options.atol = 0;
  follow_tangent();
  if (multigrid_) return run_solvers(J, step, r, *multigrid_, options, iteration);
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
