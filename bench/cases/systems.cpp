#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <vector>

#include "meshes.hpp"

namespace hexfree::bench {
namespace {

using Position = Tensor<double, 3>;

/// The flow of deal.II's step-104 on the unit cube, which vanishes on the walls.
struct Vortices {
  static constexpr double pi = std::numbers::pi;

  /// Derivative number n of sin^2(pi t).
  KOKKOS_FUNCTION static double bump(int n, double t) {
    const double factor = n == 0 ? -0.5 : n == 1 ? pi : n == 2 ? 2 * pi * pi : -4 * pi * pi * pi;
    return (n == 0 ? 0.5 : 0) + factor * (n % 2 == 0 ? cos(2 * pi * t) : sin(2 * pi * t));
  }
  /// With 2 more derivatives along the direction `bent`, unless that is -1.
  KOKKOS_FUNCTION static double component(const Position& x, int i, int bent) {
    const auto s = [&](int n, int d) { return bump(n + (d % 3 == bent ? 2 : 0), x[d % 3]); };
    return s(0, i) * (s(0, i + 2) * s(1, i + 1) - s(0, i + 1) * s(1, i + 2));
  }
  KOKKOS_FUNCTION Position operator()(const Position& x) const {
    return {{component(x, 0, -1), component(x, 1, -1), component(x, 2, -1)}};
  }
};

struct VortexPressure {
  KOKKOS_FUNCTION double operator()(const Position& x) const {
    return cos(Vortices::pi * x[0]) * cos(Vortices::pi * x[1]) * cos(Vortices::pi * x[2]);
  }
};

struct VortexForce {
  KOKKOS_FUNCTION Position operator()(const Position& x) const {
    constexpr double pi = Vortices::pi;
    Position f;
    for (int i = 0; i < 3; ++i) {
      f[i] = -pi * sin(pi * x[i]) * cos(pi * x[(i + 1) % 3]) * cos(pi * x[(i + 2) % 3]);
      for (int d = 0; d < 3; ++d) f[i] -= Vortices::component(x, i, d);
    }
    return f;
  }
};

struct Spreading {
  KOKKOS_FUNCTION Position operator()(const Position& x) const { return {{x[0] * x[0], x[0] * x[1], x[2]}}; }
};

struct Slope {
  KOKKOS_FUNCTION double operator()(const Position& x) const { return x[0]; }
};

/// Q2-Q1 has 25 DoFs for each cell.
double cells_per_side(const Suite& suite) { return std::cbrt(suite.dofs / 25); }

/// For u = Spreading and p = 2 Slope, x.Ax is the integral of |grad u|^2 - 2 p div u over the unit cube, which is 3
/// - 6.
Prepared prepare_stokes_apply(Suite& suite, bool warped, Scatter scatter) {
  const auto side = std::max<GlobalIndex>(2, std::llround(cells_per_side(suite)));
  const Mesh<3> mesh = warped ? warped_cube<3>(suite.context, side) : cube<3>(suite.context, side);
  const System<3, double> system({{Space<3>(mesh, {.degree = 2, .components = 3})}, {Space<3>(mesh, {.degree = 1})}},
                                 {.scatter = scatter});
  const auto A = make_operator<2, 1>(system, Stokes<3>{1});
  const auto vectors = std::make_shared<std::vector<Vector<double>>>(2, system.make_vector());
  Vector<double> u = system.block(vectors->front(), 0);
  Vector<double> p = system.block(vectors->front(), 1);
  interpolate(system.field(0), Spreading{}, u);
  interpolate(system.field(1), Slope{}, p);
  p *= 2;
  A.apply(vectors->front(), vectors->back());
  const double energy = vectors->front().dot(vectors->back());
  require_close("x.Ax", energy, -3, 1e-7);
  const auto dofs = static_cast<double>(A.size());
  return {[A, vectors] { A.apply(vectors->front(), vectors->back()); },
          [=](double seconds) {
            return Counters{{"dofs", dofs}, {"energy", energy}, {"dofs_per_second", dofs / seconds}};
          }};
}

/// On the unit cube, refined to about the suite's size, to 1e-8 of the load.
Counters solve_stokes(const Suite& suite) {
  Kokkos::Timer clock;
  const auto refinements = static_cast<int>(std::max(1.0, std::round(std::log2(cells_per_side(suite)))));
  const Mesh<3> mesh = cube<3>(suite.context).refined(refinements);
  const Space<3> velocity(mesh, {.degree = 2, .components = 3});
  const System<3, double> system({{velocity, dirichlet(velocity)}, {Space<3>(mesh, {.degree = 1})}});
  const auto A = make_operator<2, 1>(system, Stokes<3>{1});
  Vector<double> x = system.make_vector();
  Vector<double> b = system.make_vector();
  Vector<double> force = system.block(b, 0);
  add_source(system.field(0), VortexForce{}, force);
  const SaddlePointPreconditioner preconditioner(A);
  const SolverOptions options{.rtol = 1e-8, .null_space = constant_null_space(A)};
  suite.context.fence();
  const double set_up = clock.seconds();

  clock.reset();
  const SolverReport report = flexible_gmres(A, x, b, preconditioner, options);
  suite.context.fence();
  const double seconds = clock.seconds();

  Vector<double> residual = system.make_vector();
  A.apply(x, residual);
  residual -= b;
  const double relative = residual.l2_norm() / b.l2_norm();
  if (!report.converged() || !(relative <= 1.01e-8))
    throw Error("bench", "the solve ended with ", to_string(report.reason), " at the residual ", relative, ".");
  return {{"dofs", A.size()},
          {"gmres_iterations", report.iterations},
          {"setup_seconds", set_up},
          {"solve_seconds", seconds},
          {"dofs_per_second", static_cast<double>(A.size()) / seconds},
          {"velocity_error", l2_error(system.field(0), system.block(x, 0), Vortices{}, gauss(3))},
          {"pressure_error", l2_error(system.field(1), system.block(x, 1), VortexPressure{}, gauss(3))}};
}

}  // namespace

void add_system_cases(Suite& suite) {
  for (const bool warped : {false, true})
    for (const auto& scatter : scatters)
      suite.add(detail::join("apply/stokes/", warped ? "warped/" : "affine/", scatter.first, "/p2"),
                [&suite, warped, scatter] { return prepare_stokes_apply(suite, warped, scatter.second); });
  // The counters are those of the first run, in which a GPU also loads its kernels.
  suite.add("solve/stokes/p2", [&suite] {
    return Prepared{[&suite] { solve_stokes(suite); },
                    [first = solve_stokes(suite)](double /*seconds*/) { return first; }, 1};
  });
}

}  // namespace hexfree::bench
