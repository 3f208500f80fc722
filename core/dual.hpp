#pragma once

// The C header declares exp, abs and the others for float and double outside namespace std. So one unqualified call
// serves ordinary and dual numbers, on the host and on a device.
#include <math.h>

#include <type_traits>

#include <hexfree/core/detail/scalars.hpp>

namespace hexfree {

/// @addtogroup tensors
/// @{

/// A dual number: a value and its derivative in one direction. Arithmetic and the mathematical functions carry the
/// derivative along by the chain rule. T is float or double, or a Dual for second derivatives.
///
/// The functions are abs, fabs, min, max, fmin, fmax, sqrt, cbrt, pow, hypot, exp, expm1, log, log1p, log10, erf, sin,
/// cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, asinh, acosh, atanh, isnan and isfinite.
///
/// Call the functions without a namespace, as in `exp(x)`. An ordinary number that is combined with a Dual takes the
/// Dual's precision, so a constant in double does not slow a kernel in float. Comparisons look at the values alone.
template <class T>
struct Dual {
  using Number = detail::PrecisionOf<T>;  ///< The precision: float or double.

  T value;  ///< The value.
  T slope;  ///< The derivative.

  /// Leaves both members uninitialized, like an ordinary number. `Dual<double>{}` is zero.
  Dual() = default;
  /// Converts an ordinary number to a constant, whose derivative is zero.
  template <detail::Plain A>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Dual(A constant) : value(static_cast<Number>(constant)), slope(0) {}
  /// The dual number with the value `at` and this derivative.
  KOKKOS_FORCEINLINE_FUNCTION constexpr Dual(const T& at, const T& derivative) : value(at), slope(derivative) {}

  /// A conversion to an ordinary number does not compile, since it would lose the derivative. Use value_of() to drop
  /// the derivative on purpose.
  KOKKOS_FUNCTION operator double() const { return detail::LosesDerivative<std::is_void_v<T>>::value; }

  /// @cond
#define HEXFREE_FRIEND KOKKOS_FORCEINLINE_FUNCTION friend
#define HEXFREE_PLAIN_FRIEND \
  template <detail::Plain A> \
  HEXFREE_FRIEND

  HEXFREE_FRIEND Dual operator+(const Dual& a) { return a; }
  HEXFREE_FRIEND Dual operator-(const Dual& a) { return {-a.value, -a.slope}; }

  HEXFREE_FRIEND Dual operator+(const Dual& a, const Dual& b) { return {a.value + b.value, a.slope + b.slope}; }
  HEXFREE_PLAIN_FRIEND Dual operator+(const Dual& a, A b) { return {a.value + Number(b), a.slope}; }
  HEXFREE_PLAIN_FRIEND Dual operator+(A a, const Dual& b) { return b + a; }

  HEXFREE_FRIEND Dual operator-(const Dual& a, const Dual& b) { return {a.value - b.value, a.slope - b.slope}; }
  HEXFREE_PLAIN_FRIEND Dual operator-(const Dual& a, A b) { return {a.value - Number(b), a.slope}; }
  HEXFREE_PLAIN_FRIEND Dual operator-(A a, const Dual& b) { return {Number(a) - b.value, -b.slope}; }

  HEXFREE_FRIEND Dual operator*(const Dual& a, const Dual& b) {
    return {a.value * b.value, a.slope * b.value + a.value * b.slope};
  }
  HEXFREE_PLAIN_FRIEND Dual operator*(const Dual& a, A b) { return {a.value * Number(b), a.slope * Number(b)}; }
  HEXFREE_PLAIN_FRIEND Dual operator*(A a, const Dual& b) { return b * a; }

  HEXFREE_FRIEND Dual operator/(const Dual& a, const Dual& b) {
    const T reciprocal = 1 / b.value;
    const T quotient = a.value * reciprocal;
    return {quotient, (a.slope - quotient * b.slope) * reciprocal};
  }
  HEXFREE_PLAIN_FRIEND Dual operator/(const Dual& a, A b) { return a * (1 / Number(b)); }
  HEXFREE_PLAIN_FRIEND Dual operator/(A a, const Dual& b) {
    const T reciprocal = 1 / b.value;
    const T quotient = Number(a) * reciprocal;
    return {quotient, -quotient * reciprocal * b.slope};
  }

  // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and names.
#define HEXFREE_ASSIGNMENT(op)                                                       \
  HEXFREE_FRIEND Dual& operator op##=(Dual& a, const Dual& b) { return a = a op b; } \
  HEXFREE_PLAIN_FRIEND Dual& operator op##=(Dual& a, A b) { return a = a op b; }
#define HEXFREE_COMPARISON(op)                                                                 \
  HEXFREE_FRIEND bool operator op(const Dual& a, const Dual& b) { return a.value op b.value; } \
  HEXFREE_PLAIN_FRIEND bool operator op(const Dual& a, A b) { return a.value op Number(b); }   \
  HEXFREE_PLAIN_FRIEND bool operator op(A a, const Dual& b) { return Number(a) op b.value; }
#define HEXFREE_BINARY(name, result)                                              \
  HEXFREE_FRIEND Dual name(const Dual& a, const Dual& b) { return result; }       \
  HEXFREE_PLAIN_FRIEND Dual name(const Dual& a, A b) { return name(a, Dual(b)); } \
  HEXFREE_PLAIN_FRIEND Dual name(A a, const Dual& b) { return name(Dual(a), b); }
  // NOLINTEND(bugprone-macro-parentheses)

  HEXFREE_ASSIGNMENT(+)
  HEXFREE_ASSIGNMENT(-)
  HEXFREE_ASSIGNMENT(*)
  HEXFREE_ASSIGNMENT(/)
  HEXFREE_COMPARISON(==)
  HEXFREE_COMPARISON(!=)
  HEXFREE_COMPARISON(<)
  HEXFREE_COMPARISON(<=)
  HEXFREE_COMPARISON(>)
  HEXFREE_COMPARISON(>=)

  // Of two equal values, these take the first. A NaN in either stays, so that Newton's method sees it.
  HEXFREE_BINARY(min, b < a || isnan(b) ? b : a)
  HEXFREE_BINARY(max, b > a || isnan(b) ? b : a)
  HEXFREE_BINARY(fmin, min(a, b))
  HEXFREE_BINARY(fmax, max(a, b))
  HEXFREE_BINARY(hypot, sqrt(a* a + b * b))
  HEXFREE_BINARY(atan2, Dual(atan2(a.value, b.value),
                             (b.value * a.slope - a.value * b.slope) / (a.value * a.value + b.value * b.value)))

  HEXFREE_FRIEND bool isnan(const Dual& a) { return isnan(a.value); }
  HEXFREE_FRIEND bool isfinite(const Dual& a) { return isfinite(a.value); }
  HEXFREE_FRIEND Dual abs(const Dual& a) { return a < 0 ? -a : a; }
  HEXFREE_FRIEND Dual fabs(const Dual& a) { return abs(a); }

  HEXFREE_FRIEND Dual exp(const Dual& a) {
    const T result = exp(a.value);
    return {result, result * a.slope};
  }
  HEXFREE_FRIEND Dual expm1(const Dual& a) { return {expm1(a.value), exp(a.value) * a.slope}; }
  HEXFREE_FRIEND Dual log(const Dual& a) { return {log(a.value), a.slope / a.value}; }
  HEXFREE_FRIEND Dual log1p(const Dual& a) { return {log1p(a.value), a.slope / (1 + a.value)}; }
  HEXFREE_FRIEND Dual log10(const Dual& a) { return log(a) * M_LOG10E; }

  HEXFREE_FRIEND Dual sqrt(const Dual& a) {
    const T root = sqrt(a.value);
    return {root, detail::chain(Number(0.5) / root, a.slope)};
  }
  HEXFREE_FRIEND Dual cbrt(const Dual& a) {
    const T root = cbrt(a.value);
    return {root, detail::chain(1 / (3 * root * root), a.slope)};
  }

