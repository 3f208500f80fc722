// The forms that a function of position may have, in every call that takes one.
#include <hexfree/hexfree.hpp>

#include "fem/comparisons.hpp"

namespace hexfree::test {
namespace {

struct SumInAnyDimension {
  template <int dim>
  KOKKOS_FUNCTION double operator()(const Tensor<double, dim>& x) const {
    double sum = 0;
    for (int d = 0; d < dim; ++d) sum += x[d];
    return sum;
  }
};

struct SumOfAnyNumbers {
  template <class Number, int dim>
  KOKKOS_FUNCTION Number operator()(const Tensor<Number, dim>& x) const {
    return x[0] + x[1];
  }
};

struct SumOfAnyType {
  template <class Position>
  KOKKOS_FUNCTION auto operator()(const Position& x) const {
    return x[0] + x[1];
  }
};

struct SumAtSamplePoint {
  KOKKOS_FUNCTION double operator()(const SamplePoint<2>& q) const { return q.coordinates()[0] + q.coordinates()[1]; }
};

template <class Sum>
void expect_x_plus_y() {
  const MatrixFree<2, double> cells(Space<2>(box<2>(world(), {2, 1}, {3, 2}), {.degree = 1}));
  Vector<double> u = cells.make_vector();

  interpolate(cells, Sum{}, u);

  EXPECT_NEAR(Probes(cells, {{0.5, 0.25}}).values(u)[0], 0.75, 1e-14);
  EXPECT_NEAR(integral(cells, Sum{}), 3, 1e-14);
  EXPECT_NEAR(integral(cells, make_point_data(cells, Sum{})), 3, 1e-14);
  EXPECT_NEAR(boundary_integral(cells, {2}, Sum{}), 2.5, 1e-14);
  EXPECT_LT(l2_error(cells, u, Sum{}), 1e-14);
}

TEST(Functions, MayBeTemplatesInTheDimension) { expect_x_plus_y<SumInAnyDimension>(); }

TEST(Functions, MayBeTemplatesInTheNumbersToo) {
  const MatrixFree<2, double> cells(Space<2>(cube<2>(world(), 2), {.degree = 1}));
  const Vector<double> u = cells.make_vector();

  const DerivedField<2> sum = derive(cells, u, SumOfAnyNumbers{});

  EXPECT_LT(l2_error(cells, sum.values(), SumInAnyDimension{}), 1e-14);
  EXPECT_NEAR(Probes(cells, {{0.5, 0.25}}).evaluate(u, SumOfAnyNumbers{})[0], 0.75, 1e-14);
}

TEST(Functions, MayIndexAParameterOfAnyType) { expect_x_plus_y<SumOfAnyType>(); }

TEST(Functions, AnExactSolutionMayTakeASamplePoint) {
  const MatrixFree<2, double> cells(Space<2>(cube<2>(world(), 2), {.degree = 1}));

  const double norm = l2_error(cells, cells.make_vector(), SumAtSamplePoint{});

  EXPECT_NEAR(norm * norm, 7.0 / 6, 1e-14);
}

TEST(Functions, ARefusalSaysHowToNameTheComponents) {
  const MatrixFree<2, double> cells(Space<2>(cube<2>(world(), 2), {.degree = 1, .components = 2}));
  const Vector<double> u = cells.make_vector();

  EXPECT_THAT(error_of([&] { point_data(cells, u, SumInAnyDimension{}); }), HasSubstr("Write point_data<2>(...)"));
  EXPECT_THAT(error_of([&] { l2_error(cells, u, SumOfAnyType{}); }), HasSubstr("l2_error: the function has 1"));
}

struct ThermalLoad {
  static constexpr auto evaluate = gradients;
  static constexpr int components = 2;
  PointData<double> stress;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_divergence(stress(q));
  }
};

struct EvenStress {
  KOKKOS_FUNCTION double operator()(const Tensor<double, 2>& /*x*/) const { return 2 * (3 + 2) * 0.01; }
};

struct EvenExpansion {
  KOKKOS_FUNCTION Tensor<double, 2> operator()(const Tensor<double, 2>& x) const { return 0.01 * x; }
};

TEST(Loads, OneThatMultipliesAGradientComesFromApplyPlain) {
  const Space<2> space(warped_cube<2>(world(), 3), {.degree = 1, .components = 2});
  const MatrixFree<2, double> cells(space, {.boundaries = {{{1}, {0}}, {{3}, {1}}}});
  const auto A = make_operator(cells, LinearElasticity<2>{.lambda = 3, .mu = 2});
  Vector<double> u = A.make_vector();
  Vector<double> b = A.make_vector();

  make_operator<1>(cells, ThermalLoad{make_point_data(cells, EvenStress{})}).apply_plain(u, b);
  conjugate_gradient(A, u, b, Identity(), {.rtol = 1e-13});

  EXPECT_LT(l2_error(cells, u, EvenExpansion{}), 1e-13);
}

}  // namespace
}  // namespace hexfree::test
