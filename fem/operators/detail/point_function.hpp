#pragma once

// How hexfree calls a user's function at a SamplePoint or a BoundarySample, and reads the numbers of its result.
// A wrong parameter or result gives one message. The code here then goes on with a stand-in for the result, so that
// no other error follows.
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

// A function that takes any type must be tried with its point alone, since other arguments would give misleading errors
// in its body. So the other trials are only for a call operator that is no template, or is a template of a Tensor.

/// Whether the function would take its point with another number of components, and what it would then return.
template <class Function, class Point>
struct OtherComponents {
  static constexpr bool wanted = false;
  using Result = double;
};
template <class Function, template <int, int> class Point, int dim, int components>
requires requires(const Function& function, WithAnyComponents<Point, dim> point) {
  &Function::operator();
  function(point);
}
struct OtherComponents<Function, Point<dim, components>> {
  static constexpr bool wanted = true;
  using Result = std::decay_t<std::invoke_result_t<const Function&, WithAnyComponents<Point, dim>>>;
};

/// A point converts to its coordinates by itself, but a template of a Tensor cannot deduce that conversion.
template <class Function, int dim>
concept TemplateInDimension = requires(const Function& function, const Tensor<double, dim>& x) {
  function.template operator()<dim>(x);
};
template <class Function, int dim>
concept TemplateInNumber = requires(const Function& function, const Tensor<double, dim>& x) {
  function.template operator()<double>(x);
};

template <class Function, class Point>
concept TakesPoint = std::is_invocable_v<const Function&, const Point&>;

template <class Function, class Point>
concept CanBeCalled =
    TakesPoint<Function, Point> || TemplateInDimension<Function, Point::dim> || TemplateInNumber<Function, Point::dim>;

template <class Function, class Point>
KOKKOS_FORCEINLINE_FUNCTION auto call_at(const Function& function, const Point& point) {
  if constexpr (!CanBeCalled<Function, Point>) {
    using Other = OtherComponents<Function, Point>;
    static_assert(!Other::wanted,
                  "hexfree: the function's point has other components than the call. A SamplePoint<dim, 3> needs a "
                  "vector and a <3>, as in point_data<3>(matrix_free, u, f). A SamplePoint<dim> needs a call without a "
                  "vector");
    static_assert(Other::wanted,
                  "hexfree: the function must be const, and take a hexfree::Tensor<double, dim> or a SamplePoint (on "
                  "faces a BoundarySample) of the mesh's dimension. If its body has an error above, check that the "
                  "call names the field's components, as in point_data<3>(matrix_free, u, f)");
    return typename Other::Result{};
  } else {
    using Argument = std::conditional_t<TakesPoint<Function, Point>, const Point&, Tensor<double, Point::dim>>;
    constexpr bool returns_nothing = std::is_void_v<std::invoke_result_t<const Function&, Argument>>;
    static_assert(!returns_nothing,
                  "hexfree: the function must return its value. For a load that a functor submits, make an operator "
                  "of that functor and call its apply_plain");
    if constexpr (returns_nothing)
      return 0.0;
    else if constexpr (TakesPoint<Function, Point>)
      return function(point);
    else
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
