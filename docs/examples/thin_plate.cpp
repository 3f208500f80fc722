// A square steel plate of side a = 1 m and thickness 1 mm, clamped all round, under an even load q. It is modelled as
// a solid, with one layer of cells. Kirchhoff's theory has its middle sink by 0.00126 q a^4 / D.
#include <cmath>
#include <cstdio>
#include <exception>

#include <hexfree/petsc.hpp>

constexpr double thickness = 1e-3;  // m
constexpr double load = 1;          // Pa
constexpr double young = 210e9;     // Pa
constexpr double poisson = 0.3;
constexpr double mu = young / (2 + 2 * poisson);
constexpr double rigidity = young * thickness * thickness * thickness / (12 * (1 - poisson * poisson));

int main(int argc, char** argv) try {
  const hexfree::petsc::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  // The cells narrow towards the clamped edges, which keep the plate from thinning.
  const auto narrow = [](const hexfree::Coordinates<3>& p) {
    const auto crowd = [](double t) { return t * t * t * (10 - 15 * t + 6 * t * t); };
    return hexfree::Coordinates<3>{crowd(p[0]), crowd(p[1]), p[2]};
  };
  const auto mesh = hexfree::box<3>(context, {1, 1, thickness}, {8, 8, 1}).transformed(narrow, 1);
  const hexfree::Space space(mesh, {.degree = 4, .components = 3});
  const hexfree::MatrixFree<3, double> cells(space, hexfree::dirichlet(space, {1, 2, 3, 4}));
  const auto A = hexfree::make_operator(cells, hexfree::LinearElasticity<3>{2 * mu * poisson / (1 - 2 * poisson), mu});
  auto u = A.make_vector();
  auto b = A.make_vector();
  const auto weight = KOKKOS_LAMBDA(hexfree::Tensor<double, 3> /*position*/) {
    return hexfree::Tensor<double, 3>{0, 0, -load / thickness};
  };
  hexfree::add_source(cells, weight, b);

  const hexfree::petsc::Solver direct(A.assemble(), hexfree::petsc::direct());
  const auto report = hexfree::conjugate_gradient(A, u, b, direct, {.rtol = 1e-6});

  const double sag = -hexfree::Probes(cells, {{0.5, 0.5, thickness / 2}}).values(u)[2];
  const double coefficient = sag * rigidity / load;
  hexfree::write_vtu("thin_plate.vtu", space, {{"displacement", u}});
  if (context.rank() == 0)
    std::printf("%d iterations, the middle sinks by %.6f q a^4 / D\n", report.iterations, coefficient);
  return report.converged() && std::abs(coefficient / 0.00126 - 1) < 0.02 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
