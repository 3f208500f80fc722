#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "meshes.hpp"

namespace hexfree::bench {
namespace {

/// That of Cook's membrane.
constexpr NeoHooke<3> rubber{.mu = 1, .kappa = 13.0 / 6};

/// The same material, by its energy.
struct RubberEnergy {
  static constexpr Flags evaluate = gradients;
  static constexpr int components = 3;
  NeoHooke<3> material;

  template <class Point>
  KOKKOS_FUNCTION auto energy(const Point& q) const {
    const auto F = identity + q.get_gradient();
    const auto J = det(F);
    const auto root = reciprocal_cbrt(J);
    return material.kappa / 4 * (J * J - 1 - 2 * log(J)) + material.mu / 2 * (root * root * dot(F, F) - 3);
  }
};

/// A smooth displacement with strains of up to 0.3.
struct Displacement {
  KOKKOS_FUNCTION Tensor<double, 3> operator()(const Tensor<double, 3>& x) const {
    return {{0.1 * sin(3 * x[1]), 0.1 * x[0] * x[2], 0.1 * cos(2 * x[0] + x[2])}};
  }
};

struct DeadTraction {
  static constexpr int components = 3;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(Tensor<double, 3>{{0.05, 0, -0.05}});
  }
};

/// The product is checked against a difference quotient of the residual.
template <int degree, class Functor>
Prepared prepare_tangent(Suite& suite, Scatter scatter, const Functor& functor) {
  const MatrixFree<3, double> matrix_free(space_for<3>(suite, "warped", degree, 3), {}, {.scatter = scatter});
  const auto solid = make_nonlinear<degree>(matrix_free, functor);
  const auto vectors = std::make_shared<std::vector<Vector<double>>>(2, solid.make_vector());
  Vector<double>& u = vectors->front();
  Vector<double>& y = vectors->back();
  interpolate(matrix_free, Displacement{}, u);
  const auto work_at = [&](double factor) {
    Vector<double> near = u;
    near *= factor;
    solid.residual(near, y);
    return u.dot(y);
  };
  const double quotient = (work_at(1 + 1e-4) - work_at(1 - 1e-4)) / 2e-4;
  const auto tangent = solid.linearize(u);
  tangent.apply(u, y);
  const double energy = u.dot(y);
  require_close("x.Ax", energy, quotient, 1e-6);

  const auto dofs = static_cast<double>(solid.size());
  const double bytes = suite.context.communicator().sum(static_cast<double>(tangent.memory_consumption()));
  return {
      [tangent, vectors] { tangent.apply(vectors->front(), vectors->back()); },
      [=](double seconds) {
        return Counters{
            {"dofs", dofs}, {"energy", energy}, {"bytes_per_dof", bytes / dofs}, {"dofs_per_second", dofs / seconds}};
      }};
}

/// From no mesh to the solution: the warped cube of 3 cells a side, refined to about the suite's size, is clamped at
/// z = 0 and carries a dead traction on z = 1, in two load steps.
Counters solve_cube(const Suite& suite) {
  const Kokkos::Timer clock;
  const auto refinements = static_cast<int>(std::max(0.0, std::round(std::log2(std::cbrt(suite.dofs / 3) / 6))));
  const Space<3> space(warped_cube<3>(suite.context, 3).refined(refinements), {.degree = 2, .components = 3});
  const MatrixFree<3, double> matrix_free(space, dirichlet(space, {5}));
  const auto solid = make_nonlinear<2>(matrix_free, rubber);
  Vector<double> u = solid.make_vector();
  Vector<double> load = solid.make_vector();
  add_boundary_source(matrix_free, {{6}, DeadTraction{}}, load);
  const NewtonReport report = newton(solid, u, load, {.rtol = 1e-8, .load_steps = 2});
  suite.context.fence();
  const double seconds = clock.seconds();

  Vector<double> residual = solid.make_vector();
  solid.residual(u, residual);
  residual -= load;
  const double relative = residual.l2_norm() / load.l2_norm();
  if (!report.converged() || !(relative <= 1.001e-8))
    throw Error("bench", "Newton's method ended with ", to_string(report.reason), " at the residual ", relative, ".");
  return {{"dofs", solid.size()},
          {"total_seconds", seconds},
          {"dofs_per_second", static_cast<double>(solid.size()) / seconds},
          {"newton_iterations", report.iterations()},
          {"cg_iterations", report.linear_iterations()},
          {"residual", relative},
          {"load_dot_u", load.dot(u)}};
}

/// The counters are those of the first run, in which a GPU also loads its kernels.
Prepared prepare_newton(Suite& suite) {
  return {[&suite] { solve_cube(suite); }, [first = solve_cube(suite)](double /*seconds*/) { return first; }, 1};
}

template <int degree, class Functor>
void add_tangent(Suite& suite, const char* name, const Functor& functor) {
  for (const auto& scatter : scatters)
    suite.add(detail::join("apply/", name, "/warped/", scatter.first, "/p", degree),
              [&suite, scatter, functor] { return prepare_tangent<degree>(suite, scatter.second, functor); });
}

}  // namespace

void add_nonlinear_cases(Suite& suite) {
  add_tangent<1>(suite, "tangent", rubber);
  add_tangent<2>(suite, "tangent", rubber);
  add_tangent<3>(suite, "tangent", rubber);
  add_tangent<2>(suite, "tangent_of_energy", RubberEnergy{rubber});
  suite.add("newton/neo_hooke/p2", [&suite] { return prepare_newton(suite); });
}

}  // namespace hexfree::bench
