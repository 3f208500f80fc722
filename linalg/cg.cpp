#include <hexfree/linalg/cg.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

#include <hexfree/linalg/detail/cg_scalars.hpp>
#include <hexfree/linalg/detail/verification.hpp>

namespace hexfree {
namespace detail {

/// The kernels of one solve. With Jacobi the vector r holds z = r / diagonal, which saves a pass: the direction then
/// needs no diagonal, and the residual's kernel finds r again by a division.
template <class Number>
struct CgSteps {
  using Factors = CgFactors<Number>;

  CgQueue<Number> queue;
  LocalIndex size;
  Number *x, *r, *p, *q;

  void begin_jacobi(const Number* inverse_diagonal) const {
    Number* z = r;
    Number* direction = p;
    queue.reduce(
        "hexfree::ConjugateGradient::begin", CgStep::first_direction, inputs(size, r, inverse_diagonal),
        KOKKOS_LAMBDA(Factors, LocalIndex i, Number ri, Number di) {
          const Number zi = di * ri;
          direction[i] = z[i] = zi;
          return Sums<2>{{static_cast<double>(ri) * zi, 0}};
        });
  }

  void begin(const Number* z) const {
    Number* direction = p;
    queue.reduce(
        "hexfree::ConjugateGradient::begin", CgStep::first_direction, inputs(size, r, z),
        KOKKOS_LAMBDA(Factors, LocalIndex i, Number ri, Number zi) {
          direction[i] = zi;
          return Sums<2>{{static_cast<double>(ri) * zi, 0}};
        });
  }

  void dot(CgStep step, const Number* u, const Number* v) const {
    queue.reduce(
        "hexfree::ConjugateGradient::dot", step, inputs(size, u, v).backward(),
        KOKKOS_LAMBDA(Factors, LocalIndex, double ui, double vi) {
          return Sums<2>{{ui * vi, 0}};
        });
  }

  void flexible_dots(const Number* z) const {
    queue.reduce(
        "hexfree::ConjugateGradient::flexible_dots", CgStep::direction, inputs(size, r, q, z),
        KOKKOS_LAMBDA(Factors, LocalIndex, double ri, double qi, double zi) {
          return Sums<2>{{ri * zi, qi * zi}};
        });
  }

  void update_residual_jacobi(const Number* inverse_diagonal) const {
    Number* z = r;
    queue.reduce(
        "hexfree::ConjugateGradient::residual", CgStep::residual_and_direction, inputs(size, z, q, inverse_diagonal),
        KOKKOS_LAMBDA(Factors f, LocalIndex i, Number zi, Number qi, Number di) {
          const Number next = zi - f.alpha * (di * qi);
          z[i] = next;
          const double ri = next / di;
          return Sums<2>{{ri * ri, ri * next}};
        });
  }

  void update_residual_identity() const {
    Number* residual = r;
    queue.reduce(
        "hexfree::ConjugateGradient::residual", CgStep::residual_and_direction, inputs(size, r, q),
        KOKKOS_LAMBDA(Factors f, LocalIndex i, Number ri, Number qi) {
          const Number next = ri - f.alpha * qi;
          residual[i] = next;
          const double square = static_cast<double>(next) * next;
          return Sums<2>{{square, square}};
        });
  }

  void update_solution_and_direction() const {
    Number* solution = x;
    Number* direction = p;
    queue.update(
        "hexfree::ConjugateGradient::solution", inputs(size, x, p, r).backward(),
        KOKKOS_LAMBDA(Factors f, LocalIndex i, Number xi, Number pi, Number zi) {
          solution[i] = xi + f.alpha * pi;
          direction[i] = zi + f.beta * pi;
        });
  }

  /// The first of a pair of iterations, which share one update of x. It keeps p for the second.
  void open_pair(Number* second_direction) const {
    queue.update(
        "hexfree::ConjugateGradient::direction", inputs(size, p, r).backward(),
        KOKKOS_LAMBDA(Factors f, LocalIndex i, Number pi, Number zi) { second_direction[i] = zi + f.beta * pi; });
  }

  void close_pair(const Number* second_direction) const {
    Number* solution = x;
    Number* direction = p;
    queue.update(
        "hexfree::ConjugateGradient::solution", inputs(size, x, p, second_direction, r).backward(),
        KOKKOS_LAMBDA(Factors f, LocalIndex i, Number xi, Number first, Number second, Number zi) {
          solution[i] = xi + f.earlier_alpha * first + f.alpha * second;
          direction[i] = zi + f.beta * second;
        });
  }

