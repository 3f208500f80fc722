#include <hexfree/linalg/solver.hpp>

namespace hexfree {

std::string to_string(StopReason reason) {
  switch (reason) {
    case StopReason::converged:
      return "converged";
    case StopReason::max_iterations:
      return "max_iterations";
    case StopReason::monitor:
      return "monitor";
    case StopReason::not_finite:
      return "not_finite";
    case StopReason::breakdown:
      return "breakdown";
    case StopReason::indefinite:
      return "indefinite";
    case StopReason::inaccurate:
      return "inaccurate";
    case StopReason::nonsymmetric:
      return "nonsymmetric";
  }
  throw Error("to_string", "reason is ", static_cast<int>(reason), ", which is no StopReason.");
}

std::vector<std::string> SolverReport::notes() const {
  std::vector<std::string> result;
  if ((converged() || reason == StopReason::inaccurate) && true_residual > 10 * tolerance)
    result.push_back(detail::join(
        "The true residual is ", true_residual, ", though the tolerance is ", tolerance, ". ",
        at_rounding_floor ? "Rounding errors allow no smaller one."
                          : "The operator may not be linear, may change between applies, or may be singular."));
  if (ignored_share > 1e-3)
    result.push_back(detail::join("A share of ", ignored_share, " of the right-hand side lies in the null space, and ",
                                  "was ignored. Check that the sources and the loads are in balance."));
  if (operator_is_nonsymmetric)
    result.emplace_back("The operator is not symmetric, but CG and MINRES need that. Use flexible_gmres.");
  if (reason == StopReason::indefinite)
    result.emplace_back(
        preconditioner_is_indefinite
            ? "The preconditioner is indefinite, as that of an indefinite operator often is. Use "
              "flexible_gmres, with a preconditioner of the operator's definite part."
            : "The operator is indefinite, but CG needs a positive definite one. Use minres or flexible_gmres.");
  return result;
}

}  // namespace hexfree