  HEXFREE_PLAIN_FRIEND Dual pow(const Dual& a, A exponent) {
    if constexpr (std::is_integral_v<A>) {
      return whole_power(a, static_cast<int>(exponent));
    } else {
      const auto e = Number(exponent);
      const T result = pow(a.value, e);
      return {result, detail::chain(a == 0 ? T(pow(a.value, e - 1)) : result / a.value, e * a.slope)};
    }
  }
  HEXFREE_PLAIN_FRIEND Dual pow(A base, const Dual& b) {
    const T result = pow(Number(base), b.value);
    return {result, detail::chain(T(log(Number(base))), result * b.slope)};
  }
  HEXFREE_FRIEND Dual pow(const Dual& a, const Dual& b) {
    const T result = pow(a.value, b.value);
    return {result, detail::chain(T(pow(a.value, b.value - 1)), b.value * a.slope) +
                        detail::chain(T(log(a.value)), result * b.slope)};
  }

  HEXFREE_FRIEND Dual sin(const Dual& a) { return {sin(a.value), cos(a.value) * a.slope}; }
  HEXFREE_FRIEND Dual cos(const Dual& a) { return {cos(a.value), -sin(a.value) * a.slope}; }
  HEXFREE_FRIEND Dual tan(const Dual& a) {
    const T result = tan(a.value);
    return {result, (1 + result * result) * a.slope};
  }
  HEXFREE_FRIEND Dual asin(const Dual& a) { return {asin(a.value), a.slope / sqrt(1 - a.value * a.value)}; }
  HEXFREE_FRIEND Dual acos(const Dual& a) { return {acos(a.value), -a.slope / sqrt(1 - a.value * a.value)}; }
  HEXFREE_FRIEND Dual atan(const Dual& a) { return {atan(a.value), a.slope / (1 + a.value * a.value)}; }
  HEXFREE_FRIEND Dual sinh(const Dual& a) { return {sinh(a.value), cosh(a.value) * a.slope}; }
  HEXFREE_FRIEND Dual cosh(const Dual& a) { return {cosh(a.value), sinh(a.value) * a.slope}; }
  HEXFREE_FRIEND Dual tanh(const Dual& a) {
    const T result = tanh(a.value);
    return {result, (1 - result * result) * a.slope};
  }
  HEXFREE_FRIEND Dual asinh(const Dual& a) { return {asinh(a.value), a.slope / sqrt(a.value * a.value + 1)}; }
  HEXFREE_FRIEND Dual acosh(const Dual& a) { return {acosh(a.value), a.slope / sqrt(a.value * a.value - 1)}; }
  HEXFREE_FRIEND Dual atanh(const Dual& a) { return {atanh(a.value), a.slope / (1 - a.value * a.value)}; }
  HEXFREE_FRIEND Dual erf(const Dual& a) {
    return {erf(a.value), Number(M_2_SQRTPI) * exp(-a.value * a.value) * a.slope};
  }

#undef HEXFREE_BINARY
#undef HEXFREE_COMPARISON
#undef HEXFREE_ASSIGNMENT
#undef HEXFREE_PLAIN_FRIEND
#undef HEXFREE_FRIEND
  /// @endcond

 private:
  /// By repeated squaring. For a constant exponent, the compiler leaves only the products.
  KOKKOS_FORCEINLINE_FUNCTION static Dual whole_power(Dual base, int exponent) {
    Dual result = 1;
    for (int rest = exponent < 0 ? -exponent : exponent; rest > 0; rest /= 2, base *= base)
      if (rest % 2 == 1) result *= base;
    return exponent < 0 ? 1 / result : result;
  }
};

/// 1 / cbrt(x), for an ordinary or a dual number. On a GPU it needs no division, and so is much faster than pow.
template <detail::AnyScalar T>
KOKKOS_FORCEINLINE_FUNCTION T reciprocal_cbrt(const T& x) {
  if constexpr (detail::DualNumber<T>) {
    const auto root = reciprocal_cbrt(x.value);
    const auto square = root * root;
    return {root, square * square * (x.slope * typename T::Number(-1.0 / 3))};
  } else {
#ifdef __CUDA_ARCH__
    return rcbrt(x);
#else
    return 1 / cbrt(x);
#endif
  }
}

/// @}

}  // namespace hexfree
