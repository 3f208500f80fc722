// The temperature in the wall of a pipe. docs/tutorial.md explains each step, and derives the exact solution.
#include <cstdio>
#include <exception>

#include <hexfree/hexfree.hpp>

using Position = hexfree::Tensor<double, 2>;
constexpr int bore = 1;
constexpr int outside = 2;

struct Conduction {
  static constexpr auto evaluate = hexfree::gradients;
  double conductivity;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(conductivity * q.get_gradient());
  }
};

struct Cooling {
  double transfer;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(transfer * q.get_value());
  }
};

struct HeatFromAir {
  double flux;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(flux);
  }
};

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const auto print = [&](const char* name, double value) {
    if (context.rank() == 0) std::printf("%s: %.6g\n", name, value);
  };

  const auto mesh = hexfree::shell<2>(context, 4).refined(1);
  const hexfree::Space space(mesh, {.degree = 4});
  const hexfree::MatrixFree<2, double> matrix_free(space, hexfree::dirichlet(space, {bore}));
  print("DoFs", static_cast<double>(space.global_size()));
  print("area", hexfree::volume(matrix_free));

  const Conduction conduction{.conductivity = 2};
  const hexfree::BoundaryTerm<2> cooling({outside}, Cooling{.transfer = 10});
  const auto A = hexfree::make_operator<4>(matrix_free, conduction, {cooling});
  const auto ones = A.make_vector(1);
  auto loss = A.make_vector();
  A.apply_plain(ones, loss);
  print("loss at T = 1", loss.dot(ones));

  const auto at_bore = KOKKOS_LAMBDA(Position x) { return 100 + 40 * x[0]; };
  const auto source = KOKKOS_LAMBDA(Position /*x*/) { return 40.0; };
  auto T = A.make_vector();
  auto b = A.make_vector();
  hexfree::interpolate_dirichlet(matrix_free, at_bore, T);
  hexfree::add_source(matrix_free, source, b);
  hexfree::add_boundary_source(matrix_free, {{outside}, HeatFromAir{.flux = 10 * 20}}, b);
  A.condense(T, b);
  print("hottest given value", T.linfty_norm());

  const auto multigrid = hexfree::make_multigrid<4>(matrix_free, conduction, {cooling});
  const auto report = hexfree::conjugate_gradient(A, T, b, multigrid, {.rtol = 1e-10});
  for (const auto& note : report.notes()) std::fprintf(stderr, "%s\n", note.c_str());
  if (!report.converged()) return 1;
  print("iterations", report.iterations);

  const hexfree::Probes probes(matrix_free, {{0.75, 0}, {-0.75, 0}});
  const auto temperatures = probes.values(T);
  print("T on the right", temperatures[0]);
  print("T on the left", temperatures[1]);

  const auto file = hexfree::write_vtu("pipe.vtu", space, {{"T", T}});
  if (context.rank() == 0) std::printf("open %s\n", file.c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
