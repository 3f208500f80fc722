// Implicit Euler for the heat equation, with steps that grow. The multigrid follows each new step by an update.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>

#include <hexfree/hexfree.hpp>

/// The slowest mode of the unit square, which has the eigenvalue 2 pi^2.
struct Mode {
  double height;

  KOKKOS_FUNCTION double operator()(const hexfree::Tensor<double, 2>& x) const {
    constexpr double pi = std::numbers::pi;
    return height * sin(pi * x[0]) * sin(pi * x[1]);
  }
};

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const hexfree::Space space(hexfree::cube<2>(context).refined(6), {.degree = 2});
  const hexfree::MatrixFree<2, double> matrix_free(space, hexfree::dirichlet(space));
  const auto mass = hexfree::make_operator(matrix_free, hexfree::Mass{});
  auto u = mass.make_vector();
  auto b = mass.make_vector();
  hexfree::interpolate(matrix_free, Mode{1}, u);
  matrix_free.set_constrained_values(0, u);

  const hexfree::MultigridHierarchy hierarchy(matrix_free);
  auto multigrid = hexfree::make_multigrid(hierarchy, hexfree::Helmholtz{1});
  const auto for_steady_state = hexfree::make_multigrid(hierarchy, hexfree::Laplace{});

  double height = 1;
  bool converged = true;
  for (const double step : {0.001, 0.004, 0.016, 0.064}) {
    const hexfree::Helmholtz physics{1 / step};
    multigrid.update(physics);

    mass.apply(u, b);
    b /= step;
    converged &= hexfree::conjugate_gradient(hexfree::make_operator(matrix_free, physics), u, b, multigrid).converged();
    height /= 1 + step * 2 * std::numbers::pi * std::numbers::pi;
  }
  double error = hexfree::l2_error(matrix_free, u, Mode{height});
  hexfree::write_vtu("time_steps.vtu", space, {{"u", u}});

  // The steady state under a source of the same shape.
  b = 0;
  hexfree::add_source(matrix_free, Mode{2 * std::numbers::pi * std::numbers::pi}, b);
  const auto laplace = hexfree::make_operator(matrix_free, hexfree::Laplace{});
  converged &= hexfree::conjugate_gradient(laplace, u, b, for_steady_state).converged();
  error = std::max(error, hexfree::l2_error(matrix_free, u, Mode{1}));

  if (context.rank() == 0) std::printf("L2 error %.1e\n", error);
  return converged && error < 1e-6 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
