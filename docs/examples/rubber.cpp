// An eighth of a hollow rubber ball under inner pressure, in SI units, for Poisson's ratios up to 0.5. The displacement
// is Lame's at each of them, where elements without a pressure would lock.
#include <cmath>
#include <cstdio>
#include <exception>
#include <vector>

#include <hexfree/hexfree.hpp>

using Position = hexfree::Tensor<double, 3>;
constexpr double inner = 0.01;
constexpr double outer = 0.02;
constexpr double mu = 1e6;
constexpr double inner_pressure = 1e4;

struct Inflation {
  static constexpr int components = 3;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(-inner_pressure * q.normal());
  }
};

struct Lame {
  double poisson;

  KOKKOS_FUNCTION Position operator()(const Position& x) const {
    const double stress = inner_pressure / (pow(outer / inner, 3) - 1);
    return stress / (2 * mu) * ((1 - 2 * poisson) / (1 + poisson) + pow(outer / norm(x), 3) / 2) * x;
  }
};

/// Three cells, each over a quarter of a cube's face. The planes x, y and z = 0 have the ids 1 to 3, and the inside 4.
hexfree::Mesh<3> eighth_of_ball(const hexfree::Context& context) {
  hexfree::CellList<3> cells{.geometry_degree = 4};
  for (int axis = 0; axis < 3 && context.rank() == 0; ++axis) {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    std::vector<hexfree::GlobalIndex> v(8);
    for (int k = 0; k < 8; ++k) v[k] = 1 << axis | (k & 1) << next | (k >> 1 & 1) << last | (k >> 2) << 3;
    cells.vertices.insert(cells.vertices.end(), v.begin(), v.end());
    cells.faces.push_back({{v[0], v[2], v[4], v[6]}, 1 + next});
    cells.faces.push_back({{v[0], v[1], v[4], v[5]}, 1 + last});
    cells.faces.push_back({{v[0], v[1], v[2], v[3]}, 4});
    for (int node = 0; node < 125; ++node) {
      const int i = node % 5;
      const int j = node / 5 % 5;
      const int k = node / 25;
      Position x;
      x[axis] = 1;
      x[next] = i / 4.0;
      x[last] = j / 4.0;
      x *= (inner + (outer - inner) * k / 4) / norm(x);
      cells.nodes.insert(cells.nodes.end(), {x[0], x[1], x[2]});
    }
  }
  return {context, cells};
}

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const auto mesh = eighth_of_ball(context).refined(3);
  const hexfree::Space displacement(mesh, {.degree = 2, .components = 3});
  const hexfree::Constraints symmetry{.boundaries = {{{1}, {0}}, {{2}, {1}}, {{3}, {2}}}};
  const hexfree::System<3, double> system({{displacement, symmetry}, {hexfree::Space(mesh, {.degree = 1})}});
  auto b = system.make_vector();
  auto load = system.block(b, 0);
  hexfree::add_boundary_source(system.field(0), {{4}, Inflation{}}, load);

  bool agrees = true;
  for (const double poisson : {0.3, 0.4999, 0.5}) {
    const auto A = hexfree::make_operator<2, 1>(system, hexfree::MixedElasticity<3>{mu, poisson});
    auto x = system.make_vector();
    const auto report = hexfree::flexible_gmres(A, x, b, hexfree::SaddlePointPreconditioner(A), {.rtol = 1e-8});

    hexfree::write_vtu("rubber.vtu", displacement, {{"displacement", system.block(x, 0)}});
    const auto& cells = system.field(0);
    const double error = hexfree::l2_error(cells, system.block(x, 0), Lame{poisson}) /
                         hexfree::l2_error(cells, cells.make_vector(), Lame{poisson});
    if (context.rank() == 0)
      std::printf("Poisson's ratio %g: %d iterations, relative error %.1e\n", poisson, report.iterations, error);
    agrees = agrees && report.converged() && report.iterations <= 60 && error < 1e-3;
  }
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
