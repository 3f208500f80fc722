#include "fem/comparisons.hpp"

namespace hexfree::test {

/// Compares in both precisions, with every scatter and the thread schemes that are named.
template <int degree, Threads... schemes, int dim, class Functor>
void expect_equal_everywhere(const Space<dim>& space, const Constraints& constraints, const Functor& functor,
                             const host::Matrix& expected, const BoundaryTerms<dim>& terms = {}) {
  for (const Scatter scatter : all_scatters) {
    SCOPED_TRACE(detail::join(dim, "D, degree ", degree, ", scatter ", static_cast<int>(scatter)));
    const MatrixFree<dim, double> wide(space, constraints, {.scatter = scatter});
    const MatrixFree<dim, float> narrow(wide, {.scatter = scatter, .overlap = false});
    (expect_equal(make_operator<degree, Gauss<degree + 1>, schemes>(wide, functor, terms), expected), ...);
    (expect_equal(make_operator<degree, Gauss<degree + 1>, schemes>(narrow, functor, terms), expected), ...);
  }
}

/// With Dirichlet data on the boundary of least id.
template <int degree, int dim>
void expect_helmholtz(const Mesh<dim>& mesh, int periodic = 0) {
  const Space<dim> space(mesh, {.degree = degree});
  host::Matrix expected(space, periodic);
  expected.add_cells(host::gauss_rule(degree + 1), host::helmholtz(10));
  Constraints constraints;
  if (!mesh.boundary_ids().empty()) {
    expected.fix(mesh.boundary_ids().front());
    constraints = dirichlet(space, {mesh.boundary_ids().front()});
  }
  if constexpr (degree == 4 || dim == 1)
    expect_equal_everywhere<degree, Threads::automatic>(space, constraints, Helmholtz{10}, expected);
  else
    expect_equal_everywhere<degree, Threads::per_line, Threads::per_cell>(space, constraints, Helmholtz{10}, expected);
}

template <int dim, int... degrees>
void expect_helmholtz_on_cube_and_shell() {
  (expect_helmholtz<degrees>(cube<dim>(world()).refined(dim == 2 ? 3 : 1)), ...);
  (expect_helmholtz<degrees>(shell<dim>(world(), degrees)), ...);
}

TEST(Helmholtz, EqualsTheHostMatrixIn1D) { expect_helmholtz<3>(bent(cube<1>(world(), 9), 2)); }

TEST(Helmholtz, EqualsTheHostMatrixIn2D) { expect_helmholtz_on_cube_and_shell<2, 1, 2, 3, 7>(); }

TEST(Helmholtz, EqualsTheHostMatrixIn3D) { expect_helmholtz_on_cube_and_shell<3, 1, 2, 3>(); }

TEST(Helmholtz, EqualsTheHostMatrixAtAHighDegreeWithMoreRanksThanCells) {
  expect_helmholtz<7>(bent(cube<3>(world()), 7));
}

TEST(Helmholtz, EqualsTheHostMatrixWithOneAndMoreCellsAcrossPeriodicBoundaries) {
  for (const int cells : {1, 2, 3}) {
    expect_helmholtz<1>(periodic_in(cube<3>(world(), cells), 2), 2);
    expect_helmholtz<3>(periodic_in(cube<3>(world(), cells), 3), 3);
    expect_helmholtz<2>(periodic_in(cube<2>(world(), cells), 1), 1);
    expect_helmholtz<3>(periodic_in(cube<1>(world(), cells), 1), 1);
  }
}

TEST(HangingNodes, HelmholtzEqualsTheHostMatrixIn2D) {
  SKIP_WITHOUT_P4EST();
  const Mesh<2> mesh = randomly_adapted(read_gmsh<2>(world(), data_file("plate_hole_o1.msh")), 3, 11);
  expect_helmholtz<1>(mesh);
  expect_helmholtz<2>(mesh);
  expect_helmholtz<3>(mesh);
  expect_helmholtz<4>(mesh);
  expect_helmholtz<7>(randomly_adapted(periodic_in(cube<2>(world(), 4), 1), 2, 5), 1);
}

TEST(HangingNodes, HelmholtzEqualsTheHostMatrixIn3D) {
  SKIP_WITHOUT_P4EST();
  const Mesh<3> coarse = read_gmsh<3>(world(), data_file("tet_hexes_rotated.msh"));
  expect_helmholtz<1>(randomly_adapted(coarse, 2, 1));
  expect_helmholtz<2>(randomly_adapted(coarse, 1, 2));
  expect_helmholtz<3>(randomly_adapted(coarse, 1, 3));
  expect_helmholtz<4>(randomly_adapted(coarse, 1, 4));
  expect_helmholtz<2>(randomly_adapted(periodic_in(cube<3>(world(), 3), 3), 1, 5), 3);
}

/// A spring along the normal whose stiffness varies in space, and a weaker one in all directions.
template <int dim>
struct Springs {
  static constexpr int components = dim;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value((2 + q.coordinates()[0]) * dot(q.normal(), q.get_value()) * q.normal());
    q.submit_value(0.25 * q.boundary_id() * q.get_value());
  }
};

