#include <cmath>
#include <cstdlib>
#include <string>

#include "fem/comparisons.hpp"

namespace hexfree::test {

/// Component c has the operator of Helmholtz{1}, times c + 1.
template <int count>
struct ManyComponents {
  static constexpr auto evaluate = values | gradients;
  static constexpr int components = count;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    auto value = q.get_value();
    auto gradient = q.get_gradient();
    for (int c = 0; c < count; ++c) {
      value[c] *= c + 1;
      gradient[c] = (c + 1.0) * gradient[c];
    }
    q.submit_value(value);
    q.submit_gradient(gradient);
  }
};

template <int degree, int count>
void expect_a_scalar_operator_for_each_component() {
  const Mesh<3> mesh = bent(cube<3>(world(), 3), 1);
  const MatrixFree<3, double> scalar(Space<3>(mesh, {.degree = degree}));
  const MatrixFree<3, double> many(Space<3>(mesh, {.degree = degree, .components = count}));
  const auto one = make_operator(scalar, Helmholtz{1});
  const host::Numbers x = random_numbers(one.size());
  const host::Numbers y = product(one, x);
  host::Numbers all_x;
  host::Numbers expected;
  for (std::size_t node = 0; node < x.size(); ++node) {
    for (int c = 0; c < count; ++c) {
      all_x.push_back((count - c) * x[node]);
      expected.push_back((count - c) * (c + 1) * y[node]);
    }
  }

  const host::Numbers result = product(make_operator<degree>(many, ManyComponents<count>{}), all_x);

  EXPECT_LT(relative_difference(result, expected), rounding<double>);
}

TEST(Launch, TakesTenAndThirtyComponents) {
  SKIP_WITHOUT_DEGREE(4);
  expect_a_scalar_operator_for_each_component<4, 10>();
  expect_a_scalar_operator_for_each_component<4, 30>();
}

TEST(Launch, GivesTheSameBitsWithTickets) {
  SKIP_WITHOUT_DEGREE(2);
  const Space<3> space(bent(cube<3>(world(), detail::runs_on_host ? 4 : 40), 1), {.degree = 2});
  const auto result = [&] {
    const auto A = make_operator(MatrixFree<3, double>(space), Helmholtz{1});
    return product(A, random_numbers(A.size()));
  };
  const host::Numbers usual = result();

  setenv("HEXFREE_TICKETS", "always", 1);
  const host::Numbers with_tickets = result();
  setenv("HEXFREE_TICKETS", "yes", 1);
  const std::string error = error_of(result);
  unsetenv("HEXFREE_TICKETS");

  EXPECT_TRUE(with_tickets == usual);
  EXPECT_THAT(error, HasSubstr("HEXFREE_TICKETS is 'yes'"));
}

TEST(Launch, RefusesAGradientAtALobattoPointInAFlatCorner) {
  SKIP_WITHOUT_DEGREE(2);
  CellList<2> list;
  if (world().rank() == 0) list = {.vertices = {0, 1, 2, 3}, .nodes = {0, 0, 1, 0, -1, 0, 0, 1}};
  const Space<2> space(Mesh<2>(world(), list).refined(), {.degree = 2});
  const MatrixFree<2, double> at_nodes(space, {}, {.quadrature = gauss_lobatto(3)});

  EXPECT_THAT(error_of([&] { make_operator(at_nodes, Laplace{}); }),
              AllOf(HasSubstr("Jacobian of cell"), HasSubstr("at (0, 0)"), HasSubstr("Use a Gauss rule")));
  EXPECT_NEAR(make_operator(at_nodes, Mass{}).diagonal().l1_norm(), 1, 1e-14);
  EXPECT_TRUE(std::isfinite(make_operator(MatrixFree<2, double>(space), Laplace{}).diagonal().l1_norm()));
}

struct SquareOfGradient {
  KOKKOS_FUNCTION double operator()(const SamplePoint<2, 1>& q) const {
    return dot(q.get_gradient(), q.get_gradient());
  }
};
struct ValueOfField {
  KOKKOS_FUNCTION double operator()(const SamplePoint<2, 1>& q) const { return q.get_value(); }
};

TEST(Integral, RefusesAGradientInAFlatCornerThoughRoundingHidesIt) {
  CellList<2> list;
  if (world().rank() == 0) list = {.vertices = {0, 1, 2, 3}, .nodes = {0.1, 0.2, 0.8, 0.3, -2, -0.1, 0.1, 1.2}};
  const MatrixFree<2, double> cells(Space<2>(Mesh<2>(world(), list).refined(), {.degree = 2}));
  auto u = cells.make_vector();
  interpolate(cells, Wave<2>{}, u);

  EXPECT_THAT(error_of([&] { integral(cells, u, SquareOfGradient{}, gauss_lobatto(3)); }),
              HasSubstr("Use a Gauss rule"));
  EXPECT_NEAR(integral(cells, u, ValueOfField{}, gauss_lobatto(3)), integral(cells, u, ValueOfField{}), 1e-13);
  EXPECT_TRUE(std::isfinite(integral(cells, u, SquareOfGradient{})));
}

TEST(Launch, RefusesOptionsThatDifferBetweenRanks) {
  if (world().ranks() == 1) GTEST_SKIP() << "it takes two ranks";
  const Space<2> space(cube<2>(world(), 4));

  EXPECT_THAT(error_of([&] { MatrixFree<2, double>(space, {}, {.quadrature = gauss(2 + world().rank())}); }),
              HasSubstr("the size of the rule is 2 on rank 0, but 3 on rank 1"));
}

}  // namespace hexfree::test
