#include <hexfree/linalg/detail/preconditioned_chebyshev.hpp>

#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include <hexfree/linalg/detail/lanczos.hpp>
#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* step_label = "hexfree::PreconditionedChebyshev::step";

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

template <class Number>
void multiply_entries(const Vector<Number>& a, const Vector<Number>& b, Number* product) {
  stream(
      a.context(), step_label, inputs(a.owned_size(), a.data(), b.data()),
      KOKKOS_LAMBDA(LocalIndex i, Number ai, Number bi) { product[i] = ai * bi; });
}

/// Replaces each variance by noise of about that variance.
template <class Number>
void to_noise(Vector<Number>& variances) {
  Number* out = variances.data();
  const GlobalIndex first = variances.owned_range().begin;
  stream(
      variances.context(), step_label, inputs(variances.owned_size(), out),
      KOKKOS_LAMBDA(LocalIndex i, double variance) {
        out[i] = static_cast<Number>(std::sqrt(variance) * noise_at(first + i));
      });
}

}  // namespace

template <Real Number>
Approximation<Number> diagonal_approximation(const Vector<Number>& diagonal) {
  const auto inverse = std::make_shared<const Vector<Number>>(invert_diagonal("Chebyshev", diagonal, true));
  Approximation<Number> M{
      [inverse](const Vector<Number>& x, Vector<Number>& y) { multiply_entries(*inverse, x, y.data()); }, diagonal,
      inverse->memory_consumption()};
  to_noise(M.noise);
  return M;
}

template <Real Number>
PreconditionedChebyshev<Number>::PreconditionedChebyshev(LinearMap<Number> A, Approximation<Number> M,
                                                         const ChebyshevOptions& options)
    : bytes(M.bytes + 2 * M.noise.memory_consumption()),
      A_(std::move(A)),
      solve_(std::move(M.solve)),
      residual_(M.noise),
      change_(M.noise) {
  ChebyshevOptions estimating = options;
  estimating.largest_eigenvalue.reset();
  check_chebyshev_options(residual_.context(), estimating);
  steps_ = chebyshev_steps(options, lanczos_margin * estimate_largest_eigenvalue(M.noise, options.lanczos_iterations));
}

// Lanczos in the inner product of M. It keeps u = M v beside each basis vector v, since it cannot multiply by M.
template <Real Number>
double PreconditionedChebyshev<Number>::estimate_largest_eigenvalue(Vector<Number>& u, int iterations) {
  const Region region("hexfree::PreconditionedChebyshev::eigenvalue_bound");
  Vector<Number>& v = change_;
  Vector<Number>& product = residual_;
  Vector<Number> earlier_u(u.context(), u.partitioner());
  std::vector<double> alphas;
  std::vector<double> betas;
  for (int k = 0; k < iterations; ++k) {
    solve_(u, v);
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
void PreconditionedChebyshev<Number>::run(const Vector<Number>& b, Vector<Number>& x, bool from_zero) const {
  const Region region("hexfree::PreconditionedChebyshev::smooth");
  for (std::size_t k = 0; k < steps_.size(); ++k) {
    const auto weight = static_cast<Number>(steps_[k].weight);
    if (from_zero && k == 0) {
      solve_(b, residual_);
      start_from_zero(weight, residual_, change_.data(), x.data());
      continue;
    }
    A_(x, residual_);
    residual_.sadd(-1, 1, b);
    solve_(residual_, residual_);
    take_step(static_cast<Number>(steps_[k].momentum), weight, residual_, change_.data(), x.data());
  }
}

template Approximation<float> diagonal_approximation(const Vector<float>&);
template Approximation<double> diagonal_approximation(const Vector<double>&);
template class PreconditionedChebyshev<float>;
template class PreconditionedChebyshev<double>;

}  // namespace hexfree::detail
