// Solves -laplace(u) + u^3 = f by Newton's method. The solution is u = 3 sin(1 + x + 2y).
#include <cstdio>
#include <exception>

#include <hexfree/hexfree.hpp>

struct Reaction {
  static constexpr auto evaluate = hexfree::values | hexfree::gradients;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(q.get_gradient());
    q.submit_value(pow(q.get_value(), 3));
  }
};

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const hexfree::Space space(hexfree::cube<2>(context).refined(4), {.degree = 4});
  const hexfree::MatrixFree<2, double> matrix_free(space, hexfree::dirichlet(space));
  const auto exact = KOKKOS_LAMBDA(hexfree::Tensor<double, 2> p) { return 3 * sin(1 + p[0] + 2 * p[1]); };
  const auto f = KOKKOS_LAMBDA(hexfree::Tensor<double, 2> p) { return exact(p) * (5 + exact(p) * exact(p)); };

  const auto F = hexfree::make_nonlinear<4>(matrix_free, Reaction{});
  auto u = F.make_vector();
  auto load = F.make_vector();
  hexfree::interpolate_dirichlet(matrix_free, exact, u);
  hexfree::add_source(matrix_free, f, load);
  const auto report = hexfree::newton(F, u, load, {.rtol = 1e-12});

  const double error = hexfree::l2_error(matrix_free, u, exact);
  hexfree::write_vtu("newton.vtu", space, {{"u", u}});
  if (context.rank() == 0) std::printf("%d Newton steps, L2 error %.1e\n", report.iterations(), error);
  return report.converged() && error < 1e-8 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
