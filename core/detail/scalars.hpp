#pragma once

// The kinds of number that a Tensor computes with, and what comes of mixing them.
#include <math.h>

#include <type_traits>

#include <hexfree/core/kokkos.hpp>

namespace hexfree {

template <class T>
struct Dual;

namespace detail {

template <class T>
concept Plain = std::is_arithmetic_v<T>;

template <class T>
struct ScalarFacts {
  static constexpr bool is_dual = false;
  using Precision = T;
};
template <class T>
struct ScalarFacts<Dual<T>> {
  static constexpr bool is_dual = true;
  using Precision = typename ScalarFacts<T>::Precision;
};

template <class T>
concept DualNumber = ScalarFacts<T>::is_dual;

template <class T>
concept AnyScalar = Plain<T> || DualNumber<T>;

/// The plain number within a Dual, or a plain number itself.
template <class T>
using PrecisionOf = typename ScalarFacts<T>::Precision;

/// The result of arithmetic on an A and a B. A Dual rules over plain numbers, and float over double: the float is the
/// kernel's, and the double a constant.
template <class A, class B>
using CommonScalar =
    std::conditional_t<DualNumber<A> || (std::is_same_v<A, float> && !DualNumber<B>) || std::is_integral_v<B>, A, B>;

/// A plain number in the precision of Scalar. A Dual stays as it is.
template <class Scalar, class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto in_precision_of(const T& number) {
  if constexpr (DualNumber<T>)
    return number;
  else
    return static_cast<PrecisionOf<Scalar>>(number);
}

/// All precisions share one instance, so that the compiler prints the message once.
template <bool allowed>
struct LosesDerivative {
  static_assert(
      allowed,
      "hexfree: the functor cannot be differentiated, since it turns the field into an ordinary number. Keep it "
      "in `auto` or `typename Point::Scalar`, make helper functions templates, and call exp, sqrt and the "
      "others without std:: or Kokkos::. Some functions have no form for dual numbers. Where the derivative "
      "is not wanted, call value_of.");
  static constexpr double value = 0;
};

/// derivative * slope, where a slope of zero gives zero even if the derivative is infinite. Then the norm of a zero
/// gradient, the usual start of a solve, does not make the tangent NaN.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T chain(const T& derivative, const T& slope) {
  if constexpr (DualNumber<T>) {
    if (slope.value == 0 && !isfinite(derivative.value)) return 0;
    return {derivative.value * slope.value,
            chain(derivative.value, slope.slope) + chain(derivative.slope, slope.value)};
  } else {
    return slope == 0 ? T(0) : derivative * slope;
  }
}

}  // namespace detail
}  // namespace hexfree
