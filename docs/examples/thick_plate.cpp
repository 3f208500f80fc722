// NAFEMS LE10: a quarter of a thick elliptic plate with a hole, under a pressure of 1 MPa. Lengths are in m, and
// stresses in MPa. At the top of the hole's edge on the x axis, the benchmark has sigma_yy = -5.38 MPa.
#include <cmath>
#include <cstdio>
#include <exception>

#include <hexfree/hexfree.hpp>

constexpr double young = 210e3;
constexpr double poisson = 0.3;
constexpr double mu = young / (2 + 2 * poisson);
constexpr double lambda = 2 * mu * poisson / (1 - 2 * poisson);

struct Pressure {
  static constexpr int components = 3;
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(-q.normal());
  }
};

struct Stress {
  KOKKOS_FUNCTION hexfree::Matrix<double, 3> operator()(const hexfree::SamplePoint<3, 3>& q) const {
    return 2 * mu * q.get_symmetric_gradient() + lambda * q.get_divergence() * hexfree::identity;
  }
};

struct VonMises {
  KOKKOS_FUNCTION double operator()(const hexfree::SamplePoint<3, 3>& q) const {
    return sqrt(1.5) * hexfree::norm(hexfree::deviatoric_part(Stress()(q)));
  }
};

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const auto mesh = hexfree::read_mesh<3>(context, argc > 1 ? argv[1] : "le10.msh").refined(1);
  const hexfree::Space space(mesh, {.degree = 3, .components = 3});
  const hexfree::Constraints supports{{{{mesh.boundary_id("AB")}, {0}},
                                       {{mesh.boundary_id("DC")}, {1}},
                                       {{mesh.boundary_id("BC")}, {0, 1}},
                                       {{mesh.part_id("midline")}, {2}}}};
  const hexfree::MatrixFree<3, double> cells(space, supports);
  const hexfree::LinearElasticity<3> steel{lambda, mu};
  const auto A = hexfree::make_operator(cells, steel);
  auto u = A.make_vector();
  auto b = A.make_vector();
  hexfree::add_boundary_source(cells, {{mesh.boundary_id("upper")}, Pressure{}}, b);
  const auto report = hexfree::conjugate_gradient(A, u, b, hexfree::make_multigrid(cells, steel), {.rtol = 1e-9});

  const double sigma_yy = hexfree::Probes(cells, {{2, 0, 0.3}}).evaluate<3>(u, Stress{})[0][1][1];
  const double support = hexfree::reaction(cells, A, u, {mesh.part_id("midline")})[2];
  hexfree::write_vtu("plate.vtu", space,
                     {{"displacement", u}, {"von Mises", hexfree::derive<3>(cells, u, VonMises{})}});
  if (context.rank() == 0)
    std::printf("%d iterations, sigma_yy %.3f MPa, the middle line carries %.4f MN\n", report.iterations, sigma_yy,
                support);
  return report.converged() && std::abs(sigma_yy / -5.38 - 1) < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
