// Solve, estimate, mark and refine on the L-shaped domain, whose solution r^(2/3) sin(2 phi / 3) is singular at the
// inner corner. At degree 2 the gradient's error falls like 1 / DoFs, and on uniform meshes like DoFs^(-1/3).
#include <array>
#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>
#include <vector>

#include <hexfree/hexfree.hpp>

using Vec = hexfree::Tensor<double, 2>;

// From 0 to 3 pi / 2.
KOKKOS_INLINE_FUNCTION double angle(const Vec& p) { return atan2(-p[0] - p[1], p[1] - p[0]) + 0.75 * std::numbers::pi; }

struct Solution {
  KOKKOS_FUNCTION double operator()(const Vec& p) const { return cbrt(dot(p, p)) * sin(2 * angle(p) / 3); }
};

struct SquaredGradientError {
  KOKKOS_FUNCTION double operator()(const hexfree::SamplePoint<2, 1>& q) const {
    const Vec p = q.coordinates();
    const Vec error =
        q.get_gradient() - 2 / (3 * pow(dot(p, p), 1.0 / 6)) * Vec{{-sin(angle(p) / 3), cos(angle(p) / 3)}};
    return dot(error, error);
  }
};

hexfree::Mesh<2> l_shape(const hexfree::Context& context) {
  hexfree::CellList<2> cells;
  if (context.rank() == 0) {
    cells.vertices = {0, 1, 2, 3, 2, 3, 5, 6, 3, 4, 6, 7};
    cells.nodes = {-1, -1, 0, -1, -1, 0, 0, 0, -1, 0, 0, 0, -1, 1, 0, 1, 0, 0, 1, 0, 0, 1, 1, 1};
  }
  return {context, cells};
}

// Returns the slope of the error against the DoFs, from 2000 DoFs on.
double refine_and_solve(const hexfree::Context& context, bool uniform) {
  hexfree::Forest forest(l_shape(context).refined());
  std::vector<std::array<double, 2>> logs;
  for (hexfree::GlobalIndex dofs = 0; dofs < 20'000;) {
    const hexfree::Space space(forest.mesh(), {.degree = 2});
    const hexfree::MatrixFree<2, double> matrix_free(space, hexfree::dirichlet(space));
    const auto A = hexfree::make_operator(matrix_free, hexfree::Laplace{});
    auto u = A.make_vector();
    auto b = A.make_vector();
    hexfree::interpolate_dirichlet(matrix_free, Solution{}, u);
    A.condense(u, b);
    hexfree::conjugate_gradient(A, u, b, hexfree::make_multigrid(matrix_free, hexfree::Laplace{}));

    dofs = space.global_size();
    const double error = std::sqrt(hexfree::integral(matrix_free, u, SquaredGradientError{}));
    if (context.rank() == 0)
      std::printf("%s %lld %.4e\n", uniform ? "uniform" : "adaptive", static_cast<long long>(dofs), error);
    if (dofs >= 2000) logs.push_back({std::log(dofs), std::log(error)});
    if (dofs < 4000 && !uniform) hexfree::write_vtu("adaptive.vtu", space, {{"u", u}});

    const std::vector<double> indicators = hexfree::estimate_error(matrix_free, u);
    forest.adapt(uniform ? hexfree::mark_by_cell_fraction(context, indicators, 1)
                         : hexfree::mark_by_error_fraction(context, indicators, 0.6));
  }
  return (logs.back()[1] - logs.front()[1]) / (logs.back()[0] - logs.front()[0]);
}

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const double uniform = refine_and_solve(context, true);
  const double adaptive = refine_and_solve(context, false);
  if (context.rank() == 0) std::printf("slopes: uniform %.2f, adaptive %.2f\n", uniform, adaptive);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
