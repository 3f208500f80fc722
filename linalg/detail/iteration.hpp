#pragma once

// What CG and GMRES share: their start, the null space, and the rules for stopping.

#include <optional>
#include <vector>

#include <hexfree/linalg/operator.hpp>
#include <hexfree/linalg/solver.hpp>

namespace hexfree::detail {

/// Throws an Error of `function` for vectors that do not fit each other, and for options out of range.
template <Real Number>
void check_solver_arguments(const char* function, const Vector<Number>& x, const Vector<Number>& b,
                            const SolverOptions& options);

/// An orthonormal basis of the declared null space.
template <Real Number>
class NullSpace {
 public:
  /// Keeps its memory if the layout and the number of vectors stay. Throws an Error of `function` if a vector depends
  /// on those before it.
  void reinit(const char* function, const std::vector<Vector<double>>& vectors, const Vector<Number>& like);

  bool empty() const { return basis_.empty(); }
  const std::vector<Vector<Number>>& basis() const { return basis_; }
  /// The norm of the part of v in the null space.
  double norm_of_part(const Vector<Number>& v) const;

  /// Removes the part of v in the null space. A v that is not finite is left for the solver to report.
  void project_out(Vector<Number>& v) const;

 private:
  std::vector<Vector<Number>> basis_;
};

/// Sets r = b - A x, without the null space, and returns its norm. A zero b also zeroes x, and a zero x saves the
/// apply.
template <Real Number>
double first_residual(OperatorRef<Number> A, Vector<Number>& x, const Vector<Number>& b,
                      const NullSpace<Number>& null_space, Vector<Number>& r);

/// The stopping rules of one solve.
class StopRules {
 public:
  /// Collective.
  StopRules(const Communicator& communicator, const SolverOptions& options, double first_norm);

  /// The relative residual at which the solve has converged.
  double tolerance() const { return tolerance_; }
  /// Whether any rank has a monitor.
  bool monitored() const { return monitored_; }

  /// The report, if the solve ends with no iteration.
  std::optional<SolverReport> at_start() const;
  /// Calls the monitor, and gives the report if the solve ends with this iteration. Collective.
  std::optional<SolverReport> after(int iteration, double residual) const;

 private:
  std::optional<SolverReport> judge(int iteration, double residual, bool wanted) const;

  const Communicator& communicator_;
  const SolverOptions& options_;
  double first_norm_;
  double tolerance_;
  bool monitored_;
};

}  // namespace hexfree::detail
