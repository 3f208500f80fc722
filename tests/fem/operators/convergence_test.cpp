#include <cmath>
#include <numbers>
#include <vector>

#include "fem/comparisons.hpp"

namespace hexfree::test {

/// The wave's normal derivative, plus alpha times the wave.
template <int dim>
struct WaveFlux {
  double alpha;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    Tensor<double, dim> x;
    double slope = 0;
    for (int d = 0; d < dim; ++d) {
      x[d] = q.coordinates()[d];
      slope += (1 + d) * q.normal()[d];
    }
    q.submit_value(slope * cos(Wave<dim>().phase(x)) + alpha * Wave<dim>()(x));
  }
};

struct Robin {
  double alpha;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(alpha * q.get_value());
  }
};

/// factor times a product of sines with the period 1.
template <int dim>
struct PeriodicWave {
  static constexpr double eigenvalue = dim * 4 * std::numbers::pi * std::numbers::pi;
  double factor = 1;

  KOKKOS_FUNCTION double operator()(const Tensor<double, dim>& x) const {
    double product = factor;
    for (int d = 0; d < dim; ++d) product *= sin(1 + d + 2 * std::numbers::pi * x[d]);
    return product;
  }
};

enum class Boundary { dirichlet, neumann, robin };

template <class Exact, int dim>
double helmholtz_error(const Mesh<dim>& mesh, int degree, Boundary boundary) {
  const Space<dim> space(mesh, {.degree = degree});
  const MatrixFree<dim, double> matrix_free(space, boundary == Boundary::dirichlet ? dirichlet(space) : Constraints{});
  const double alpha = boundary == Boundary::robin ? 2 : 0;
  const BoundaryTerms<dim> terms{{mesh.boundary_ids(), Robin{alpha}}};
  const Operator<double> A = make_operator(matrix_free, Helmholtz{3}, terms);
  Vector<double> x = A.make_vector();
  Vector<double> b = A.make_vector();
  interpolate_dirichlet(matrix_free, Exact{}, x);
  add_source(matrix_free, Exact{Exact::eigenvalue + 3}, b);
  add_boundary_source(matrix_free, {mesh.boundary_ids(), WaveFlux<dim>{alpha}}, b);
  A.condense(x, b);
  const SolverReport report = conjugate_gradient(
      A, x, b, make_multigrid(matrix_free, Helmholtz{3}, terms, {.coarse_size = 20}), {.rtol = 1e-13});
  EXPECT_TRUE(report.converged());
  EXPECT_LE(report.iterations, 20);
  return l2_error(matrix_free, x, Exact{});
}

template <class Exact, int dim>
void expect_optimal_order(const Mesh<dim>& mesh, Boundary boundary) {
  for (const int degree : builtin_degrees()) {
    if (degree > (dim == 3 ? 3 : 5)) continue;
    const double order = std::log2(helmholtz_error<Exact>(mesh, degree, boundary) /
                                   helmholtz_error<Exact>(mesh.refined(), degree, boundary));
    EXPECT_NEAR(order, degree + 1, 0.25) << dim << "D, degree " << degree;
  }
}

TEST(Convergence, ErrorsFallAtTheDegreePlusOneWithEveryKindOfBoundary) {
  for (const Boundary boundary : {Boundary::dirichlet, Boundary::neumann, Boundary::robin}) {
    SCOPED_TRACE(static_cast<int>(boundary));
    expect_optimal_order<Wave<1>>(bent(cube<1>(world()), 3).refined(2), boundary);
    expect_optimal_order<Wave<2>>(bent(cube<2>(world()), 3).refined(3), boundary);
    expect_optimal_order<Wave<3>>(bent(cube<3>(world()), 2).refined(2), boundary);
  }
}

TEST(Convergence, ErrorsFallAtTheDegreePlusOneWithPeriodicBoundaries) {
  expect_optimal_order<PeriodicWave<2>>(periodic_in(cube<2>(world()), 2).refined(3), Boundary::dirichlet);
  expect_optimal_order<PeriodicWave<3>>(periodic_in(cube<3>(world(), 3), 2).refined(), Boundary::dirichlet);
}

/// (1 + x - y + 2z)^degree, or minus its Laplacian.
struct Polynomial {
  int degree;
  bool source;

