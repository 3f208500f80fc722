#include <hexfree/fem/nonlinear/detail/newton/load_step.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace hexfree::detail {
namespace {

/// A step must lower the residual by this share of what the tangent promises.
constexpr double least_decrease = 1e-4;
constexpr int most_backtracks = 16;

/// The next length after one whose residual was `ratio` times that of no step. It is the minimum of the parabola
/// through the squares of both, which starts with the slope of Newton's direction.
double shorter_length(double length, double ratio) {
  if (!std::isfinite(ratio)) return length / 3;
  return std::clamp(length * length / (ratio * ratio - 1 + 2 * length), length / 10, length / 2);
}

/// Whether the last four steps were all shortened, and the last three have not taken a fifth off the residual.
bool crawls(const std::vector<NewtonIteration>& iterations) {
  if (iterations.size() < 4) return false;
  const auto last = std::span(iterations).last(4);
  return std::all_of(last.begin(), last.end(), [](const NewtonIteration& each) { return each.step_length < 1; }) &&
         last.back().residual > 0.8 * last.front().residual;
}

}  // namespace

template <Real Number>
LoadStepSolver<Number>::LoadStepSolver(NewtonProblem<Number>& problem, const NewtonOptions& options)
    : linear(problem, options), problem_(problem), options_(options) {
  for (Vector<Number>* vector : {&target, &x, &r_, &direction_, &trial_})
    vector->reinit(problem.engine().context(), problem.engine().partitioner());
}

template <Real Number>
double LoadStepSolver<Number>::try_length(double length) {
  trial_ = x;
  if (length != 0) trial_.add(length, direction_);
  problem_.engine().distribute(trial_);
  problem_.residual(trial_, r_);
  r_.sadd(-1, 1, target);
  ignored_norm_ = linear.project(r_);
  return linear.norm(r_);
}

template <Real Number>
void LoadStepSolver<Number>::accept_trial(double norm, double length, NewtonIteration& iteration) {
  x.swap(trial_);
  previous_norm_ = norm_;
  norm_ = norm;
  iteration.step_length = length;
}

template <Real Number>
void LoadStepSolver<Number>::set_reference(double norm, LoadStep& step) {
  step.reference = norm;
  tolerance_ = std::max(options_.rtol * norm, options_.atol);
}

template <Real Number>
double LoadStepSolver<Number>::forcing_term() const {
  const double ratio = previous_norm_ > 0 ? norm_ / previous_norm_ : 1;
  // After a step uphill, the linear error must still be small beside the best residual.
  const double wanted = std::min(options_.linear.rtol * best_norm_ / norm_, 0.9 * ratio * ratio);
  const double enough = std::min(0.1, 0.3 * tolerance_ / norm_);
  return std::max({wanted, enough, 10.0 * std::numeric_limits<Number>::epsilon()});
}

template <Real Number>
bool LoadStepSolver<Number>::find_direction(const Operator<Number>& J, double rtol, LoadStep& step) {
  NewtonIteration& iteration = step.iterations.emplace_back();
  iteration.load_factor = step.load_factor;
  iteration.number = static_cast<int>(step.iterations.size());
  linear.solve(J, direction_, r_, rtol, iteration);
  // The smoothers leave rounding errors there.
  problem_.engine().set_constrained(nullptr, 0, direction_.data());
  return iteration.linear.converged() ||
         (iteration.linear.reason != StopReason::not_finite && iteration.linear.residual < 0.5);
}

// A whole step has missed what the tangent promised. If the cause is curvature or a kink, a far longer step misses by a
// greater share. If it is rounding, the miss stays as small as it was, and the tangent proves right. No size of x could
// tell this, since a functor's own sums, such as 1 + grad u, round too. Overwrites trial_ and r_.
template <Real Number>
bool LoadStepSolver<Number>::is_at_rounding_floor(const Operator<Number>& J) {
  auto& [promised, sum] = probes_;
  for (Vector<Number>& probe : probes_) probe.reinit(x, Init::none);
  J.apply(direction_, promised);
  try_length(0);
  sum = r_;
  for (const double length : {0x1p8, 0x1p14, 0x1p20}) {
    if (!std::isfinite(try_length(length))) return false;
    r_.add(length, promised, -1, sum);
    if (!(linear.norm(r_) < length * norm_ / 32)) continue;
    // A jump in the functor misses by a fixed amount too, but the residual is smooth beyond it.
    sum = 0;
    for (const auto& [share, weight] : {std::pair(0.7, 1.0), {1.0, -2.0}, {1.3, 1.0}}) {
      try_length(share * length);
      sum.add(weight, r_);
    }
    return linear.norm(sum) > norm_ / 16;
  }
  return false;
}

