#include <hexfree/linalg/detail/verification.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

#include <hexfree/core/detail/mix_bits.hpp>
#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* verification_label = "hexfree::solver::verify";

/// How far the errors of a whole solve may exceed those of one apply.
constexpr double rounding_margin = 100;

/// Sets v to numbers between 1 and 2 of either sign, which depend only on the global index.
template <class Number>
void fill_without_pattern(Vector<Number>& v) {
  Number* out = v.data();
  const GlobalIndex first = v.owned_range().begin;
  stream(
      v.context(), verification_label, inputs(v.owned_size()), KOKKOS_LAMBDA(LocalIndex i) {
        const std::uint64_t bits = mix_bits(first + i + 1);
        out[i] = static_cast<Number>(((bits & 1) != 0 ? 1 : -1) * (1 + static_cast<double>(bits >> 12) * 0x1p-52));
      });
}

/// A row counts as one of the identity if it has left its entry of the probe as it was. Returns whether the residual in
/// such rows and that in the others differ so much in size that a norm of both would miss one.
template <class Number>
bool identity_rows_distort(const VerifiedSolve<Number>& solve, double norm) {
  const Sums<3> sums = stream_sum<3>(
      solve.x.context(), verification_label,
      inputs(solve.x.owned_size(), solve.probe.data(), solve.product.data(), solve.r.data()),
      KOKKOS_LAMBDA(LocalIndex, Number given, Number returned, Number ri) {
        const double square = (ri / norm) * (ri / norm);
        return returned == given ? Sums<3>{{square, 0, 0}} : Sums<3>{{0, square, 1}};
      });
  const double in_identity = std::sqrt(sums.value[0]);
  const double elsewhere = std::sqrt(sums.value[1]);
  const bool has_other_rows = sums.value[2] > 0;
  return has_other_rows && in_identity > 0 && (in_identity > 10 * elsewhere || elsewhere > 10 * in_identity);
}

/// Sets `target` to `source`, or to zero if that is null, in the rows where A has returned what it was given.
template <class Number>
void set_identity_rows(const Vector<Number>& given, const Vector<Number>& returned, const Number* source,
                       Number* target) {
  stream(
      given.context(), verification_label, inputs(given.owned_size(), given.data(), returned.data()),
      KOKKOS_LAMBDA(LocalIndex i, Number before, Number after) {
        if (after == before) target[i] = source != nullptr ? source[i] : 0;
      });
}

/// The size of the rounding error in A v, whatever precision A works in. A factor just above 1 draws the errors anew,
/// and shows next to nothing of a part that is not linear. Overwrites the probe and the product.
template <class Number>
double rounding_error(const VerifiedSolve<Number>& solve, const Vector<Number>& v) {
  constexpr double factor = 1 + 0x1.6a09p-16;
  solve.probe.equ(factor, v);
  solve.A.apply(solve.probe, solve.product);
  solve.A.apply(v, solve.probe);
  solve.product.add(-factor, solve.probe);
  return solve.product.l2_norm();
}

/// Throws unless A n vanishes for each null vector n. An interpolated mode vanishes only nearly, so A n is measured
/// against A x: n . A n tells whether n is as stiff as the solution, and x . A n how much of the load it bears.
/// r holds A x.
template <class Number>
void require_null_vectors(const VerifiedSolve<Number>& solve) {
  constexpr double most_stiffness = 1e-8;
  constexpr double most_load = 1e-3;
  const double x_norm = solve.x.l2_norm();
  const double stiffness_of_x = x_norm > 0 ? std::abs(solve.x.dot(solve.r)) / x_norm / x_norm : 0;
  const double load = solve.r.l2_norm();
  int number = 0;
  for (const Vector<Number>& n : solve.null_space.basis()) {
    fill_without_pattern(solve.probe);
    solve.probe.scale(n);
    solve.A.apply(solve.probe, solve.product);
    const double from_size_of_A = std::numeric_limits<Number>::epsilon() * solve.product.l2_norm();
    const double rounding = rounding_margin * (from_size_of_A + rounding_error(solve, n));
    solve.A.apply(n, solve.product);
    // A constant may be declared whole, though some of its entries follow from others by affine constraints.
    set_identity_rows<Number>(n, solve.product, nullptr, solve.product.data());
    if (std::abs(n.dot(solve.product)) > rounding + most_stiffness * stiffness_of_x ||
        std::abs(solve.x.dot(solve.product)) > rounding * x_norm + most_load * load)
      throw Error(solve.function, "null_space[", number, "] is not in the null space of A, so x does not solve the ",
                  "problem: A maps its unit vector to one of length ", solve.product.l2_norm(),
                  ". A problem with a Dirichlet boundary, a Robin term or a mass term has no null space. ",
                  "Leave the option out.");
    ++number;
  }
}

}  // namespace

template <Real Number>
double VerifiedSolve<Number>::start() const {
  A.require_linear(function);
  const bool knows_rows = A.copy_constrained_rows(function, b, x);
  const double norm = first_residual(A, x, b, null_space, r);
  if (knows_rows || !verify || !std::isnormal(norm)) return norm;

  fill_without_pattern(probe);
  A.apply(probe, product);
  if (!identity_rows_distort(*this, norm)) return norm;
  set_identity_rows(probe, product, b.data(), x.data());
  return first_residual(A, x, b, null_space, r);
}

template <Real Number>
SolverReport VerifiedSolve<Number>::finish(SolverReport report, double first_norm, double tolerance) const {
  null_space.project_out(x);
  report.tolerance = tolerance;
  report.true_residual = report.residual;
  if (report.iterations == 0 && (null_space.empty() || !report.converged())) return report;
  report.true_residual = std::numeric_limits<double>::quiet_NaN();
  if (!verify) return report;

  A.apply(x, r);
  if (!null_space.empty()) {
    probe.equ(1, b);
    probe -= r;
    const double ignored = null_space.norm_of_part(probe);
    if (ignored > 10 * tolerance * first_norm) {
      if (report.converged()) require_null_vectors(*this);
      report.ignored_share = ignored / b.l2_norm();
    }
  }
  r.sadd(-1, 1, b);
  null_space.project_out(r);
  null_space.project_out(r);
  const double norm = r.l2_norm();
  report.true_residual = first_norm > 0 ? norm / first_norm : 0;
  if (!report.converged() || report.true_residual <= 10 * tolerance) return report;

  // An x that has grown without bound has a floor as high as b, and is no solution.
  const double b_norm = b.l2_norm();
  const double floor = rounding_margin * (rounding_error(*this, x) + std::numeric_limits<Number>::epsilon() * b_norm);
  report.at_rounding_floor = norm <= floor && norm <= b_norm / 2;
  // An operator with inner solves or difference quotients is only nearly linear. Half of the digits pass, with a note.
  if (!report.at_rounding_floor && !(report.true_residual <= std::sqrt(tolerance)))
    report.reason = std::isfinite(norm) ? StopReason::inaccurate : StopReason::not_finite;
  return report;
}

template struct VerifiedSolve<float>;
template struct VerifiedSolve<double>;

}  // namespace hexfree::detail
