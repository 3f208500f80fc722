// Solves -laplace(u) = f on a Gmsh mesh, with f and the boundary values of u = sin(k (x + 2y + 3z)).
#include <cmath>
#include <cstdio>
#include <exception>

#include <hexfree/hexfree.hpp>

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const auto mesh = hexfree::read_mesh<3>(context, argc > 1 ? argv[1] : "bracket.msh");
  const hexfree::Space space(mesh, {.degree = 3});
  const hexfree::MatrixFree<3, double> matrix_free(space, hexfree::dirichlet(space));
  const auto A = hexfree::make_operator<3>(matrix_free, hexfree::Laplace{});

  const double k = 0.02;
  const auto u = KOKKOS_LAMBDA(hexfree::Tensor<double, 3> p) { return sin(k * (p[0] + 2 * p[1] + 3 * p[2])); };
  const auto f = KOKKOS_LAMBDA(hexfree::Tensor<double, 3> p) { return 14 * k * k * u(p); };
  auto x = A.make_vector();
  auto b = A.make_vector();
  hexfree::interpolate_dirichlet(matrix_free, u, x);
  hexfree::add_source(matrix_free, f, b);
  A.condense(x, b);

  const auto report = hexfree::conjugate_gradient(A, x, b, hexfree::make_multigrid<3>(matrix_free, hexfree::Laplace{}));
  const double error = hexfree::l2_error(matrix_free, x, u) / std::sqrt(hexfree::volume(matrix_free));
  hexfree::write_vtu("poisson.vtu", space, {{"u", x}});
  if (context.rank() == 0) std::printf("%d iterations, mean error %.1e\n", report.iterations, error);
  return report.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
