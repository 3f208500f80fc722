// Stokes flow in the unit cube with Q2-Q1 elements, for a known solution that vanishes on the walls.
#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>

#include <hexfree/hexfree.hpp>

using Position = hexfree::Tensor<double, 3>;
constexpr double pi = std::numbers::pi;

struct Stokes {
  using Fields = hexfree::Fields<hexfree::Uses<3, hexfree::gradients>, hexfree::Uses<1, hexfree::values>>;
  double viscosity;

  template <class Velocity, class Pressure>
  KOKKOS_FUNCTION void operator()(Velocity& u, Pressure& p) const {
    u.submit_gradient(viscosity * u.get_gradient());
    u.submit_divergence(-p.get_value());
    p.submit_value(-u.get_divergence());
  }
};

/// Derivative number n of sin^2(pi t).
KOKKOS_FUNCTION double bump(int n, double t) {
  return (n == 0 ? 0.5 : 0) - pow(2 * pi, n) / 2 * cos(2 * pi * t + n * pi / 2);
}

/// Component i of the velocity, with 2 more derivatives along the direction `bent`, unless that is -1.
KOKKOS_FUNCTION double velocity(const Position& x, int i, int bent = -1) {
  const int j = (i + 1) % 3;
  const int k = (i + 2) % 3;
  const auto s = [&](int n, int d) { return bump(n + (d == bent ? 2 : 0), x[d]); };
  return s(0, i) * (s(0, k) * s(1, j) - s(0, j) * s(1, k));
}

struct ExactVelocity {
  KOKKOS_FUNCTION Position operator()(const Position& x) const {
    return {{velocity(x, 0), velocity(x, 1), velocity(x, 2)}};
  }
};

struct ExactPressure {
  KOKKOS_FUNCTION double operator()(const Position& x) const {
    return cos(pi * x[0]) * cos(pi * x[1]) * cos(pi * x[2]);
  }
};

struct Force {
  KOKKOS_FUNCTION Position operator()(const Position& x) const {
    Position f;
    for (int i = 0; i < 3; ++i)
      f[i] = -velocity(x, i, 0) - velocity(x, i, 1) - velocity(x, i, 2) -
             pi * sin(pi * x[i]) * cos(pi * x[(i + 1) % 3]) * cos(pi * x[(i + 2) % 3]);
    return f;
  }
};

struct Result {
  int iterations;
  double velocity_error, pressure_error;
};

Result solve(const hexfree::Mesh<3>& mesh) {
  const hexfree::Space velocity(mesh, {.degree = 2, .components = 3});
  const hexfree::Space pressure(mesh, {.degree = 1});
  const hexfree::System<3, double> system({{velocity, hexfree::dirichlet(velocity)}, {pressure}});
  const auto A = hexfree::make_operator<2, 1>(system, Stokes{1});

  auto x = system.make_vector();
  auto b = system.make_vector();
  auto force = system.block(b, 0);
  hexfree::add_source(system.field(0), Force{}, force);

  const hexfree::SaddlePointPreconditioner preconditioner(A);
  const auto report =
      hexfree::flexible_gmres(A, x, b, preconditioner, {.rtol = 1e-8, .null_space = hexfree::constant_null_space(A)});

  hexfree::write_vtu("stokes.vtu", velocity, {{"velocity", system.block(x, 0)}});
  const hexfree::Quadrature rule = hexfree::gauss(3);
  return {report.converged() ? report.iterations : 1000,
          hexfree::l2_error(system.field(0), system.block(x, 0), ExactVelocity{}, rule),
          hexfree::l2_error(system.field(1), system.block(x, 1), ExactPressure{}, rule)};
}

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  // The iterations and the errors of deal.II's step-104, from 8^3 cells on.
  const Result published[] = {{20, 6.0e-3, 1.2e-2}, {22, 7.6e-4, 1.2e-3}, {23, 9.6e-5, 2.3e-4}};
  const int meshes = argc > 1 ? 3 : 2;

  bool agrees = true;
  for (int k = 0; k < meshes; ++k) {
    const Result result = solve(hexfree::cube<3>(context).refined(3 + k));
    agrees = agrees && result.iterations <= published[k].iterations &&
             std::abs(result.velocity_error / published[k].velocity_error - 1) < 0.1 &&
             std::abs(result.pressure_error / published[k].pressure_error - 1) < 0.1;
    if (context.rank() == 0)
      std::printf("%2d^3 cells: %d iterations, L2 errors %.2e and %.2e\n", 8 << k, result.iterations,
                  result.velocity_error, result.pressure_error);
  }
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
