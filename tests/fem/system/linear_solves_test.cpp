// Block preconditioners, and the ready one for saddle points.
#include <cmath>
#include <vector>

#include "fem/system/systems.hpp"

namespace hexfree::test {
namespace {

template <class Number>
Vector<Number> swirling_load(const System<2, Number>& system, double size = 1) {
  Vector<Number> b = system.make_vector();
  Vector<Number> force = system.block(b, 0);
  add_source(system.field(0), Smooth<2, 2>{size}, force);
  return b;
}

template <class AnySystemOperator>
double true_residual(const AnySystemOperator& A, const Vector<double>& x, const Vector<double>& b,
                     double weight_of_pressure = 1) {
  Vector<double> r = A.make_vector();
  A.apply(x, r);
  r -= b;
  A.system().block(r, 1) *= weight_of_pressure;
  return r.l2_norm() / b.l2_norm();
}

/// Stokes's terms with a viscosity and a mass term from data, and with either sign of the continuity equation.
struct Brinkman {
  using Fields = hexfree::Fields<Uses<2, values | gradients | coordinates>, Uses<1, values>>;
  double viscosity = 1;
  double growth = 0;  // Of the viscosity's logarithm, along x.
  double mass = 0;
  double sign = -1;

  template <class Velocity, class Pressure>
  KOKKOS_FUNCTION void operator()(Velocity& u, Pressure& p) const {
    u.submit_symmetric_gradient(2 * viscosity * exp(growth * u.coordinates()[0]) * u.get_symmetric_gradient());
    u.submit_value(mass * u.get_value());
    u.submit_divergence(-p.get_value());
    p.submit_value(sign * u.get_divergence());
  }
};

const std::vector<int> all_walls{1, 2, 3, 4};

/// Checks the solution too.
int iterations_for(const System<2, double>& system, const Brinkman& physics, bool symmetric = false) {
  const auto A = make_operator<2, 1>(system, physics);
  const SaddlePointPreconditioner preconditioner(A, {.symmetric = symmetric});
  const Vector<double> b = swirling_load(system);
  const SolverOptions options{.rtol = 1e-8, .max_iterations = 300, .null_space = constant_null_space(A)};
  Vector<double> x = system.make_vector();
  const SolverReport report =
      symmetric ? minres(A, x, b, preconditioner, options) : flexible_gmres(A, x, b, preconditioner, options);
  EXPECT_TRUE(report.converged());
  EXPECT_LT(true_residual(A, x, b, preconditioner.weights()[1]), 1e-7);
  return report.iterations;
}

TEST(SaddlePoint, IterationsDoNotGrowWithTheMesh) {
  const auto iterations = [](int refinements, bool symmetric) {
    return iterations_for(held_system(bent(cube<2>(world()), 2).refined(refinements), all_walls), {}, symmetric);
  };

  for (const bool symmetric : {false, true}) {
    const int coarse = iterations(4, symmetric);
    EXPECT_LE(coarse, symmetric ? 60 : 30);
    EXPECT_LE(iterations(6, symmetric), coarse + 4);
  }
}

TEST(SaddlePoint, FollowsTheViscosityTheMassTermAndTheSign) {
  const Mesh<2> mesh = irregular(cube<2>(world()).refined(4));
  for (const System<2, double>& system : {held_system(mesh, all_walls), held_system(mesh, {1, 3, 4})}) {
    EXPECT_LE(iterations_for(system, {.viscosity = 1e-6}), 35);
    EXPECT_LE(iterations_for(system, {.viscosity = 1e9}), 35);
    EXPECT_LE(iterations_for(system, {.growth = std::log(1e3)}), 50);
    EXPECT_LE(iterations_for(system, {.mass = 1e3}), 35);
    EXPECT_LE(iterations_for(system, {.mass = 1e7}), 35);
    EXPECT_LE(iterations_for(system, {.sign = 1}), 35);
  }
}

TEST(SaddlePoint, RoundingDoesNotDecideWhetherARoundMassTermCounts) {
  const System<2, double> system = held_system(cube<2>(world()).refined(4), {1, 3, 4});

  for (const double mass : {50, 75, 100})  // One of them is 50 times the stiffness that the preconditioner finds.
    EXPECT_EQ(iterations_for(system, {.mass = mass - 1e-9}), iterations_for(system, {.mass = mass + 1e-9})) << mass;
}

TEST(SaddlePoint, FindsBothFieldsWhateverTheUnits) {
  const System<2, double> system = held_system(cube<2>(world()).refined(3), {1, 3, 4});
  const auto solution = [&](double viscosity) {
    const auto A = make_operator<2, 1>(system, Brinkman{viscosity});
    Vector<double> x = system.make_vector();
    flexible_gmres(A, x, swirling_load(system), SaddlePointPreconditioner(A), {.rtol = 1e-8});
    system.block(x, 0) *= viscosity;
    return entries_by_field(system, x);
  };

  for (const double viscosity : {1e-9, 1e12})
    for (const int field : {0, 1})
      EXPECT_LT(relative_difference(part_of(system, solution(viscosity), field), part_of(system, solution(1), field)),
                1e-5);
}

TEST(SaddlePoint, TakesANewOperatorOfItsOwnSystemAlone) {
  const System<2, double> system = held_system(cube<2>(world()).refined(4), {1, 3, 4});
  SaddlePointPreconditioner preconditioner(make_operator<2, 1>(system, Brinkman{}));
  const auto copy = preconditioner;
  const auto A = make_operator<2, 1>(system, Brinkman{.mass = 1e4});
  const auto other = make_operator<2, 1>(held_system(cube<2>(world(), 2), {1}), Brinkman{});
  Vector<double> x = system.make_vector();

  preconditioner.update(A);

  EXPECT_THAT(error_of([&] { preconditioner.update(other); }), HasSubstr("another System"));
  EXPECT_THAT(error_of([&] { preconditioner.update(make_operator<2, 1>(system, Brinkman{-1})); }),
              HasSubstr("field 0 has no preconditioner"));
  EXPECT_LE(flexible_gmres(A, x, swirling_load(system), copy, {.rtol = 1e-8}).iterations, 30);
}

TEST(NullSpace, HasTheConstantPressureOnlyIfNoBoundaryIsOpen) {
  const Mesh<2> mesh = irregular(bent(cube<2>(world(), 4), 3));
  const System<2, double> closed = held_system(mesh, all_walls);

  const auto null_space = constant_null_space(make_operator<2, 1>(closed, Brinkman{}));

  ASSERT_EQ(null_space.size(), 1);
  EXPECT_EQ(closed.block(null_space[0], 0).linfty_norm(), 0);
  EXPECT_EQ(all_entries(closed.block(null_space[0], 1)), host::Numbers(closed.block(null_space[0], 1).size(), 1));
  EXPECT_EQ(constant_null_space(make_operator<2, 1>(held_system(mesh, {1, 3, 4}), Brinkman{})).size(), 0);
}

TEST(NullSpace, IsEmptyWithAnOutletThatIsFarSmallerThanTheOtherCells) {
  for (const double height : {1e-3, 1e-6}) {
    const auto nozzle = [=](const Coordinates<2>& x) { return Coordinates<2>{x[0], x[1] * (1 - (1 - height) * x[0])}; };
    const Mesh<2> mesh = cube<2>(world(), 16).transformed(nozzle, 1);

    EXPECT_EQ(constant_null_space(make_operator<2, 1>(held_system(mesh, {1, 3, 4}), Brinkman{})).size(), 0);
    EXPECT_EQ(constant_null_space(make_operator<2, 1>(held_system(mesh, all_walls), Brinkman{})).size(), 1);
  }
}

TEST(SaddlePoint, TellsAnOutletFromAWallByTheNormalComponent) {
  const std::vector<Space<2>> spaces = taylor_hood(cube<2>(world()).refined(4));
  for (const int held_component : {0, 1}) {
    const System<2, double> system({{spaces[0], {.boundaries = {{{1, 3, 4}}, {{2}, {held_component}}}}}, {spaces[1]}});

    EXPECT_LE(iterations_for(system, {.mass = 1e5}), 25);
  }
}

struct Weighted {
  static constexpr Flags evaluate = values;
  double weight;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(weight * q.get_value());
  }
};

TEST(BlockPreconditioner, IsComposedOfAnyPreconditionersOfTheFields) {
  const System<2, double> system = held_system(cube<2>(world()).refined(4), {1, 3, 4});
  const auto A = make_operator<2, 1>(system, Brinkman{4});
  const auto velocity = make_multigrid(A.block<0, 0>());
  const Jacobi pressure(make_operator<1, Gauss<3>>(system.field(1), Weighted{1.0 / 8}).diagonal());
  const Vector<double> b = swirling_load(system);
  Vector<double> x = system.make_vector();
  Vector<double> y = system.make_vector();

  const SolverReport diagonal = minres(A, x, b, block_diagonal(system, {velocity, pressure}), {.rtol = 1e-8});
  const SolverReport triangular =
      flexible_gmres(A, y, b, block_triangular(A, {velocity, {pressure, -1}}), {.rtol = 1e-8, .restart = 60});

  EXPECT_LE(diagonal.iterations, 110);
  EXPECT_LT(triangular.iterations, 0.6 * diagonal.iterations);
  EXPECT_LT(true_residual(A, x, b), 1e-7);
  EXPECT_LT(true_residual(A, y, b), 1e-7);
  EXPECT_THAT(error_of([&] { block_diagonal(system, {velocity}); }), HasSubstr("there are 1 preconditioners"));
  EXPECT_THAT(error_of([&] { block_diagonal(system, {pressure, velocity}); }), HasSubstr("entries"));
}

TEST(BlockPreconditioner, TriangularOneInvertsTheUpperTriangle) {
  const System<2, double> system = held_system(cube<2>(world(), 3), {1});
  const auto A = make_operator<2, 1>(system, Brinkman{});
  const Vector<double> b = vector_of(A.make_vector(), random_numbers(A.size()));
  Vector<double> x = nans_like(b);
  Vector<double> expected = system.field(0).make_vector();

  block_triangular(A, {{Identity{}, 2}, {Identity{}, -4}}).apply(b, x);

  A.block<0, 1>().apply(system.block(b, 1), expected);
  expected.sadd(8, 2, system.block(b, 0));
  EXPECT_LT(relative_difference(all_entries(system.block(x, 0)), all_entries(expected)), 1e-14);
  EXPECT_EQ(system.block(x, 1).dot(system.block(b, 1)), -4 * system.block(b, 1).dot(system.block(b, 1)));
}

struct Pull {
  static constexpr int components = 2;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(q.normal());
  }
};