/// With rollers on one boundary and springs on another.
template <int degree, Threads... schemes, int dim>
void expect_elasticity(const Mesh<dim>& mesh, int rollers = 1, int springs = 2) {
  const Space<dim> space(mesh, {.degree = degree, .components = dim});
  host::Matrix expected(space);
  expected.add_cells(host::gauss_rule(degree + 1), host::elasticity(3, 2));
  expected.add_faces(springs, host::gauss_rule(degree + 1),
                     [&](const host::Vec& x, const host::Vec& normal, host::Vec u) {
                       const double along = normal[0] * u[0] + normal[1] * u[1] + normal[2] * u[2];
                       for (int d = 0; d < 3; ++d) u[d] = (2 + x[0]) * along * normal[d] + 0.25 * springs * u[d];
                       return u;
                     });
  expected.fix(rollers, 1);
  expect_equal_everywhere<degree, schemes...>(space, dirichlet(space, {rollers}, {1}), LinearElasticity<dim>{3, 2},
                                              expected, {{{springs}, Springs<dim>{}}});
}

TEST(Elasticity, WithARobinTermEqualsTheHostMatrix) {
  expect_elasticity<3, Threads::per_line, Threads::per_cell>(shell<2>(world(), 3));
  expect_elasticity<2, Threads::automatic>(shell<3>(world(), 2));
}

TEST(HangingNodes, ElasticityWithARobinTermEqualsTheHostMatrix) {
  SKIP_WITHOUT_P4EST();
  const Mesh<3> coarse = read_gmsh<3>(world(), data_file("tet_hexes_rotated.msh"));
  expect_elasticity<2, Threads::automatic>(randomly_adapted(coarse, 1, 6), coarse.boundary_ids().front(),
                                           coarse.boundary_ids().back());
  expect_elasticity<3, Threads::per_line, Threads::per_cell>(randomly_adapted(shell<2>(world(), 2), 2, 7));
}

/// Not symmetric, and different from place to place.
struct Transport {
  static constexpr Flags evaluate = gradients | coordinates;
  static constexpr Flags integrate = values | gradients;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const auto gradient = q.get_gradient();
    q.submit_value(q.coordinates()[1] * gradient[0]);
    q.submit_gradient({{gradient[0] + gradient[1], 2 * gradient[1], gradient[2]}});
  }
};

TEST(Operator, ThatIsNotSymmetricEqualsTheHostMatrixWithFewerPointsThanNodes) {
  const Space<3> space(bent(cube<3>(world(), 2), 2), {.degree = 3});
  host::Matrix expected(space);
  expected.add_cells(host::lobatto_rule(3), [](const host::Vec& x, const host::Field& u) {
    const host::Vec& g = u[0].gradient;
    return host::Field{{{x[1] * g[0], {g[0] + g[1], 2 * g[1], g[2]}}}};
  });

  for (const Geometry geometry : {Geometry::automatic, Geometry::stored})
    expect_equal(
        make_operator<3, GaussLobatto<3>>(
            MatrixFree<3, double>(space, {}, {.quadrature = gauss_lobatto(3), .geometry = geometry}), Transport{}),
        expected);
}

/// Helmholtz in each of several components.
struct FiveFields {
  static constexpr Flags evaluate = values | gradients;
  static constexpr int components = 5;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(q.get_gradient());
    q.submit_value(10 * q.get_value());
  }
};

TEST(Operator, ThatExceedsFastScratchStillRuns) {
  const Mesh<3> mesh = bent(cube<3>(world(), 2), 1);
  const Operator<double> five =
      make_operator<7>(MatrixFree<3, double>(Space<3>(mesh, {.degree = 7, .components = 5})), FiveFields{});
  const Operator<double> one = make_operator<7, Gauss<8>, Threads::per_line>(
      MatrixFree<3, double>(Space<3>(mesh, {.degree = 7})), Helmholtz{10});
  const auto last_component = [](const host::Numbers& all) {
    host::Numbers part;
    for (std::size_t i = 4; i < all.size(); i += 5) part.push_back(all[i]);
    return part;
  };
  const host::Numbers x = random_numbers(five.size());

  EXPECT_LT(relative_difference(last_component(product(five, x)), product(one, last_component(x))), 1e-13);
}

}  // namespace hexfree::test