  KOKKOS_FUNCTION double operator()(const Tensor<double, 3>& x) const {
    double value = source ? -6.0 * degree * (degree - 1) : 1;
    for (int k = source ? 2 : 0; k < degree; ++k) value *= 1 + x[0] - x[1] + 2 * x[2];
    return value;
  }
};

TEST(HangingNodes, APolynomialIsSolvedToRoundingAndHasNoEstimatedError) {
  SKIP_WITHOUT_P4EST();
  const Mesh<3> mesh = randomly_adapted(Mesh<3>(world(), grid<3>(2, 9)), 3, 4);
  for (const int degree : builtin_degrees()) {
    if (degree > 4) continue;
    const Space<3> space(mesh, {.degree = degree});
    const MatrixFree<3, double> matrix_free(space, dirichlet(space));
    const Operator<double> A = make_operator(matrix_free, Laplace{});
    Vector<double> x = A.make_vector();
    Vector<double> b = A.make_vector();
    Vector<double> exact = A.make_vector();
    interpolate(matrix_free, Polynomial{degree, false}, exact);
    interpolate_dirichlet(matrix_free, Polynomial{degree, false}, x);
    add_source(matrix_free, Polynomial{degree, true}, b);

    A.condense(x, b);
    conjugate_gradient(A, x, b, make_multigrid(matrix_free, Laplace{}), {.rtol = 1e-15});

    EXPECT_LT(relative_difference(all_entries(x), all_entries(exact)), 1e-13);
    EXPECT_LT(l2_error(matrix_free, x, Polynomial{degree, false}), 1e-13 * exact.linfty_norm());
    EXPECT_THAT(estimate_error(matrix_free, exact), testing::Each(testing::Lt(1e-13 * exact.linfty_norm())));
  }
}

struct Kink {
  KOKKOS_FUNCTION double operator()(const Tensor<double, 2>& x) const { return x[0] < 0.5 ? 0 : 2 * x[0] - 1; }
};

TEST(ErrorIndicator, MeasuresAKinkInTheCellsBesideIt) {
  const Mesh<2> mesh = cube<2>(world(), 4);
  const MatrixFree<2, float> matrix_free((Space<2>(mesh)));
  Vector<float> u = matrix_free.make_vector();
  interpolate(matrix_free, Kink{}, u);

  const std::vector<double> indicators = estimate_error(matrix_free, u);

  // The mean slope is 1 at the kink, so the difference falls from 1 to 0 across a cell of area 1/16.
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell)
    EXPECT_NEAR(indicators[cell], std::abs(mesh.midpoint(cell)[0] - 0.5) < 0.2 ? std::sqrt(1.0 / 48) : 0, 1e-14);
}

/// Translations for 0 to 2, and rotations for 3 to 5.
struct RigidMotion {
  int number;

  KOKKOS_FUNCTION Tensor<double, 3> operator()(const Tensor<double, 3>& x) const {
    Tensor<double, 3> axis{};
    axis[number % 3] = 1;
    return number < 3 ? axis : cross(axis, x);
  }
};

TEST(Elasticity, MapsTheRigidMotionsToZeroAndIsSymmetric) {
  SKIP_WITHOUT_DEGREE(2);
  const MatrixFree<3, double> matrix_free(Space<3>(shell<3>(world(), 2), {.degree = 2, .components = 3}));
  const Operator<double> A = make_operator(matrix_free, LinearElasticity<3>{3, 2});
  Vector<double> u = A.make_vector();
  Vector<double> y = A.make_vector();

  for (int number = 0; number < 6; ++number) {
    interpolate(matrix_free, RigidMotion{number}, u);
    A.apply(u, y);
    EXPECT_GT(u.linfty_norm(), 0.9);
    EXPECT_LT(y.linfty_norm(), 1e-13);
  }
  const host::Numbers v = random_numbers(A.size(), 1);
  const host::Numbers w = random_numbers(A.size(), 2);
  const double vAw = vector_of(u, v).dot(vector_of(u, product(A, w)));
  EXPECT_NEAR(vector_of(u, w).dot(vector_of(u, product(A, v))), vAw, 1e-12 * std::abs(vAw));
}

}  // namespace hexfree::test
