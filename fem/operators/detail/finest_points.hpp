#pragma once

#include <hexfree/fem/kernel/detail/system/layout.hpp>
#include <hexfree/fem/kernel/functors.hpp>

namespace hexfree::detail {

/// A functor whose points answer for the finest level. Every functor of a user runs in this form, so that an operator
/// and its levels share their kernels.
template <class Functor>
struct AtFinestPoints {
  static constexpr Flags evaluate = Functor::evaluate;
  static constexpr Flags integrate = integrate_of<Functor>();
  static constexpr int components = components_of<Functor>();

  Functor functor;
  FinestPoints finest;

  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Point& q) const {
    using Number = typename Point::Number;
    Access::site(q).finest = finest;
    if constexpr (TraitsOf<Functor>::mapped) {
      functor(q);
    } else {
      // The functor brings the geometry factors of a cell that is `size` times smaller.
      const bool is_larger = finest.sizes != nullptr;
      const Number size = is_larger ? finest.sizes[finest.entry(Access::site(q))] : 1;
      if (is_larger) Access::field(q).gradient = (1 / size) * Access::field(q).gradient;
      functor(q);
      if (!is_larger) return;
      const Number area = Point::dim == 1 ? 1 : Point::dim == 2 ? size : size * size;
      Access::submitted(q).gradient = area * Access::submitted(q).gradient;
      Access::submitted(q).value = (area * size) * Access::submitted(q).value;
    }
  }
};

template <class Functor>
struct LayoutOfFunctor<AtFinestPoints<Functor>> : LayoutOfFunctor<Functor> {};

}  // namespace hexfree::detail
