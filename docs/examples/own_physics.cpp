// Solves -div(a grad u) + sigma u = f with a = 1 + |x|^2 in a shell, and a Robin condition on its outside.
// The solution is u = |x|^2.
#include <cstdio>
#include <exception>

#include <hexfree/hexfree.hpp>

struct DiffusionReaction {
  static constexpr auto evaluate = hexfree::values | hexfree::gradients | hexfree::coordinates;
  double sigma;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient((1 + dot(q.coordinates(), q.coordinates())) * q.get_gradient());
    q.submit_value(typename Point::Number(sigma) * q.get_value());
  }
};

// The condition a du/dn + alpha u = g gives a term of the operator, and one of the right-hand side.
struct Robin {
  double alpha;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(alpha * q.get_value());
  }
};

struct RobinData {
  double alpha;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const auto x = q.coordinates();
    q.submit_value((1 + dot(x, x)) * 2 * dot(x, q.normal()) + alpha * dot(x, x));
  }
};

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const hexfree::Space space(hexfree::shell<3>(context, 2), {.degree = 4});
  const int inside = 1;
  const int outside = 2;
  const hexfree::MatrixFree<3, double> matrix_free(space, hexfree::dirichlet(space, {inside}));

  const hexfree::BoundaryTerm<3> robin({outside}, Robin{2});
  const auto A = hexfree::make_operator<4>(matrix_free, DiffusionReaction{10}, {robin});
  const auto multigrid = hexfree::make_multigrid<4>(matrix_free, DiffusionReaction{10}, {robin});

  const auto u = KOKKOS_LAMBDA(hexfree::Tensor<double, 3> p) { return dot(p, p); };
  const auto f = KOKKOS_LAMBDA(hexfree::Tensor<double, 3> p) { return -(6 + 10 * dot(p, p)) + 10 * u(p); };
  auto x = A.make_vector();
  auto b = A.make_vector();
  hexfree::interpolate_dirichlet(matrix_free, u, x);
  hexfree::add_source(matrix_free, f, b);
  hexfree::add_boundary_source(matrix_free, {{outside}, RobinData{2}}, b);
  A.condense(x, b);
  const auto report = hexfree::conjugate_gradient(A, x, b, multigrid);

  const double error = hexfree::l2_error(matrix_free, x, u);
  hexfree::write_vtu("own_physics.vtu", space, {{"u", x}});
  if (context.rank() == 0) std::printf("%d iterations, L2 error %.1e\n", report.iterations, error);
  return report.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
