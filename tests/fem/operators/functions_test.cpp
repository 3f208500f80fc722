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
  EXPECT_NEAR(Probes(cells, {{0.5, 0.25}}).evaluate(u, Sum{})[0], 0.75, 1e-14);
  EXPECT_NEAR(integral(cells, Sum{}), 3, 1e-14);
  EXPECT_NEAR(integral(cells, make_point_data(cells, Sum{})), 3, 1e-14);
  EXPECT_NEAR(boundary_integral(cells, {2}, Sum{}), 2.5, 1e-14);
  EXPECT_LT(l2_error(cells, derive(cells, u, Sum{}).values(), Sum{}), 1e-14);
}

TEST(Functions, MayBeTemplatesInTheDimension) { expect_x_plus_y<SumInAnyDimension>(); }

TEST(Functions, MayIndexAParameterOfAnyType) { expect_x_plus_y<SumOfAnyType>(); }

TEST(Functions, AnExactSolutionMayTakeASamplePoint) {
  const MatrixFree<2, double> cells(Space<2>(cube<2>(world(), 2), {.degree = 1}));

  const double norm = l2_error(cells, cells.make_vector(), SumAtSamplePoint{});

  EXPECT_NEAR(norm * norm, 7.0 / 6, 1e-14);
}

TEST(Functions, ARefusalSaysHowToNameTheComponents) {
  const MatrixFree<2, double> cells(Space<2>(cube<2>(world(), 2), {.degree = 1, .components = 2}));
  const Vector<double> u = cells.make_vector();

  EXPECT_THAT(error_of([&] { point_data(cells, u, SumOfAnyType{}); }), HasSubstr("Write point_data<2>(...)"));
  EXPECT_THAT(error_of([&] { l2_error(cells, u, SumOfAnyType{}); }), HasSubstr("l2_error: the function has 1"));
}

}  // namespace
}  // namespace hexfree::test