struct Stretch {
  double along, across;

  KOKKOS_FUNCTION Tensor<double, 2> operator()(const Tensor<double, 2>& x) const {
    return {{along * x[0], across * x[1]}};
  }
};

// Under a unit stress along x in plane strain, the strains are (1 - nu, -nu) / (2 mu), and the mean stress (1 + nu)
// / 3.
TEST(MixedElasticity, GivesAnEvenPullExactlyInFloat) {
  const std::vector<Space<2>> spaces = taylor_hood(warped_cube<2>(world(), 4).refined());
  const System<2, float> system({{spaces[0], {.boundaries = {{{1}, {0}}, {{3}, {1}}}}}, {spaces[1]}});
  Vector<float> b = system.make_vector();
  Vector<float> load = system.block(b, 0);
  add_boundary_source(system.field(0), {{2}, Pull{}}, load);

  for (const double poisson : {-0.5, 0.0, 0.3, 0.5}) {
    const auto A = make_operator<2, 1>(system, MixedElasticity<2>{2, poisson});
    Vector<float> x = system.make_vector();
    const SolverReport report = flexible_gmres(A, x, b, SaddlePointPreconditioner(A), {.rtol = 1e-5});

    EXPECT_TRUE(report.converged());
    EXPECT_LT(l2_error(system.field(0), system.block(x, 0), Stretch{(1 - poisson) / 4, -poisson / 4}), 1e-4);
    EXPECT_LT(l2_error(system.field(1), system.block(x, 1), Uniform<2, 1>{{{-(1 + poisson) / 3}}}), 1e-3);
  }
}

}  // namespace
}  // namespace hexfree::test
