// Each macro brings in one mistake. Without any, the file compiles.
#include <cmath>

#include <hexfree/fem/nonlinear/newton.hpp>

struct Physics {
  static constexpr auto evaluate = hexfree::values | hexfree::gradients;

#ifdef FIXED_POINT_TYPE
  template <class Number, class Traits>
  KOKKOS_FUNCTION void operator()(hexfree::QuadraturePoint<1, Number, Traits>& q) const {
#else
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
#endif
#if defined(PLAIN_NUMBER)
      const typename Point::Number u = q.get_value();
#elif defined(PLAIN_TENSOR)
    const hexfree::Tensor<double, 1> gradient = q.get_gradient();
    const auto u = gradient[0];
#elif defined(QUALIFIED_FUNCTION)
  const auto u = std::exp(q.get_value());
#else
  const auto u = q.get_value();
#endif
  q.submit_gradient(u* q.get_gradient());
}
}
;

struct ReturnsEnergy {
  static constexpr auto evaluate = hexfree::values;

  template <class Point>
  KOKKOS_FUNCTION auto operator()(Point& q) const {
    return q.get_value() * q.get_value();
  }
};

struct Robin {
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(q.get_value());
  }
};

void use(const hexfree::MatrixFree<1, double>& matrix_free, hexfree::Vector<double>& u) {
#if defined(FIXED_POINT_TYPE)
  hexfree::make_nonlinear<1>(matrix_free, Physics{});
#elif defined(RETURNS_ENERGY)
  hexfree::make_nonlinear<1>(matrix_free, ReturnsEnergy{});
#elif defined(LINEAR_TERM)
  hexfree::make_nonlinear<1>(matrix_free, Physics{}, {hexfree::BoundaryTerm<1>({1}, Robin{})});
#else
  hexfree::newton(hexfree::make_nonlinear<1>(matrix_free, Physics{}, {{{1}, Robin{}}}), u, matrix_free.make_vector());
#endif
}
