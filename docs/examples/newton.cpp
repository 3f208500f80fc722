// Solves -laplace(u) + u^3 = f by Newton's method. The solution is u = 3 sin(1 + x + 2y).
#include <cstdio>
#include <exception>

#include <hexfree/hexfree.hpp>

struct Residual {
  static constexpr auto evaluate = hexfree::values | hexfree::gradients;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(q.get_gradient());
    q.submit_value(q.get_value() * q.get_value() * q.get_value());
  }
};

struct Jacobian {
  static constexpr auto evaluate = hexfree::values | hexfree::gradients;
  hexfree::PointData<double> slope;  // 3 u^2 at each point.

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(q.get_gradient());
    q.submit_value(slope(q) * q.get_value());
  }
};

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const hexfree::Space space(hexfree::cube<2>(context).refined(4), {.degree = 4});
  const hexfree::MatrixFree<2, double> matrix_free(space, hexfree::dirichlet(space));
  const auto F = hexfree::make_operator<4>(matrix_free, Residual{});
  const auto multigrid = hexfree::make_multigrid<4>(matrix_free, hexfree::Helmholtz{10});

  const auto exact = KOKKOS_LAMBDA(hexfree::Tensor<double, 2> p) { return 3 * sin(1 + p[0] + 2 * p[1]); };
  const auto f = KOKKOS_LAMBDA(hexfree::Tensor<double, 2> p) { return exact(p) * (5 + exact(p) * exact(p)); };
  const auto slope = KOKKOS_LAMBDA(const hexfree::SamplePoint<2, 1>& q) { return 3 * q.get_value() * q.get_value(); };
  auto u = F.make_vector();
  auto b = F.make_vector();
  auto residual = F.make_vector();
  auto step = F.make_vector();
  hexfree::interpolate_dirichlet(matrix_free, exact, u);
  hexfree::add_source(matrix_free, f, b);

  int steps = 0;
  for (; steps < 20; ++steps) {
    F.apply_plain(u, residual);
    residual -= b;
    if (residual.l2_norm() < 1e-11) break;
    const auto J = hexfree::make_operator<4>(matrix_free, Jacobian{hexfree::make_point_data(matrix_free, u, slope)});
    step = 0;
    hexfree::conjugate_gradient(J, step, residual, multigrid, {.rtol = 1e-8});
    u -= step;
  }

  const double error = hexfree::l2_error(matrix_free, u, exact);
  if (context.rank() == 0) std::printf("%d Newton steps, L2 error %.1e\n", steps, error);
  return steps < 20 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
