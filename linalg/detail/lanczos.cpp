#include <hexfree/linalg/detail/lanczos.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree::detail {
namespace {

/// The passes over the vectors. Each returns a sum over all entries.
template <class Number>
struct LanczosKernels {
  const Context& context;
  const LanczosProblem<Number>& problem;

  template <class Inputs, class Body>
  double sum(const char* label, const Inputs& arrays, const Body& body) const {
    const double own = stream_reduce<Sums<1>>(context, label, arrays, body).value[0];
    return problem.on_all_ranks ? context.communicator().sum(own) : own;
  }

  /// Fills v with noise that weighs all eigenvectors alike, and returns v . D v.
  double start(Number* v) const {
    const GlobalIndex first = problem.first;
    return sum(
        "hexfree::lanczos::start", inputs(problem.size, problem.inverse_diagonal),
        KOKKOS_LAMBDA(LocalIndex i, double di) {
          const double noise = di > 0 ? noise_at(first + i) : 0;
          v[i] = static_cast<Number>(noise * std::sqrt(di));
          return Sums<1>{{noise * noise}};
        });
  }

  /// v . product
  double energy(const Number* v) const {
    return sum(
        "hexfree::lanczos::energy", inputs(problem.size, v, problem.product).backward(),
        KOKKOS_LAMBDA(LocalIndex, double vi, double ti) { return Sums<1>{{vi * ti}}; });
  }

  /// Sets w = of_product product / D - of_v v - of_previous previous, and returns w . D w. `previous` may be w.
  double advance(double of_product, double of_v, const Number* v, double of_previous, const Number* previous,
                 Number* w) const {
    return sum(
        "hexfree::lanczos::advance", inputs(problem.size, problem.inverse_diagonal, problem.product, v, previous),
        KOKKOS_LAMBDA(LocalIndex i, double di, double ti, double vi, double pi) {
          const double next = of_product * di * ti - of_v * vi - of_previous * pi;
          w[i] = static_cast<Number>(next);
          return Sums<1>{{di > 0 ? next * next / di : 0}};
        });
  }
};

}  // namespace

double largest_tridiagonal_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& beside) {
  // A shift lies above the spectrum exactly if shift - T has positive pivots.
  const auto is_above = [&](double shift) {
    double pivot = 1;
    for (std::size_t k = 0; k < diagonal.size() && pivot > 0; ++k)
      pivot = shift - diagonal[k] - (k > 0 ? beside[k - 1] * beside[k - 1] / pivot : 0);
    return pivot > 0;
  };
  double low = *std::max_element(diagonal.begin(), diagonal.end());
  double high = low + (beside.empty() ? 0 : 2 * *std::max_element(beside.begin(), beside.end()));
  for (int step = 0; step < std::numeric_limits<double>::digits; ++step) {
    const double middle = (low + high) / 2;
    (is_above(middle) ? high : low) = middle;
  }
  return high;
}

template <Real Number>
double largest_ritz_value(const Context& context, const LanczosProblem<Number>& problem, int iterations) {
  constexpr double not_finite = std::numeric_limits<double>::quiet_NaN();
  const LanczosKernels<Number> kernels{context, problem};
  std::vector<double> alphas;
  std::vector<double> betas;
  // The basis vectors are stored with these norms. Dividing the coefficients instead saves a pass in each iteration.
  double norm = std::sqrt(kernels.start(problem.basis[0]));
  double previous_norm = 0;
  for (int k = 0;; ++k) {
    const Number* v = problem.basis[k % 2];
    Number* w = problem.basis[1 - k % 2];
    problem.apply(k % 2);
    const double alpha = kernels.energy(v) / (norm * norm);
    if (!std::isfinite(alpha)) return not_finite;
    alphas.push_back(alpha);
    if (k + 1 == iterations) break;
    // At first w is unset, and might hold NaN, so v stands in for it.
    const double beta = std::sqrt(k == 0 ? kernels.advance(1 / norm, alpha / norm, v, 0, v, w)
                                         : kernels.advance(1 / norm, alpha / norm, v, norm / previous_norm, w, w));
    if (!std::isfinite(beta)) return not_finite;
    const bool space_is_exhausted = beta <= 100 * std::numeric_limits<Number>::epsilon() * std::abs(alphas[0]);
    if (space_is_exhausted) break;
    betas.push_back(beta);
    previous_norm = norm;
    norm = beta;
  }
  return largest_tridiagonal_eigenvalue(alphas, betas);
}

template double largest_ritz_value(const Context&, const LanczosProblem<float>&, int);
template double largest_ritz_value(const Context&, const LanczosProblem<double>&, int);

}  // namespace hexfree::detail
