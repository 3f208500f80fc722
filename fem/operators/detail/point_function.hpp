#pragma once

// How hexfree calls a user's function at a SamplePoint or a BoundarySample, and reads the numbers of its result.
// Each mistake in such a function gives one message, and the code here then goes on as if it had returned a double, so
// that no other error follows.
#include <type_traits>
#include <utility>

#include <hexfree/core/tensor.hpp>

namespace hexfree::detail {

/// Converts to a point of this kind with any number of components.
template <template <int, int> class Point, int dim>
struct WithAnyComponents {
  template <int components>
  operator const Point<dim, components>&() const;
};

template <class Function, class Point>
inline constexpr bool takes_other_components = false;
template <class Function, template <int, int> class Point, int dim, int components>
inline constexpr bool takes_other_components<Function, Point<dim, components>> =
    std::is_invocable_v<const Function&, WithAnyComponents<Point, dim>>;

/// A point converts to its coordinates by itself, but a function that is a template in the dimension cannot deduce
/// that conversion. Such a function gets the coordinates directly.
template <class Function, class Point>
using ArgumentOf =
    std::conditional_t<std::is_invocable_v<const Function&, const Point&>, const Point&, Tensor<double, Point::dim>>;

template <class Function, class Point>
inline constexpr bool can_be_called = std::is_invocable_v<const Function&, ArgumentOf<Function, Point>>;

template <class Function, class Point>
KOKKOS_FORCEINLINE_FUNCTION auto call_at(const Function& function, const Point& point) {
  if constexpr (!can_be_called<Function, Point>) {
    static_assert(!takes_other_components<Function, Point>,
                  "hexfree: the function's point has other components than the call. Pass the vector and name its "
                  "components, as in point_data<3>(matrix_free, u, f) for a SamplePoint<dim, 3>");
    static_assert(takes_other_components<Function, Point>,
                  "hexfree: the function must be const, and take a hexfree::Tensor<double, dim> or a SamplePoint<dim, "
                  "components> (on faces a BoundarySample) of the mesh's dimension and the call's components");
    return 0.0;
  } else if constexpr (std::is_void_v<std::invoke_result_t<const Function&, ArgumentOf<Function, Point>>>) {
    static_assert(!can_be_called<Function, Point>, "hexfree: the function must return its value");
    return 0.0;
  } else if constexpr (std::is_reference_v<ArgumentOf<Function, Point>>) {
    return function(point);
  } else {
    return function(point.coordinates());
  }
}

template <class Function, class Point>
using ResultOf = decltype(call_at(std::declval<const Function&>(), std::declval<const Point&>()));

/// How many numbers a function's result holds: one, or those of a Tensor.
template <class Result>
inline constexpr int numbers_in = 1;
template <class T, int n>
inline constexpr int numbers_in<Tensor<T, n>> = n* numbers_in<T>;

/// Number k of such a result, row by row.
template <class T>
KOKKOS_FUNCTION double number_at(const T& value, int /*k*/) {
  static_assert(std::is_convertible_v<const T&, double>, "hexfree: the function must return a number or a Tensor");
  if constexpr (std::is_convertible_v<const T&, double>)
    return value;
  else
    return 0;
}
template <class T, int n>
KOKKOS_FUNCTION double number_at(const Tensor<T, n>& tensor, int k) {
  return number_at(tensor[k / numbers_in<T>], k % numbers_in<T>);
}

}  // namespace hexfree::detail
