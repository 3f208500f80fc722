// Cook's membrane: a tapered neo-Hookean panel in plane strain, clamped on the left and sheared on the right.
#include <cmath>
#include <cstdio>
#include <exception>

#include <hexfree/hexfree.hpp>

struct Rubber {
  static constexpr auto evaluate = hexfree::gradients;
  static constexpr int components = 2;
  double mu, kappa;

  template <class Point>
  KOKKOS_FUNCTION auto energy(const Point& q) const {
    const auto F = hexfree::identity + q.get_gradient();
    const auto J = det(F);
    return kappa / 4 * (J * J - 1 - 2 * log(J)) + mu / 2 * (pow(J, -2.0 / 3) * (dot(F, F) + 1) - 3);
  }
};

struct Shear {
  static constexpr int components = 2;
  double traction;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value({{0, typename Point::Number(traction)}});
  }
};

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const auto taper = [](const hexfree::Coordinates<2>& x) {
    return hexfree::Coordinates<2>{48 * x[0], 44 * x[0] + (44 - 28 * x[0]) * x[1]};
  };
  const hexfree::Space space(hexfree::cube<2>(context).transformed(taper, 1).refined(3),
                             {.degree = 2, .components = 2});
  const hexfree::MatrixFree<2, double> matrix_free(space, hexfree::dirichlet(space, {1}));

  const auto panel = hexfree::make_nonlinear<2>(matrix_free, Rubber{.mu = 0.4225, .kappa = 0.4225 * 13 / 6});
  auto u = panel.make_vector();
  auto load = panel.make_vector();
  hexfree::add_boundary_source(matrix_free, {{2}, Shear{1.0 / 16}}, load);
  const auto report = hexfree::newton(panel, u, load);

  double tip = 0;
  const auto nodes = space.owned_node_coordinates();
  const auto displacement = u.to_host();
  for (std::size_t node = 0; node < nodes.size(); ++node)
    if (std::hypot(nodes[node][0] - 48, nodes[node][1] - 60) < 1e-9) tip = displacement[2 * node + 1];
  tip = context.communicator().sum(tip);
  hexfree::write_vtu("hyperelastic.vtu", space, {{"displacement", u}});

  if (context.rank() == 0) {
    for (const auto& note : report.notes()) std::puts(note.c_str());
    std::printf("%d Newton iterations, the tip rises by %.6f mm\n", report.iterations(), tip);
  }
  return report.converged() && std::abs(tip - 13.750515) < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
