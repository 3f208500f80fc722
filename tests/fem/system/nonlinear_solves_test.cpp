// Tangents and Newton's method for several fields.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "fem/system/systems.hpp"

namespace hexfree::test {
namespace {

using Position = Tensor<double, 2>;

/// Each field acts on the other, nonlinearly.
struct Valve {
  using Fields = hexfree::Fields<Uses<2, values>, Uses<1, values>>;

  template <class Velocity, class Pressure>
  KOKKOS_FUNCTION void operator()(Velocity& u, Pressure& p) const {
    u.submit_value(p.get_value() * p.get_value() * u.get_value());
    p.submit_value(sin(dot(u.get_value(), u.normal())));
  }
};

TEST(NavierStokes, TangentAgreesWithDifferenceQuotientsAndWithItsTranspose) {
  const System<2, double> system = held_system(irregular(bent(Mesh<2>(world(), grid<2>(4, 7)), 2)), {1});
  const auto F = make_nonlinear<2, 1>(system, NavierStokes<2>{0.1, 3}, {{{2, 3}, Valve{}}});
  Vector<double> x = vector_of(F.make_vector(), random_numbers(F.size()));

  expect_tangent(F, x);
  expect_transpose(F, x);
}

/// At a Reynolds number of 40, on the square from (0, 0) to (1, 1).
struct Kovasznay {
  static constexpr double two_pi = 2 * std::numbers::pi;
  double lambda = 20 - std::sqrt(400 + two_pi * two_pi);

  KOKKOS_FUNCTION Position operator()(const Position& x) const {
    return {{1 - exp(lambda * x[0]) * cos(two_pi * x[1]), lambda / two_pi * exp(lambda * x[0]) * sin(two_pi * x[1])}};
  }
};

/// The pressure's error, less a shift, to some power.
struct PressureError {
  int exponent;
  double shift = 0;
  double lambda = Kovasznay{}.lambda;

  KOKKOS_FUNCTION double operator()(const SamplePoint<2, 1>& q) const {
    const double error = q.get_value() + exp(2 * lambda * q.coordinates()[0]) / 2 - shift;
    return exponent == 1 ? error : error * error;
  }
};

TEST(NavierStokes, KovasznaysFlowConvergesAtTheOptimalOrder) {
  const auto errors = [](int refinements) {
    const System<2, double> system = held_system(warped_cube<2>(world(), 2).refined(refinements), {1, 2, 3, 4});
    Vector<double> x = system.make_vector();
    Vector<double> given = system.make_vector();
    Vector<double> velocity = system.block(given, 0);
    interpolate_dirichlet(system.field(0), Kovasznay{}, velocity);
    const NewtonReport report =
        newton(make_nonlinear<2, 1>(system, NavierStokes<2>{1.0 / 40}), x, system.make_vector(), given);
    EXPECT_TRUE(report.converged());
    EXPECT_LE(report.iterations(), 7);
    const double mean = integral(system.field(1), system.block(x, 1), PressureError{1});
    return std::pair(l2_error(system.field(0), system.block(x, 0), Kovasznay{}),
                     std::sqrt(integral(system.field(1), system.block(x, 1), PressureError{2, mean})));
  };

  const auto coarse = errors(3);
  const auto fine = errors(4);

  EXPECT_NEAR(std::log2(coarse.first / fine.first), 3, 0.1);
  EXPECT_GT(std::log2(coarse.second / fine.second), 1.9);
}

struct Lid {
  KOKKOS_FUNCTION Position operator()(const Position& x) const {
    return {{x[1] > 1 - 1e-9 && x[0] > 1e-9 && x[0] < 1 - 1e-9 ? 1.0 : 0.0, 0}};
  }
};

struct Cavity {
  explicit Cavity(int refinements) : system(held_system(cube<2>(world()).refined(refinements), {1, 2, 3, 4})) {
    Vector<double> velocity = system.block(given, 0);
    interpolate_dirichlet(system.field(0), Lid{}, velocity);
  }

  NewtonReport solve(const NavierStokes<2>& fluid) {
    return newton(make_nonlinear<2, 1>(system, fluid), x, system.make_vector(), given);
  }

