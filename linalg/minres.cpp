// The method of Paige and Saunders (1975). With M the preconditioner, Lanczos builds vectors q and z = M q with
// q . z = beta^2, in which A is tridiagonal. Reflections make that matrix triangular, one column in each iteration.
#include <hexfree/linalg/minres.hpp>

#include <cmath>
#include <limits>
#include <optional>

#include <hexfree/linalg/detail/stream.hpp>
#include <hexfree/linalg/detail/verification.hpp>

namespace hexfree::detail {

/// The last reflection, and what it has left for the next column.
class TridiagonalReflections {
 public:
  /// A column of the triangular factor, and the length of its step.
  struct Column {
    double two_above, above, pivot, step;
    double old_share, new_share;  // The residual becomes old_share r + new_share q, with the next q.
  };

  explicit TridiagonalReflections(double first_beta) : remainder_(first_beta) {}

  /// `alpha` is the column's entry on the diagonal, and `beta` that below it.
  Column append(double alpha, double beta) {
    const double diagonal = sine_ * above_ - cosine_ * alpha;
    Column column{two_above_, cosine_ * above_ + sine_ * alpha, std::hypot(diagonal, beta), 0, 0, 0};
    two_above_ = sine_ * beta;
    above_ = -cosine_ * beta;
    cosine_ = diagonal / column.pivot;
    sine_ = beta / column.pivot;
    column.step = cosine_ * remainder_;
    column.old_share = sine_ * sine_;
    column.new_share = -column.step / column.pivot;
    remainder_ *= sine_;
    return column;
  }

 private:
  double cosine_ = -1;
  double sine_ = 0;
  double above_ = 0;
  double two_above_ = 0;
  double remainder_;  // The residual's norm in the inner product of M.
};

template <class Number>
struct Minres {
  OperatorRef<Number> A;
  OperatorRef<Number> preconditioner;
  Vector<Number>& x;
  NullSpace<Number> null_space = {};
  Vector<Number> r = {}, q = {}, earlier_q = {}, z = {}, next_z = {}, direction = {}, earlier_direction = {};

  /// Sets next_z = M q, and returns their product.
  double precondition() {
    preconditioner.apply(q, next_z);
    null_space.project_out(next_z);
    return q.dot(next_z);
  }

  /// Makes the next q from next_z = A z.
  void advance_lanczos(double of_product, double of_q, double of_earlier_q) {
    Number* out = earlier_q.data();
    stream(
        x.context(), "hexfree::minres::lanczos", inputs(x.owned_size(), next_z.data(), q.data(), out),
        KOKKOS_LAMBDA(LocalIndex i, double product, double qi, double earlier) {
          out[i] = static_cast<Number>(of_product * product - of_q * qi - of_earlier_q * earlier);
        });
    q.swap(earlier_q);
    null_space.project_out(q);
  }

  /// Updates the direction, x and r. Returns the square of r's norm over `scale`.
  double take_step(const TridiagonalReflections::Column& column, double beta, double scale) {
    Number* solution = x.data();
    Number* residual = r.data();
    Number* out = earlier_direction.data();
    const double of_z = 1 / (beta * column.pivot);
    const double of_last = column.above / column.pivot;
    const double of_earlier = column.two_above / column.pivot;
    const double unit = 1 / scale;
    const Sums<1> sums = stream_sum<1>(
        x.context(), "hexfree::minres::step",
        inputs(x.owned_size(), z.data(), direction.data(), out, solution, residual, q.data()),
        KOKKOS_LAMBDA(LocalIndex i, double zi, double last, double earlier, double xi, double ri, double qi) {
          const double next = of_z * zi - of_last * last - of_earlier * earlier;
          const double left = column.old_share * ri + column.new_share * qi;
          out[i] = static_cast<Number>(next);
          solution[i] = static_cast<Number>(xi + column.step * next);
          residual[i] = static_cast<Number>(left);
          return Sums<1>{{(left * unit) * (left * unit)}};
        });
    direction.swap(earlier_direction);
    return sums.value[0];
  }

  /// Why a product q . M q ends the solve, if it does.
  static std::optional<SolverReport> refusal(double square, int iterations, double residual) {
    if (square >= 0 && std::isfinite(square)) return {};
    SolverReport report{iterations, residual, std::isfinite(square) ? StopReason::indefinite : StopReason::not_finite};
    report.preconditioner_is_indefinite = std::isfinite(square);
    return report;
  }

  SolverReport iterate(double first_norm, const StopRules& rules) {
    q = r;
    for (Vector<Number>* vector : {&earlier_q, &direction, &earlier_direction}) *vector = 0;
    double square = precondition();
    if (const auto report = refusal(square, 0, 1)) return *report;
    double beta = std::sqrt(square);
    double earlier_beta = beta;
    double residual = 1;
    TridiagonalReflections reflections(beta);
    for (int done = 0;; ++done) {
      if (beta == 0) return {done, residual, StopReason::breakdown};
      z.swap(next_z);
      A.apply(z, next_z);
      const double alpha = z.dot(next_z) / square;
      advance_lanczos(1 / beta, alpha / beta, beta / earlier_beta);
      square = precondition();
      if (const auto report = refusal(square, done, residual)) return *report;
      const auto column = reflections.append(alpha, std::sqrt(square));
      if (!(column.pivot > 8 * std::numeric_limits<Number>::epsilon() * std::hypot(column.above, column.two_above)))
        return {done, residual, StopReason::breakdown};
      residual = std::sqrt(take_step(column, beta, first_norm));
      earlier_beta = beta;
      beta = std::sqrt(square);
      if (const auto report = rules.after(done + 1, residual)) return *report;
    }
  }
};

template <Real Number>
SolverReport run_minres(OperatorRef<Number> A, Vector<Number>& x, const Vector<Number>& b,
                        OperatorRef<Number> preconditioner, const SolverOptions& options) {
  const Region region("hexfree::minres");
  check_solver_arguments("minres", x, b, options);
  Minres<Number> method{A, preconditioner, x};
  for (Vector<Number>* vector : {&method.r, &method.q, &method.earlier_q, &method.z, &method.next_z, &method.direction,
                                 &method.earlier_direction})
    vector->reinit(x, Init::none);
  method.null_space.reinit("minres", options.null_space, x);
  const VerifiedSolve<Number> solve{"minres", A, x, b, method.null_space, options.verify, method.r, method.q, method.z};
  const double first_norm = solve.start();
  const StopRules rules(x.context().communicator(), options, first_norm);
  const std::optional<SolverReport> at_start = rules.at_start();
  const SolverReport report = at_start ? *at_start : method.iterate(first_norm, rules);
  return solve.with_symmetry_checked(solve.finish(report, first_norm, rules.tolerance()));
}

template SolverReport run_minres(OperatorRef<float>, Vector<float>&, const Vector<float>&, OperatorRef<float>,
                                 const SolverOptions&);
template SolverReport run_minres(OperatorRef<double>, Vector<double>&, const Vector<double>&, OperatorRef<double>,
                                 const SolverOptions&);

}  // namespace hexfree::detail
