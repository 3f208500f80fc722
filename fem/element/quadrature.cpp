#include <hexfree/fem/element/quadrature.hpp>

#include <cmath>
#include <numbers>

#include <hexfree/core/error.hpp>

namespace hexfree {
namespace {

// The extra bits leave points and weights correct to the last place of a double.
using Wide = long double;

struct Legendre {
  Wide value;
  Wide slope;
};

Legendre legendre(int n, Wide x) {
  Legendre current{1, 0};
  Wide previous = 0;
  for (int k = 0; k < n; ++k) {
    const Legendre next{((2 * k + 1) * x * current.value - k * previous) / (k + 1),
                        (k + 1) * current.value + x * current.slope};
    previous = current.value;
    current = next;
  }
  return current;
}

/// Point i on [-1, 1], by Newton's method: a root of P_n (Gauss), or of (1 - x^2) P'_{n-1} (Gauss-Lobatto).
Wide root(const Quadrature& rule, int i) {
  const int n = rule.size;
  const bool is_gauss = rule.family == QuadratureFamily::gauss;
  Wide x = -std::cos(std::numbers::pi_v<Wide> * (is_gauss ? (i + 0.75L) / (n + 0.5L) : Wide(i) / (n - 1)));
  for (int step = 0; step < 10; ++step) {
    const Legendre p = legendre(is_gauss ? n : n - 1, x);
    x += is_gauss ? -p.value / p.slope : (1 - x * x) * p.slope / (n * (n - 1) * p.value);
  }
  return x;
}

void check(const Quadrature& rule) {
  const int least = rule.family == QuadratureFamily::gauss ? 1 : 2;
  if (rule.size < least)
    throw Error("Quadrature", "there is no rule of ", rule.name(), ". The least size is ", least, ".");
}

}  // namespace

std::vector<double> Quadrature::points() const {
  check(*this);
  std::vector<double> result(size);
  for (int i = 0; i < size; ++i) result[i] = static_cast<double>((1 + root(*this, i)) / 2);
  return result;
}

std::vector<double> Quadrature::weights() const {
  check(*this);
  const bool is_gauss = family == QuadratureFamily::gauss;
  std::vector<double> result(size);
  for (int i = 0; i < size; ++i) {
    const Wide x = root(*this, i);
    const Legendre p = legendre(is_gauss ? size : size - 1, x);
    result[i] =
        static_cast<double>(1 / (is_gauss ? (1 - x * x) * p.slope * p.slope : size * (size - 1) * p.value * p.value));
  }
  return result;
}

std::string Quadrature::name() const {
  return detail::join(size, family == QuadratureFamily::gauss ? " Gauss points" : " Gauss-Lobatto points");
}

}  // namespace hexfree
