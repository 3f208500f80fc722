#include <hexfree/core/dual.hpp>

#include <cmath>
#include <random>
#include <type_traits>
#include <vector>

#include <hexfree/core/detail/parallel.hpp>

#include "support/testing.hpp"

namespace hexfree::test {
namespace {

constexpr int function_count = 46;

/// Each operation and function once, for x in (0.2, 0.8) and y in (1.2, 1.8). It serves plain numbers too.
template <class T>
KOKKOS_FUNCTION T function_number(int which, const T& x, const T& y) {
  T z = x;
  switch (which) {
    case 0:
      return x + y + 2 + (3.5 + x);
    case 1:
      return x - y - 2 - (3.5 - x);
    case 2:
      return x * y * 2 * (3.5 * x);
    case 3:
      return x / y / 2 / (3.5 / x);
    case 4:
      return -x * +y;
    case 5:
      return ((z += y) *= x) -= 2;
    case 6:
      return ((z -= y) /= y) *= 3.5;
    case 7:
      return ((z += 1) /= 3) * y;
    case 8:
      return exp(x * y);
    case 9:
      return expm1(x * y);
    case 10:
      return log(x * y);
    case 11:
      return log1p(x * y);
    case 12:
      return log10(x * y);
    case 13:
      return sqrt(x * y);
    case 14:
      return cbrt(x - y);
    case 15:
      return reciprocal_cbrt(T(x * y));
    case 16:
      return pow(x * y, 4);
    case 17:
      return pow(x - y, -3);
    case 18:
      return pow(x * y, -2.0 / 3);
    case 19:
      return pow(2.5, x * y);
    case 20:
      return pow(x, y);
    case 21:
      return sin(x * y);
    case 22:
      return cos(x * y);
    case 23:
      return tan(x / y);
    case 24:
      return asin(x / y);
    case 25:
      return acos(x / y);
    case 26:
      return atan(x * y);
    case 27:
      return atan2(x, -y);
    case 28:
      return atan2(x * y, 2.0) + atan2(2.0, y);
    case 29:
      return sinh(x * y);
    case 30:
      return cosh(x * y);
    case 31:
      return tanh(x * y);
    case 32:
      return erf(x * y);
    case 33:
      return hypot(x, y) * hypot(x, 2.0);
    case 34:
      return abs(x - y) * abs(x);
    case 35:
      return fabs(x - y) * y;
    case 36:
      return fmin(x, y) * fmin(y, 1.0) * fmin(1.0, x);
    case 37:
      return fmax(x, y) * fmax(x, 1.0) * fmax(1.0, y);
    case 38:
      return x < y && x <= 1 && 0 < x ? x * x : y;
    case 39:
      return x > y || x >= 1 || 1 >= y ? x : y * y;
    case 40:
      return x == y || x == 1 || 1 == y ? x : x * y;
    case 41:
      return x != y && x != 1 && isfinite(x) && !isnan(y) ? x / y : y;
    case 42:
      return asinh(x * y);
    case 43:
      return acosh(x + y);
    case 44:
      return atanh(x / y);
    default:
      return pow(x, 0) * y;
  }
}

struct Derivatives {
  double value, first, second, first_in_float;
};

/// Along (dx, dy), on the device.
std::vector<Derivatives> derivatives_at(double x, double y, double dx, double dy) {
  const auto evaluate = KOKKOS_LAMBDA(int which) {
    using Twice = Dual<Dual<double>>;
    const Twice exact = function_number(which, Twice({x, dx}, dx), Twice({y, dy}, dy));
    const Dual<float> rough = function_number(which, Dual<float>(x, dx), Dual<float>(y, dy));
    return Derivatives{exact.value.value, exact.slope.value, exact.slope.slope, rough.slope};
  };
  return detail::to_host(world(), detail::tabulate<Derivatives>(world(), "test", function_count, evaluate));
}

TEST(Dual, EachFunctionAgreesWithDifferenceQuotients) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> between(0.2, 0.8);
  for (int trial = 0; trial < 10; ++trial) {
    const double x = between(random);
    const double y = 1 + between(random);
    const double dx = between(random);
    const double dy = -between(random);

    const std::vector<Derivatives> results = derivatives_at(x, y, dx, dy);

    for (int which = 0; which < function_count; ++which) {
      const auto f = [&](double t) { return function_number(which, x + t * dx, y + t * dy); };
      const double first = (f(1e-6) - f(-1e-6)) / 2e-6;
      const double second = (f(1e-4) - 2 * f(0) + f(-1e-4)) / 1e-8;
      const double size = 1 + std::abs(f(0)) + std::abs(first);
      EXPECT_NEAR(results[which].value, f(0), 1e-14 * size) << which;
      EXPECT_NEAR(results[which].first, first, 1e-8 * size) << which;
      EXPECT_NEAR(results[which].second, second, 1e-5 * (size + std::abs(second))) << which;
      EXPECT_NEAR(results[which].first_in_float, first, 1e-5 * size) << which;
    }
  }
}

TEST(Dual, MinAndMaxPassOnTheChosenSlopeAndAnyNaN) {
  const Dual<double> low(1, 10);
  const Dual<double> high(2, 20);
  const Dual<double> invalid(std::nan(""), 0);

  EXPECT_EQ(min(high, low).slope, 10);
  EXPECT_EQ(max(low, high).slope, 20);
  EXPECT_EQ(max(low, 3).slope, 0);
  EXPECT_TRUE(isnan(max(invalid, 0)) && isnan(max(0, invalid)) && isnan(min(invalid, 0)) && isnan(min(0, invalid)));
}

TEST(Dual, RootsOfASquareHaveFiniteDerivativesAtZero) {
  const Dual<double> x(0, 1);
  const Dual<Dual<double>> twice(x, 1);

  EXPECT_EQ(sqrt(x * x).slope, 0);
  EXPECT_EQ(cbrt(x * x).slope, 0);
  EXPECT_EQ((pow(x * x, 0.25) * x).slope, 0);
  EXPECT_EQ(pow(x, 1.0).slope, 1);
  EXPECT_EQ(pow(twice * twice, 1.5).slope.slope, 0);
  EXPECT_EQ(pow(sqrt(twice * twice), 3).slope.slope, 0);
  EXPECT_EQ(sqrt(1 + twice * twice).slope.slope, 1);
}

static_assert(std::is_same_v<decltype(0.1 * pow(Dual<float>(), 0.5) + 2.0), Dual<float>>);

}  // namespace
}  // namespace hexfree::test
