// NAFEMS FV32: the six lowest frequencies of a tapered steel membrane that is clamped at its wide end.
#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>

#include <hexfree/petsc.hpp>

constexpr double young = 200e9;  // Pa
constexpr double poisson = 0.3;
constexpr double density = 8000;                                                  // kg / m^3
constexpr double benchmark[] = {44.623, 130.03, 162.70, 246.05, 379.90, 391.44};  // Hz

int main(int argc, char** argv) try {
  const hexfree::petsc::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  // The corners are (0, 0), (10, 2), (10, 3) and (0, 5), in m.
  const auto taper = [](const hexfree::Coordinates<2>& p) {
    return hexfree::Coordinates<2>{10 * p[0], 2 * p[0] + (5 - 4 * p[0]) * p[1]};
  };
  const auto mesh = hexfree::box<2>(context, {1, 1}, {2, 1}).transformed(taper, 1).refined(4);
  const hexfree::Space space(mesh, {.degree = 2, .components = 2});
  const hexfree::MatrixFree<2, double> cells(space, hexfree::dirichlet(space, {1}));
  // Plane stress is plane strain with another first Lame constant.
  const hexfree::LinearElasticity<2> steel{young * poisson / (1 - poisson * poisson), young / (2 + 2 * poisson)};

  const auto K = hexfree::make_operator(cells, steel);
  const auto M = hexfree::make_operator(cells, hexfree::VectorMass<2>{density});
  const auto modes = hexfree::petsc::lowest_eigenpairs(K, M, hexfree::make_multigrid(cells, steel), 6);

  hexfree::write_vtu("modes.vtu", space, {{"first", modes.vectors[0]}, {"sixth", modes.vectors[5]}});
  bool all_agree = true;
  for (int k = 0; k < 6; ++k) {
    const double hertz = std::sqrt(modes.values[k]) / (2 * std::numbers::pi);
    all_agree = all_agree && std::abs(hertz / benchmark[k] - 1) < 1e-3;
    if (context.rank() == 0) std::printf("mode %d: %.3f Hz, benchmark %.3f Hz\n", k + 1, hertz, benchmark[k]);
  }
  return all_agree ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