  void update_solution_and_residual() const {
    Number* solution = x;
    Number* residual = r;
    queue.reduce(
        "hexfree::ConjugateGradient::solution", CgStep::residual, inputs(size, x, p, r, q),
        KOKKOS_LAMBDA(Factors f, LocalIndex i, Number xi, Number pi, Number ri, Number qi) {
          const Number next = ri - f.alpha * qi;
          solution[i] = xi + f.alpha * pi;
          residual[i] = next;
          return Sums<2>{{static_cast<double>(next) * next, 0}};
        });
  }

  void update_direction(const Number* z) const {
    Number* direction = p;
    queue.update(
        "hexfree::ConjugateGradient::direction", inputs(size, p, z),
        KOKKOS_LAMBDA(Factors f, LocalIndex i, Number pi, Number zi) { direction[i] = zi + f.beta * pi; });
  }
};

/// The report, if the solve has ended. `reported` iterations were seen before.
std::optional<SolverReport> cg_outcome(const CgScalars& seen, int reported, const StopRules& rules) {
  const auto report = seen.iterations > reported ? rules.after(seen.iterations, seen.residual) : std::nullopt;
  if (report || !seen.failed) return report;
  SolverReport failure{seen.iterations, seen.residual, seen.failure};
  failure.preconditioner_is_indefinite = seen.failure == StopReason::indefinite && !seen.failed_in_operator;
  return failure;
}

/// A third of the iterations that the rate so far would still need. The host then seldom waits, and few applies are
/// queued behind the last iteration.
int iterations_until_check(const CgScalars& seen) {
  constexpr double most = 16;
  const double done = seen.iterations;
  const double left = seen.residual < 1 ? done * (std::log(seen.tolerance) / std::log(seen.residual) - 1) : most;
  return static_cast<int>(std::max(1.0, std::min({left / 3, done, most})));
}

}  // namespace detail

template <Real Number>
struct ConjugateGradient<Number>::Work {
  using Steps = detail::CgSteps<Number>;

  void prepare(const Vector<Number>& x, const SolverOptions& options) {
    const Context& context = x.context();
    if (scalars.empty())
      context.communicator().fail_together("conjugate_gradient", [&] {
        scalars = detail::Buffer<detail::CgScalars>(context, "hexfree::ConjugateGradient::scalars", 1);
      });
    for (Vector<Number>* vector : {&r, &p, &q}) vector->reinit(x, Init::none);
    null_space.reinit("conjugate_gradient", options.null_space, x);
  }

  /// For Jacobi, or for no preconditioner if there is no diagonal.
  SolverReport iterate_fused(const Steps& steps, Ref A, Vector<Number>& x, const Vector<Number>* inverse_diagonal,
                             const detail::StopRules& rules, const SolverOptions& options) {
    if (inverse_diagonal)
      steps.begin_jacobi(inverse_diagonal->data());
    else
      steps.begin(r.data());
    // On a host backend and on several ranks, every sum is waited for anyway.
    const bool looking_is_free = detail::runs_on_host || r.context().ranks() > 1;
    const int interval = rules.monitored() ? 1 : std::max(options.check_interval, looking_is_free ? 1 : 0);
    const bool in_pairs = !rules.monitored();  // A monitor may read x.
    if (in_pairs) spare.reinit(r, Init::none);
    for (detail::CgScalars seen;;) {
      const int done = seen.iterations;
      const int count = interval > 0 ? interval : detail::iterations_until_check(seen);
      for (int k = 0; k < std::min(count, options.max_iterations - done); ++k) {
        const bool second = in_pairs && (done + k) % 2 == 1;
        const Vector<Number>& direction = second ? spare : p;
        A.apply(direction, q);
        steps.dot(detail::CgStep::length, direction.data(), q.data());
        if (inverse_diagonal)
          steps.update_residual_jacobi(inverse_diagonal->data());
        else
          steps.update_residual_identity();
        if (second)
          steps.close_pair(spare.data());
        else if (in_pairs)
          steps.open_pair(spare.data());
        else
          steps.update_solution_and_direction();
      }
      seen = steps.queue.look();
      if (const auto report = detail::cg_outcome(seen, done, rules)) {
        if (in_pairs && seen.iterations % 2 == 1) x.add(static_cast<Number>(seen.alpha), p);
        return *report;
      }
    }
  }

