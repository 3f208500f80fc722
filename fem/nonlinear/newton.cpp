#include <hexfree/fem/nonlinear/newton.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/nonlinear/detail/newton/load_step.hpp>
#include <hexfree/linalg/detail/chebyshev_steps.hpp>

namespace hexfree {
namespace detail {
namespace {

/// A step that took at most so many iterations lets the next one be twice as long.
constexpr int iterations_of_an_easy_step = 6;

void check_newton_options(const Context& context, const NewtonOptions& options) {
  require_same_on_all_ranks(context.communicator(), "newton",
                            {{"rtol", options.rtol},
                             {"atol", options.atol},
                             {"max_iterations", options.max_iterations},
                             {"load_steps", options.load_steps},
                             {"max_cuts", options.max_cuts},
                             {"uphill_iterations", options.uphill_iterations},
                             {"linear.rtol", options.linear.rtol},
                             {"whether linear_solver is given", static_cast<bool>(options.linear_solver)}});
  const auto require_at_least = [](const char* name, double value, int least) {
    if (!(value >= least && std::isfinite(value)))
      throw Error("newton", name, " is ", value, ", but it must be finite and at least ", least, ".");
  };
  require_at_least("rtol", options.rtol, 0);
  require_at_least("atol", options.atol, 0);
  require_at_least("max_iterations", options.max_iterations, 1);
  require_at_least("load_steps", options.load_steps, 1);
  require_at_least("uphill_iterations", options.uphill_iterations, 0);
  if (options.max_cuts < 0 || options.max_cuts > 30)
    throw Error("newton", "max_cuts is ", options.max_cuts, ", but it must be from 0 to 30.");
  if (!(options.linear.rtol >= 0 && options.linear.rtol < 1))
    throw Error("newton", "linear.rtol is ", options.linear.rtol, ", but it must be at least 0 and below 1.");
  check_chebyshev_options(context, options.multigrid.smoother);
}

/// The start and its tangent are the same for a shorter step.
bool may_pass_if_shorter(const LoadStep& step) {
  const bool failed_at_start =
      step.iterations.empty() || (step.iterations.size() == 1 && step.reason == NewtonStop::linear_solver);
  return step.reason != NewtonStop::monitor && !failed_at_start;
}

/// The load factors, counted in the shortest step. No step passes a multiple of 1 / load_steps.
class LoadPath {
 public:
  explicit LoadPath(const NewtonOptions& options)
      : longest_(std::int64_t{1} << options.max_cuts), end_(longest_ * options.load_steps), length_(longest_) {}

  bool is_done() const { return reached_ == end_; }
  double reached() const { return share_of(reached_); }
  double next() const { return share_of(reached_ + length_); }
  double share() const { return share_of(length_); }

  void advance(bool was_easy) {
    reached_ += length_;
    if (was_easy && length_ < longest_ && reached_ % (2 * length_) == 0) length_ *= 2;
  }
  bool can_cut() const { return length_ > 1; }
  void cut() { length_ /= 2; }

 private:
  double share_of(std::int64_t count) const { return static_cast<double>(count) / static_cast<double>(end_); }

  std::int64_t longest_;
  std::int64_t end_;
  std::int64_t length_;
  std::int64_t reached_ = 0;
};

}  // namespace
}  // namespace detail

template <Real Number>
struct NewtonSolver<Number>::State {
  State(std::unique_ptr<detail::NewtonProblem<Number>> given, const NewtonOptions& given_options)
      : problem(std::move(given)),
        options(detail::share_until_kokkos_ends<NewtonOptions>(given_options)),
        steps(*problem, *options) {}

  /// Sets the target of the next load step, and the load factor of the functors.
  void set_target(const Vector<Number>& u, const Vector<Number>& load, const detail::LoadPath& path) {
    const double factor = path.next();
    if (factor < 1 && path.reached() == 0) {
      start_residual.reinit(steps.x, Init::none);
      problem->set_load_factor(0);
      steps.x = u;
      problem->engine().distribute(steps.x);
      problem->residual(steps.x, start_residual);
    }
    steps.target.equ(factor, load);
    if (factor < 1) steps.target.add(1 - factor, start_residual);
    problem->engine().set_constrained(nullptr, 0, steps.target.data());
    problem->set_load_factor(factor);
  }

  /// u with the constrained entries of the next load step, or null if they stay.
  const Vector<Number>* moved_start(const Vector<Number>& u, const Vector<Number>& dirichlet_values,
                                    const detail::LoadPath& path) {
    const detail::Engine<Number>& engine = problem->engine();
    moved.reinit(steps.x, Init::none);
    moved = u;
    engine.set_constrained(dirichlet_values.data(), 0, moved.data());
    engine.distribute(moved);
    steps.x = u;
    engine.distribute(steps.x);
    steps.x -= moved;
    if (steps.x.linfty_norm() == 0) return nullptr;
    if (path.next() < 1) moved.add((1 - path.next()) / (1 - path.reached()), steps.x);
    return &moved;
  }

  void follow_path(Vector<Number>& u, const Vector<Number>& load, const Vector<Number>* dirichlet_values,
                   NewtonReport& report) {
    for (detail::LoadPath path(*options); !path.is_done() && report.converged();) {
      set_target(u, load, path);
      const Vector<Number>* start = dirichlet_values != nullptr ? moved_start(u, *dirichlet_values, path) : nullptr;
      const LoadStep& step =
          report.steps.emplace_back(steps.solve(u, start, path.next(), path.share(), path.can_cut()));
      if (step.accepted()) {
        problem->commit(steps.x);
        u = steps.x;
        path.advance(std::ssize(step.iterations) <= detail::iterations_of_an_easy_step);
        report.load_factor = path.reached();
      } else {
        problem->set_load_factor(report.load_factor);
        if (detail::may_pass_if_shorter(step) && path.can_cut())
          path.cut();
        else
          report.reason = step.reason;
      }
      if (!detail::all_go_on(u.context(), options->step_monitor, step) && !path.is_done() && report.converged())
        report.reason = NewtonStop::monitor;
    }
  }

  std::unique_ptr<detail::NewtonProblem<Number>> problem;
  std::shared_ptr<const NewtonOptions> options;
  detail::LoadStepSolver<Number> steps;
  Vector<Number> start_residual;  // F(u0) at the load factor 0.
  Vector<Number> moved;
};

template <Real Number>
void NewtonSolver<Number>::set_up(std::unique_ptr<detail::NewtonProblem<Number>> problem,
                                  const NewtonOptions& options) {
  detail::check_newton_options(problem->engine().context(), options);
  state_ = std::make_shared<State>(std::move(problem), options);
}

template <Real Number>
NewtonReport NewtonSolver<Number>::run(Vector<Number>& u, const Vector<Number>& load,
                                       const Vector<Number>* dirichlet_values) const {
  const detail::Region region("hexfree::newton");
  const detail::Engine<Number>& engine = state_->problem->engine();
  engine.check_vectors({"newton", "u", "load"}, u, load);
  if (dirichlet_values != nullptr) engine.check_vectors({"newton", "u", "dirichlet_values"}, u, *dirichlet_values);

  NewtonReport report;
  state_->steps.linear.multigrid_failure.clear();
  state_->steps.linear.linear_solver_failure.clear();
  state_->follow_path(u, load, dirichlet_values, report);
  report.multigrid_failure = state_->steps.linear.multigrid_failure;
  report.linear_solver_failure = state_->steps.linear.linear_solver_failure;
  return report;
}

template class NewtonSolver<float>;
template class NewtonSolver<double>;

}  // namespace hexfree
