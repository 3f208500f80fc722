// A steel bracket is clamped to a wall and loaded at its tip. Lengths are in mm, and forces in N.
// The wall must carry the whole load: 5 N/mm^2 on 20 mm x 16 mm.
#include <cstdio>
#include <exception>
#include <string>

#include <hexfree/hexfree.hpp>

struct Traction {
  static constexpr int components = 3;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value({{0, -5, 0}});
  }
};

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const auto mesh =
      hexfree::read_mesh<3>(context, argc > 1 ? argv[1] : "bracket.msh").refined(argc > 2 ? std::stoi(argv[2]) : 0);
  const hexfree::Space space(mesh, {.degree = 2, .components = 3});
  const hexfree::MatrixFree<3, double> matrix_free(space, hexfree::dirichlet(space, {mesh.boundary_id("wall")}));

  const hexfree::LinearElasticity<3> steel{.lambda = 121'000, .mu = 81'000};
  const auto A = hexfree::make_operator(matrix_free, steel);
  auto u = A.make_vector();
  auto b = A.make_vector();
  hexfree::add_boundary_source(matrix_free, {{mesh.boundary_id("tip")}, Traction{}}, b);
  const auto report = hexfree::conjugate_gradient(A, u, b, hexfree::make_multigrid(matrix_free, steel), {.rtol = 1e-9});
  hexfree::write_vtu("bracket.vtu", space, {{"displacement", u}});
  const double reaction = hexfree::reaction(matrix_free, A, u, {mesh.boundary_id("wall")})[1];
  const double largest = u.linfty_norm();
  if (context.rank() == 0)
    std::printf("%d iterations, largest displacement %.4f mm, the wall carries %.2f N\n", report.iterations, largest,
                reaction);
  return report.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