  System<2, double> system;
  Vector<double> given = system.make_vector();
  Vector<double> x = system.make_vector();
};

int most_linear_iterations(const NewtonReport& report) {
  int most = 0;
  for (const LoadStep& step : report.steps)
    for (const NewtonIteration& iteration : step.iterations) most = std::max(most, iteration.linear.iterations);
  return most;
}

// Botella and Peyret (1998) give -0.2140 for the least horizontal velocity on the vertical middle line.
TEST(NavierStokes, SolvesTheDrivenCavityAtAReynoldsNumberOf100) {
  Cavity cavity(4);

  const NewtonReport report = cavity.solve({1.0 / 100});

  const auto nodes = gathered(cavity.system.field(0).space().owned_node_coordinates());
  const host::Numbers velocity = all_entries(cavity.system.block(cavity.x, 0));
  double least = 0;
  for (std::size_t node = 0; node < nodes.size(); ++node)
    if (std::abs(nodes[node][0] - 0.5) < 1e-9) least = std::min(least, velocity[2 * node]);
  EXPECT_TRUE(report.converged());
  EXPECT_LE(most_linear_iterations(report), 30);
  EXPECT_NEAR(least, -0.2140, 0.005);
}

TEST(NavierStokes, ATimeStepTakesFewIterationsAtALowViscosity) {
  const NewtonReport report = Cavity(4).solve({.viscosity = 1e-4, .mass = 100});

  EXPECT_TRUE(report.converged());
  EXPECT_LE(most_linear_iterations(report), 20);
}

TEST(NavierStokes, TheVelocityBlockHasAMultigridThatFollowsTheTangent) {
  Cavity cavity(5);
  auto J = make_nonlinear<2, 1>(cavity.system, NavierStokes<2>{0.01}).linearize(cavity.x);
  auto multigrid = make_multigrid(J.block<0, 0>());
  Vector<double> wind = cavity.system.block(cavity.x, 0);
  interpolate(cavity.system.field(0), Uniform<2>{{{2, 1}}}, wind);
  J.update(cavity.x);
  const auto block = J.block<0, 0>();
  const auto iterations = [&] {
    Vector<double> u = block.make_vector();
    return flexible_gmres(block, u, block.make_vector(1), multigrid, {.rtol = 1e-8, .max_iterations = 100}).iterations;
  };
  const int without_convection = iterations();

  multigrid.update(block);

  EXPECT_LE(iterations(), 30);
  EXPECT_GT(without_convection, 60);
}

TEST(NavierStokes, AnInflowWithoutAnOutletGetsANoteInAnyUnits) {
  const System<2, double> system = held_system(cube<2>(world()).refined(3), {1, 2, 3, 4});
  Vector<double> given = system.make_vector();
  auto velocity = system.block(given, 0);
  interpolate_dirichlet(system.field(0), {1}, Uniform<2>{{{1, 0}}}, velocity);

  for (const double viscosity : {1.0, 1e6}) {
    Vector<double> x = system.make_vector();
    const auto F = make_nonlinear<2, 1>(system, NavierStokes<2>{viscosity});
    EXPECT_THAT(newton(F, x, system.make_vector(), given).notes(), testing::Contains(HasSubstr("in balance")));
  }
}

/// Lets the fluid seep through a wall.
struct Seepage {
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(-q.get_value());
  }
};

TEST(NewtonSolver, SeesThatAnUpdateHasTakenTheNullSpaceAway) {
  Cavity cavity(3);
  const auto F = make_nonlinear<2, 1>(cavity.system, NavierStokes<2>{1});
  const NewtonSolver solver(F);
  Vector<double> load = F.make_vector();
  ASSERT_TRUE(solver.solve(cavity.x, load, cavity.given).converged());
  auto source = cavity.system.block(load, 1);
  add_source(cavity.system.field(1), Uniform<2, 1>{{{1}}}, source);

  F.update(NavierStokes<2>{1}, {{{1}, Seepage{}, 1}});

  EXPECT_TRUE(solver.solve(cavity.x, load).converged());
  EXPECT_LT(residual_norm(F, cavity.x, load), 1e-7);
}

/// Incompressible neo-Hookean rubber in plane strain, by its energy.
struct Rubber {
  using Fields = hexfree::Fields<Uses<2, gradients>, Uses<1, values>>;

  template <class Displacement, class Pressure>
  KOKKOS_FUNCTION auto energy(const Displacement& u, const Pressure& p) const {
    const auto F = identity + u.get_gradient();
    return dot(F, F) / 2 - log(det(F)) - p.get_value() * (det(F) - 1);
  }
};

struct Squeezed {
  KOKKOS_FUNCTION Position operator()(const Position& x) const { return {{0.5 * x[0], (1 / 1.5 - 1) * x[1]}}; }
};

TEST(Newton, StretchesIncompressibleRubberFromItsEnergy) {
  const std::vector<Space<2>> spaces = taylor_hood(warped_cube<2>(world(), 4).refined());
  const System<2, double> system({{spaces[0], {.boundaries = {{{1, 2}, {0}}, {{3}, {1}}}}}, {spaces[1]}});
  Vector<double> x = system.make_vector();
  Vector<double> given = system.make_vector();
  Vector<double> displacement = system.block(given, 0);
  interpolate_dirichlet(system.field(0), Squeezed{}, displacement);

  const NewtonReport report = newton(make_nonlinear<2, 1>(system, Rubber{}), x, system.make_vector(), given);

  EXPECT_TRUE(report.converged());
  EXPECT_LT(l2_error(system.field(0), system.block(x, 0), Squeezed{}), 1e-7);
  EXPECT_LT(l2_error(system.field(1), system.block(x, 1), Uniform<2, 1>{{{1 / 2.25 - 1}}}), 1e-6);
}

}  // namespace
}  // namespace hexfree::test