// The first iteration is linearized before the move, and cannot be shortened, since it carries the boundary along.
template <Real Number>
std::optional<NewtonStop> LoadStepSolver<Number>::move_boundary(const Vector<Number>& moved, double share,
                                                                LoadStep& step) {
  trial_.equ(1, moved);
  trial_ -= x;
  const Operator<Number>& J = problem_.linearize(x);
  J.apply_plain(trial_, direction_);
  r_ -= direction_;
  linear.project(r_);
  norm_ = best_norm_ = linear.norm(r_);
  set_reference(norm_ / share, step);
  if (!find_direction(J, norm_ > 0 ? forcing_term() : 0, step)) return NewtonStop::linear_solver;
  x = moved;
  const double norm = try_length(1);
  accept_trial(norm, 1, step.iterations.back());
  best_norm_ = norm;
  if (step.reference == 0) set_reference(norm, step);
  return std::isfinite(norm) ? std::nullopt : std::optional(NewtonStop::not_finite);
}

template <Real Number>
std::optional<NewtonStop> LoadStepSolver<Number>::iterate(LoadStep& step) {
  const Operator<Number>& J = problem_.linearize(x);
  const bool has_direction = find_direction(J, forcing_term(), step);
  if (!has_direction && uphill_ == 0) return NewtonStop::linear_solver;
  double norm = has_direction ? try_length(1) : std::numeric_limits<double>::infinity();
  NewtonIteration& iteration = step.iterations.back();

  if (norm > norm_ / 2 && std::isfinite(norm) && iteration.linear.converged() && iteration.linear.residual < 0.25) {
    step.at_rounding_floor = is_at_rounding_floor(J);
    try_length(step.at_rounding_floor && norm >= norm_ ? 0 : 1);
    if (step.at_rounding_floor && norm < norm_) accept_trial(norm, 1, iteration);
    if (step.at_rounding_floor) return NewtonStop::converged;
  }
  if (norm <= (1 - least_decrease) * best_norm_) {
    accept_trial(norm, 1, iteration);
    best_norm_ = norm;
    uphill_ = 0;
    return {};
  }
  if (std::isfinite(norm) && uphill_ < most_uphill_) {
    if (uphill_++ == 0) {
      best_x_ = x;
      best_direction_ = direction_;
    }
    accept_trial(norm, 1, iteration);
    return {};
  }
  if (uphill_ > 0) {
    x.swap(best_x_);
    direction_.swap(best_direction_);
    norm_ = best_norm_;
    uphill_ = most_uphill_ = 0;
    norm = try_length(1);
  }
  return backtrack(norm, step);
}

template <Real Number>
std::optional<NewtonStop> LoadStepSolver<Number>::backtrack(double norm_of_whole_step, LoadStep& step) {
  double norm = norm_of_whole_step;
  double length = 1;
  for (int trial = 0; trial < most_backtracks; ++trial) {
    length = shorter_length(length, norm / norm_);
    norm = try_length(length);
    if (norm < (1 - least_decrease * length) * norm_) {
      accept_trial(norm, length, step.iterations.back());
      best_norm_ = norm;
      return {};
    }
  }
  return std::isfinite(norm) ? NewtonStop::line_search : NewtonStop::not_finite;
}

template <Real Number>
LoadStep LoadStepSolver<Number>::solve(const Vector<Number>& start, const Vector<Number>* moved, double load_factor,
                                       double share, bool can_follow) {
  LoadStep step;
  step.load_factor = load_factor;
  x = start;
  problem_.engine().distribute(x);
  linear.prepare(x);
  norm_ = best_norm_ = try_length(0);
  x.swap(trial_);
  previous_norm_ = 0;
  uphill_ = 0;
  most_uphill_ = options_.uphill_iterations;
  set_reference(norm_ / share, step);

  const auto relative_residual = [&] { return step.reference > 0 ? norm_ / step.reference : norm_; };
  std::optional<NewtonStop> stop;
  if (!std::isfinite(norm_)) stop = NewtonStop::not_finite;
  for (bool moves = moved != nullptr; !stop && (moves || norm_ > tolerance_); moves = false) {
    if (std::ssize(step.iterations) == options_.max_iterations) {
      stop = NewtonStop::max_iterations;
      break;
    }
    stop = moves ? move_boundary(*moved, share, step) : iterate(step);
    step.iterations.back().residual = relative_residual();
    if (!stop && can_follow && crawls(step.iterations)) stop = NewtonStop::line_search;
    if (!all_go_on(x.context(), options_.monitor, step.iterations.back())) stop = NewtonStop::monitor;
  }
  step.reason = stop.value_or(NewtonStop::converged);
  step.residual = relative_residual();
  step.ignored_share = ignored_norm_ > 0 ? ignored_norm_ / std::hypot(ignored_norm_, step.reference) : 0;
  return step;
}

template class LoadStepSolver<float>;
template class LoadStepSolver<double>;

}  // namespace hexfree::detail
