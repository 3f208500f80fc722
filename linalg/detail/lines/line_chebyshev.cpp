#include <hexfree/linalg/detail/lines/line_chebyshev.hpp>

#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include <hexfree/linalg/detail/lanczos.hpp>
#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* step_label = "hexfree::lines::step";

/// change = x = weight z
template <class Number>
void start_from_zero(Number weight, const Vector<Number>& z, Number* change, Number* x) {
  stream(
      z.context(), step_label, inputs(z.owned_size(), z.data()),
      KOKKOS_LAMBDA(LocalIndex i, Number zi) { x[i] = change[i] = weight * zi; });
}

/// change = momentum change + weight z, and x += change. The first step has no momentum, and must not read `change`.
template <class Number>
void take_step(Number momentum, Number weight, const Vector<Number>& z, Number* change, Number* x) {
  stream(
      z.context(), step_label, inputs(z.owned_size(), z.data(), change, x),
      KOKKOS_LAMBDA(LocalIndex i, Number zi, Number before, Number xi) {
        const Number next = (momentum != 0 ? momentum * before : Number(0)) + weight * zi;
        change[i] = next;
        x[i] = xi + next;
      });
}

}  // namespace

template <Real Number>
LineChebyshev<Number>::LineChebyshev(const Context& context, Apply A, const LineMatrix& lines,
                                     const ChebyshevOptions& options)
    : A_(std::move(A)),
      solver_(context, lines),
      residual_(context, lines.partitioner),
      change_(context, lines.partitioner) {
  ChebyshevOptions estimating = options;
  estimating.largest_eigenvalue.reset();
  check_chebyshev_options(context, estimating);
  steps_ = chebyshev_steps(options, lanczos_margin * estimate_largest_eigenvalue(lines, options.lanczos_iterations));
}

// Lanczos in the inner product of M. It keeps u = M v beside each basis vector v, since it cannot multiply by M.
template <Real Number>
double LineChebyshev<Number>::estimate_largest_eigenvalue(const LineMatrix& lines, int iterations) {
  const Region region("hexfree::lines::eigenvalue_bound");
  Vector<Number>& v = change_;
  Vector<Number>& product = residual_;
  Vector<Number> u = v;
  Vector<Number> earlier_u = v;
  fill_with_noise(lines, u);
  std::vector<double> alphas;
  std::vector<double> betas;
  for (int k = 0; k < iterations; ++k) {
    solver_.apply(u, v);
    const double norm = std::sqrt(u.dot(v));
    if (!std::isnormal(norm) || (k > 0 && norm <= 100 * std::numeric_limits<Number>::epsilon() * alphas[0])) break;
    u /= norm;
    v /= norm;
    A_(v, product);
    const double alpha = v.dot(product);
    if (!std::isfinite(alpha)) throw Error("make_multigrid", "the operator gives values that are not finite.");
    alphas.push_back(alpha);
    if (k > 0) betas.push_back(norm);
    product.add(-alpha, u, -norm, earlier_u);
    earlier_u.swap(u);
    u.swap(product);
  }
  const double largest = alphas.empty() ? 0 : largest_tridiagonal_eigenvalue(alphas, betas);
  if (!(largest > 0)) throw Error("make_multigrid", "the operator is not positive definite.");
  return largest;
}

template <Real Number>
void LineChebyshev<Number>::run(const Vector<Number>& b, Vector<Number>& x, bool from_zero) const {
  const Region region("hexfree::lines::smooth");
  for (std::size_t k = 0; k < steps_.size(); ++k) {
    const auto weight = static_cast<Number>(steps_[k].weight);
    if (from_zero && k == 0) {
      solver_.apply(b, residual_);
      start_from_zero(weight, residual_, change_.data(), x.data());
      continue;
    }
    A_(x, residual_);
    residual_.sadd(-1, 1, b);
    solver_.apply(residual_, residual_);
    take_step(static_cast<Number>(steps_[k].momentum), weight, residual_, change_.data(), x.data());
  }
}

template class LineChebyshev<float>;
template class LineChebyshev<double>;

}  // namespace hexfree::detail
