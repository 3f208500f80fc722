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

/// A number between 1 and 2 of either sign.
template <class Number>
KOKKOS_FUNCTION Number without_pattern(GlobalIndex row) {
  const std::uint64_t bits = mix_bits(row + 1);
  return static_cast<Number>(((bits & 1) != 0 ? 1 : -1) * (1 + static_cast<double>(bits >> 12) * 0x1p-52));
}

/// A constrained row holds only its diagonal entry: 1, or another number in a sum of operators. It shows itself by
/// multiplying both the residual and a vector without pattern by that number. Sets the product to the number in such
/// rows, and to zero in the others. Returns whether the residuals of the two kinds of row differ so much in size that
/// a norm of both would miss one.
template <class Number>
bool constrained_rows_distort(const VerifiedSolve<Number>& solve, double norm) {
  fill_without_pattern(solve.probe);
  solve.A.apply(solve.probe, solve.product);
  solve.A.apply(solve.r, solve.probe);
  constexpr double tolerance = 4 * std::numeric_limits<Number>::epsilon();
  const GlobalIndex first = solve.x.owned_range().begin;
  Number* diagonal = solve.product.data();
  const Sums<3> sums = stream_sum<3>(
      solve.x.context(), verification_label, inputs(solve.x.owned_size(), solve.r.data(), solve.probe.data()),
      KOKKOS_LAMBDA(LocalIndex i, Number ri, Number returned) {
        const double entry = static_cast<double>(diagonal[i]) / without_pattern<Number>(first + i);
        const bool is_alone = ::fabs(returned - entry * ri) < tolerance * ::fabs(entry * ri);
        diagonal[i] = is_alone ? static_cast<Number>(entry) : 0;
        const double square = (ri / norm) * (ri / norm);
        return is_alone ? Sums<3>{{square, 0, 0}} : Sums<3>{{0, square, ri != 0 || returned != 0 ? 1.0 : 0.0}};
      });
  const double constrained = std::sqrt(sums.value[0]);
  const double elsewhere = std::sqrt(sums.value[1]);
  const bool has_other_rows = sums.value[2] > 0;
  return has_other_rows && constrained > 0 && (constrained > 10 * elsewhere || elsewhere > 10 * constrained);
}

/// Solves the rows that constrained_rows_distort has found. Where one was found by chance, x changes only by as much
/// as its residual, so that a good start stays good.
template <class Number>
void solve_constrained_rows(const VerifiedSolve<Number>& solve) {
  Number* x = solve.x.data();
  stream(
      solve.x.context(), verification_label,
      inputs(solve.x.owned_size(), solve.product.data(), solve.b.data(), solve.r.data()),
      KOKKOS_LAMBDA(LocalIndex i, Number diagonal, Number bi, Number ri) {
        if (diagonal != 0) x[i] = diagonal == 1 ? bi : x[i] + ri / diagonal;
      });
}

/// Zeroes `target` in the rows where A has returned what it was given. Those of the identity are among them.
/// A row in which `excluded` is not zero is left alone.
template <class Number>
void zero_identity_rows(const Vector<Number>& given, const Vector<Number>& returned, Number* target,
                        const Number* excluded = nullptr) {
  stream(
      given.context(), verification_label, inputs(given.owned_size(), given.data(), returned.data()),
      KOKKOS_LAMBDA(LocalIndex i, Number before, Number after) {
        if (after == before && (excluded == nullptr || excluded[i] == 0)) target[i] = 0;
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
  zero_identity_rows(v, solve.probe, solve.product.data());
  return solve.product.l2_norm();
}

/// Whether rounding explains a true residual r of this norm. Rows of the identity have another unit, and are left out.
template <class Number>
bool is_at_rounding_floor(const VerifiedSolve<Number>& solve, double norm) {
  const double from_A = rounding_error(solve, solve.x);
  Vector<Number>& load = solve.probe;
  load.equ(1, solve.b);
  zero_identity_rows(solve.x, solve.b, load.data());
  const double load_norm = load.l2_norm();
  if (!(norm <= rounding_margin * (from_A + std::numeric_limits<Number>::epsilon() * load_norm))) return false;
  // An x that has grown without bound has a floor as high as b, and is no solution. So has the right x of a slender
  // beam in float. But there the residual is noise, and does little work on x beside that of the load.
  return norm <= load_norm / 2 || std::abs(solve.x.dot(solve.r)) <= std::abs(solve.x.dot(load)) / 10;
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
    const double from_sums = rounding_error(solve, n);
    fill_without_pattern(solve.probe);
    solve.probe.scale(n);
    solve.A.apply(solve.probe, solve.product);
    const double rounding = from_sums + std::numeric_limits<Number>::epsilon() * solve.product.l2_norm();
    // A constant may be declared whole, though some of its entries follow from others by affine constraints. Their
    // rows are those that return the probe as well as n: a mass term of 1 returns a constant too.
    zero_identity_rows(solve.probe, solve.product, solve.probe.data());
    solve.A.apply(n, solve.product);
    zero_identity_rows(n, solve.product, solve.product.data(), solve.probe.data());
    if (std::abs(n.dot(solve.product)) > 4 * rounding + most_stiffness * stiffness_of_x ||
        std::abs(solve.x.dot(solve.product)) > rounding_margin * rounding * x_norm + most_load * load)
      throw Error(solve.function, "null_space[", number, "] is not in the null space of A, so x does not solve the ",
                  "problem: A maps its unit vector to one of length ", solve.product.l2_norm(),
                  ". A problem with a Dirichlet boundary, a Robin term or a mass term has no null space. ",
                  "Leave the option out.");
    ++number;
  }
}

}  // namespace

