#pragma once

#include <functional>
#include <optional>

#include <hexfree/fem/nonlinear/detail/newton/linear_step.hpp>

namespace hexfree::detail {

/// Calls a monitor that only some ranks may have, and returns whether all want to go on. Collective.
template <class Event>
bool all_go_on(const Context& context, const std::function<bool(const Event&)>& monitor, const Event& event) {
  bool wanted = true;
  call_user_code(
      context, [&] { wanted = !monitor || monitor(event); }, "newton");
  return context.communicator().min(wanted ? 1 : 0) == 1;
}

/// Newton's iteration for F(x) = target at one load factor.
///
/// The line search is a watchdog (Chamberlain, Powell, Lemarechal and Pedersen, 1982). Whole steps may raise the
/// residual for a few iterations. If it has not come below its least value by then, the search returns there and
/// backtracks, as it does for the rest of the load step. The linear tolerances are choice 2 of Eisenstat and Walker
/// (1996), which keeps the convergence quadratic.
template <Real Number>
class LoadStepSolver {
 public:
  /// Both must outlive it. Collective.
  LoadStepSolver(NewtonProblem<Number>& problem, const NewtonOptions& options);

  /// Goes from `start` to the solution, which it leaves in x. `share` is the step's part of the whole load.
  /// `moved`, if given, is the start with the step's constrained entries. If a shorter load step `can_follow`, it gives
  /// up once its progress is slow. Collective.
  LoadStep solve(const Vector<Number>& start, const Vector<Number>* moved, double load_factor, double share,
                 bool can_follow);

  Vector<Number> target;  // Zero in the constrained rows.
  Vector<Number> x;
  LinearStep<Number> linear;

 private:
  /// Sets trial_ = x + length * direction_, and r_ to its residual. Returns the norm of that.
  double try_length(double length);
  void accept_trial(double norm, double length, NewtonIteration& iteration);
  /// Each returns why the load step cannot go on, or nothing.
  std::optional<NewtonStop> move_boundary(const Vector<Number>& moved, double share, LoadStep& step);
  std::optional<NewtonStop> iterate(LoadStep& step);
  std::optional<NewtonStop> backtrack(double norm_of_whole_step, LoadStep& step);
  bool find_direction(const Operator<Number>& J, double rtol, LoadStep& step);
  double forcing_term() const;
  void set_reference(double norm, LoadStep& step);
  bool is_at_rounding_floor(const Operator<Number>& J);

  NewtonProblem<Number>& problem_;
  const NewtonOptions& options_;
  Vector<Number> r_;  // target - F
  Vector<Number> direction_;
  Vector<Number> trial_;
  Vector<Number> probes_[2];
  double ignored_norm_ = 0;  // Of the last residual's part in the null space, which r_ lacks.
  Vector<Number> best_x_;    // While the iteration goes uphill: where it left, and in which direction.
  Vector<Number> best_direction_;
  double tolerance_ = 0;
  double norm_ = 0;
  double previous_norm_ = 0;
  double best_norm_ = 0;
  int uphill_ = 0;       // The iterations since the best.
  int most_uphill_ = 0;  // Zero once that has led nowhere.
};

}  // namespace hexfree::detail
