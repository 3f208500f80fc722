// Steady flow past a disc in a channel, at a Reynolds number of 20: the benchmark 2D-1 of Schäfer and Turek.
#include <cmath>
#include <cstdio>
#include <exception>

#include <hexfree/hexfree.hpp>

using Position = hexfree::Tensor<double, 2>;

struct Inflow {
  KOKKOS_FUNCTION Position operator()(const Position& x) const {
    return {{1.2 * x[1] * (0.41 - x[1]) / (0.41 * 0.41), 0}};
  }
};

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const auto mesh = hexfree::read_mesh<2>(context, argc > 1 ? argv[1] : "cylinder.msh").refined(1);
  const int inlet = mesh.boundary_id("inlet");
  const int walls = mesh.boundary_id("walls");
  const int disc = mesh.boundary_id("disc");
  const hexfree::Space velocity(mesh, {.degree = 3, .components = 2});
  const hexfree::Space pressure(mesh, {.degree = 2});
  const hexfree::System<2, double> system({{velocity, hexfree::dirichlet(velocity, {inlet, walls, disc})}, {pressure}});

  const hexfree::NavierStokes<2> fluid{.viscosity = 1e-3};
  const auto F = hexfree::make_nonlinear<3, 2>(system, fluid);
  auto x = system.make_vector();
  auto boundary_values = system.make_vector();
  auto given_velocity = system.block(boundary_values, 0);
  hexfree::interpolate_dirichlet(system.field(0), {inlet}, Inflow{}, given_velocity);
  const auto report = hexfree::newton(F, x, system.make_vector(), boundary_values);

  // The reaction is the disc's force on the fluid.
  const auto force = hexfree::reaction(system.field(0), F, x, {disc});
  const double drag = -2 * force[0] / (0.2 * 0.2 * 0.1);
  const double lift = -2 * force[1] / (0.2 * 0.2 * 0.1);
  const auto p = hexfree::Probes(system.field(1), {{0.15, 0.2}, {0.25, 0.2}}).values(system.block(x, 1));
  const double difference = p[0] - p[1];

  hexfree::write_vtu("cylinder.vtu", mesh,
                     {{"velocity", velocity, system.block(x, 0)}, {"pressure", pressure, system.block(x, 1)}});
  if (context.rank() == 0) {
    for (const auto& note : report.notes()) std::puts(note.c_str());
    std::printf("%d Newton and %d GMRES iterations\n", report.iterations(), report.linear_iterations());
    std::printf("drag %.6f, lift %.7f, pressure difference %.7f\n", drag, lift, difference);
  }
  const bool agrees = std::abs(drag / 5.57953523384 - 1) < 1e-4 && std::abs(lift / 0.010618948146 - 1) < 1e-2 &&
                      std::abs(difference / 0.11752016697 - 1) < 1e-3;
  return report.converged() && agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