template <Real Number>
void fill_without_pattern(Vector<Number>& v, GlobalIndex offset) {
  Number* out = v.data();
  const GlobalIndex first = offset + v.owned_range().begin;
  stream(
      v.context(), verification_label, inputs(v.owned_size()),
      KOKKOS_LAMBDA(LocalIndex i) { out[i] = without_pattern<Number>(first + i); });
}

template <Real Number>
double VerifiedSolve<Number>::start() const {
  A.require_linear(function);
  const bool knows_rows = A.copy_constrained_rows(function, b, x);
  const double norm = first_residual(A, x, b, null_space, r);
  if (knows_rows || !verify || !std::isnormal(norm)) return norm;

  if (!constrained_rows_distort(*this, norm)) return norm;
  solve_constrained_rows(*this);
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

  report.at_rounding_floor = is_at_rounding_floor(*this, norm);
  // An operator with inner solves or difference quotients is only nearly linear. Half of the digits pass, with a note.
  if (!report.at_rounding_floor && !(report.true_residual <= std::sqrt(tolerance)))
    report.reason = std::isfinite(norm) ? StopReason::inaccurate : StopReason::not_finite;
  return report;
}

template <Real Number>
SolverReport VerifiedSolve<Number>::with_symmetry_checked(SolverReport report) const {
  const bool stopped = report.reason == StopReason::indefinite || report.reason == StopReason::breakdown;
  // With no tolerance, a fixed number of iterations was asked for.
  const bool ran_out = report.reason == StopReason::max_iterations && report.iterations > 0 && report.tolerance > 0;
  if (!verify || !(stopped || ran_out) || !is_nonsymmetric(A, r, probe, product)) return report;
  report.operator_is_nonsymmetric = true;
  report.preconditioner_is_indefinite = false;
  if (stopped) report.reason = StopReason::nonsymmetric;
  return report;
}

template <Real Number>
bool is_nonsymmetric(OperatorRef<Number> A, Vector<Number>& u, Vector<Number>& v, Vector<Number>& product) {
  // Rows of the identity have another unit. They are left out, and so are their columns, which a user's operator may
  // keep: CG never moves those entries.
  fill_without_pattern(u);
  fill_without_pattern(v, v.size());
  A.apply(u, product);
  zero_identity_rows(u, product, v.data());
  zero_identity_rows(u, product, u.data());
  A.apply(u, product);
  const double one_way = v.dot(product);
  A.apply(v, product);
  const double other_way = u.dot(product);
  // The entries of u are of size 1 and have random signs, so either product is about as large as the norm of A v.
  return std::abs(one_way - other_way) > 1e-5 * product.l2_norm();
}

template void fill_without_pattern(Vector<float>&, GlobalIndex);
template void fill_without_pattern(Vector<double>&, GlobalIndex);
template bool is_nonsymmetric(OperatorRef<float>, Vector<float>&, Vector<float>&, Vector<float>&);
template bool is_nonsymmetric(OperatorRef<double>, Vector<double>&, Vector<double>&, Vector<double>&);
template struct VerifiedSolve<float>;
template struct VerifiedSolve<double>;

}  // namespace hexfree::detail
