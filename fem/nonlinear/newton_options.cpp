#include <hexfree/fem/nonlinear/newton_options.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace hexfree {
namespace {

std::string cause_of_failure(const LoadStep& step) {
  if (step.reason == NewtonStop::not_finite && step.iterations.empty())
    return "The residual of its start is not finite, or a functor rejects that state. Check the load, the constants "
           "and the start. If new Dirichlet values have inverted a cell, pass them to newton in a vector of their own.";
  if (step.reason == NewtonStop::not_finite)
    return "Each trial gave a residual that is not finite, or a state that a functor rejects.";
  if (step.reason == NewtonStop::linear_solver)
    return "The linear solver ended with " + to_string(step.iterations.back().linear.reason) +
           ". The tangent may be singular: look for a missing constraint, or for a start at which it vanishes.";
  return std::string(step.reason == NewtonStop::line_search ? "No step lowered the residual by enough."
                                                            : "The iterations ran out.") +
         " The load may pass what the body can bear, or the functor may have a jump.";
}

}  // namespace

std::string to_string(NewtonStop reason) {
  switch (reason) {
    case NewtonStop::converged:
      return "converged";
    case NewtonStop::max_iterations:
      return "max_iterations";
    case NewtonStop::monitor:
      return "monitor";
    case NewtonStop::not_finite:
      return "not_finite";
    case NewtonStop::line_search:
      return "line_search";
    case NewtonStop::linear_solver:
      return "linear_solver";
  }
  return "unknown";
}

int NewtonReport::iterations() const {
  int sum = 0;
  for (const LoadStep& step : steps) sum += static_cast<int>(step.iterations.size());
  return sum;
}

int NewtonReport::linear_iterations() const {
  int sum = 0;
  for (const LoadStep& step : steps)
    for (const NewtonIteration& iteration : step.iterations) sum += iteration.linear.iterations;
  return sum;
}

std::vector<std::string> NewtonReport::notes() const {
  std::vector<std::string> result;
  if (!converged() && reason != NewtonStop::monitor && !steps.empty())
    result.push_back(detail::join("The solution is that of the load factor ", load_factor, ", since the step to ",
                                  steps.back().load_factor, " has failed. ", cause_of_failure(steps.back())));
  const auto is_accepted = [](const LoadStep& step) { return step.accepted(); };
  if (const auto last = std::find_if(steps.rbegin(), steps.rend(), is_accepted); last != steps.rend()) {
    if (last->at_rounding_floor)
      result.push_back(detail::join("Rounding errors hold the residual at ", last->residual, ", above the tolerance."));
    if (last->ignored_share > 1e-3)
      result.push_back(detail::join("A share of ", last->ignored_share, " of the load lies in the null space, and was ",
                                    "ignored. Check that the sources and the loads are in balance."));
    if (!last->iterations.empty() && last->iterations.back().indefinite)
      result.emplace_back(
          "The last tangent or its multigrid is indefinite, so the solution may be unstable, as a "
          "straight column is above its buckling load.");
  }
  if (!multigrid_failure.empty())
    result.push_back("A tangent had no multigrid, so an earlier one or the diagonal stood in: " + multigrid_failure);
  if (!linear_solver_failure.empty())
    result.push_back("The given linear solver has refused a tangent: " + linear_solver_failure);
  return result;
}

}  // namespace hexfree