  /// Moves x along the preconditioner's guess, as far as lowers the energy most. Returns the new norm of r, if it has.
  std::optional<double> start_from_guess(Ref A, Vector<Number>& x, Ref preconditioner) {
    if (!preconditioner.guess_solution(r, p)) return {};
    null_space.project_out(p);
    A.apply(p, q);
    null_space.project_out(q);
    const double length = r.dot(p) / p.dot(q);
    if (!(length > 0.5 && length < 2)) return {};  // The guess is one for another operator.
    x.add(length, p);
    r.add(-length, q);
    return r.l2_norm();
  }

  SolverReport iterate(const Steps& steps, Ref A, Ref preconditioner, const detail::StopRules& rules, bool flexible) {
    if (flexible) spare.reinit(r, Init::none);
    Vector<Number>& z = flexible ? spare : q;  // Only the flexible beta reads the last q.
    for (int done = 0;; ++done) {
      preconditioner.apply(r, z);
      null_space.project_out(z);
      if (done == 0) {
        steps.begin(z.data());
      } else {
        if (flexible)
          steps.flexible_dots(z.data());
        else
          steps.dot(detail::CgStep::direction, r.data(), z.data());
        steps.update_direction(z.data());
      }
      A.apply(p, q);
      steps.dot(detail::CgStep::length, p.data(), q.data());
      null_space.project_out(q);  // Rounding would leave a part in r that no step can reduce.
      steps.update_solution_and_residual();
      if (const auto report = detail::cg_outcome(steps.queue.look(), done, rules)) return *report;
    }
  }

  Vector<Number> r, p, q;
  Vector<Number> spare;  // The second direction of a pair, or the z of flexible CG.
  detail::NullSpace<Number> null_space;
  detail::Buffer<detail::CgScalars> scalars;
};

template <Real Number>
ConjugateGradient<Number>::ConjugateGradient() = default;

template <Real Number>
ConjugateGradient<Number>::ConjugateGradient(ConjugateGradient&&) noexcept = default;

template <Real Number>
ConjugateGradient<Number>& ConjugateGradient<Number>::operator=(ConjugateGradient&&) noexcept = default;

template <Real Number>
ConjugateGradient<Number>::~ConjugateGradient() = default;

template <Real Number>
SolverReport ConjugateGradient<Number>::run(Ref A, Vector<Number>& x, const Vector<Number>& b, Ref preconditioner,
                                            const SolverOptions& options) {
  const detail::Region region("hexfree::ConjugateGradient::solve");
  detail::check_solver_arguments("conjugate_gradient", x, b, options);
  const Vector<Number>* inverse_diagonal = preconditioner.inverse_diagonal();
  if (inverse_diagonal)
    detail::check_ranges("conjugate_gradient", "the preconditioner", inverse_diagonal->partitioner().get(), "x",
                         x.partitioner().get());
  if (!work_) work_ = std::make_unique<Work>();
  Work& work = *work_;
  work.prepare(x, options);

  const detail::VerifiedSolve<Number> solve{"conjugate_gradient", A,      x,      b,     work.null_space,
                                            options.verify,       work.r, work.p, work.q};
  const double first_norm = solve.start();
  const detail::StopRules rules(x.context().communicator(), options, first_norm);
  std::optional<SolverReport> report = rules.at_start();
  // One iteration would meet a looser tolerance as well. A guess that needs none counts as that iteration.
  if (!report && rules.tolerance() < 1e-2)
    if (const auto norm = work.start_from_guess(A, x, preconditioner); norm && *norm / first_norm <= rules.tolerance())
      report = rules.after(1, *norm / first_norm);
  if (!report) {
    const detail::CgSteps<Number> steps{
        {x.context(), work.scalars.data()}, x.owned_size(), x.data(), work.r.data(), work.p.data(), work.q.data()};
    steps.queue.reset({{}, first_norm, rules.tolerance(), options.flexible});
    const bool fused = work.null_space.empty() && (inverse_diagonal || preconditioner.is_identity());
    report = fused ? work.iterate_fused(steps, A, x, inverse_diagonal, rules, options)
                   : work.iterate(steps, A, preconditioner, rules, options.flexible);
  }
  return solve.with_symmetry_checked(solve.finish(*report, first_norm, rules.tolerance()));
}

template class ConjugateGradient<float>;
template class ConjugateGradient<double>;

}  // namespace hexfree
