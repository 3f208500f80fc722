// Solves -laplace(u) = 1 in the unit cube, with u = 0 on its boundary. The README shows this program whole.
#include <cstdio>

#include <hexfree/hexfree.hpp>

struct Diffusion {  // The weak form grad u . grad v, at one quadrature point
  static constexpr auto evaluate = hexfree::gradients;
  KOKKOS_FUNCTION void operator()(auto& q) const { q.submit_gradient(q.get_gradient()); }
};

int main(int argc, char** argv) {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const hexfree::Space space(hexfree::cube<3>(context).refined(4), {.degree = 3});
  const hexfree::MatrixFree<3, double> matrix_free(space, hexfree::dirichlet(space));
  const auto A = hexfree::make_operator<3>(matrix_free, Diffusion{});  // 3 is the degree
  auto u = A.make_vector();
  auto b = A.make_vector();
  const auto source = KOKKOS_LAMBDA(hexfree::Tensor<double, 3> /*position*/) { return 1.0; };
  hexfree::add_source(matrix_free, source, b);
  const auto report = hexfree::conjugate_gradient(A, u, b, hexfree::make_multigrid<3>(matrix_free, Diffusion{}));
  const double middle = hexfree::Probes(matrix_free, {{0.5, 0.5, 0.5}}).values(u)[0];
  std::printf("u = %.6f in the middle, after %d iterations\n", middle, report.iterations);
}
