// Each macro brings in one mistake in a function of a point. Without any, the file compiles.
#include <array>

#include <hexfree/fem/operators/fields.hpp>
#include <hexfree/fem/operators/integrals.hpp>
#include <hexfree/fem/results/boundary_integral.hpp>

template <class Point>
struct Displacement {
  KOKKOS_FUNCTION hexfree::Tensor<double, 3> operator()(const Point& q) const { return q.get_value(); }
};

struct StrainAtAnyPoint {
  template <class Point>
  KOKKOS_FUNCTION auto operator()(const Point& q) const {
    return q.get_symmetric_gradient() - q.get_divergence() / 3 * hexfree::identity;
  }
};

struct FirstEntry {
  template <class Point>
  KOKKOS_FUNCTION double operator()(const Point& q) const {
    return q[0];
  }
};

struct OfPosition {
#if defined(OTHER_DIMENSION)
  KOKKOS_FUNCTION double operator()(const hexfree::Tensor<double, 2>& x) const { return x[0]; }
#elif defined(FUNCTION_NOT_CONST)
  KOKKOS_FUNCTION double operator()(const hexfree::Tensor<double, 3>& x) { return x[0]; }
#elif defined(NO_RESULT)
  KOKKOS_FUNCTION void operator()(const hexfree::Tensor<double, 3>& /*x*/) const {}
#elif defined(RESULT_IS_ARRAY)
  KOKKOS_FUNCTION std::array<double, 3> operator()(const hexfree::Tensor<double, 3>& /*x*/) const { return {}; }
#else
  KOKKOS_FUNCTION hexfree::Tensor<double, 3> operator()(const hexfree::Tensor<double, 3>& x) const { return x; }
#endif
};

void use(const hexfree::MatrixFree<3, double>& matrix_free, hexfree::Vector<double>& u) {
#if defined(COMPONENTS_NOT_NAMED)
  hexfree::point_data(matrix_free, u, Displacement<hexfree::SamplePoint<3, 3>>{});
#elif defined(COMPONENTS_OF_TEMPLATE_NOT_NAMED)
  hexfree::point_data(matrix_free, u, StrainAtAnyPoint{});
#elif defined(INDEX_OF_FIELD)
  hexfree::integral<3>(matrix_free, u, FirstEntry{});
#elif defined(VECTOR_NOT_GIVEN)
  hexfree::PointData<hexfree::Tensor<double, 3>> data;
  data = hexfree::make_point_data(matrix_free, Displacement<hexfree::SamplePoint<3, 3>>{});
#elif defined(FACE_COMPONENTS_NOT_NAMED)
  hexfree::boundary_integral(matrix_free, {1}, u, Displacement<hexfree::BoundarySample<3, 3>>{});
#elif defined(INTEGRAND_IS_TENSOR)
  hexfree::integral(matrix_free, OfPosition{});
#else
  hexfree::interpolate(matrix_free, OfPosition{}, u);
#endif
}
