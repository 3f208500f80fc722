// Sound from a point source in the unit cube, heard by three receivers until the first echo comes near:
// u_tt - laplace u = s(t) delta(x - source). In free space u = s(t - r) / (4 pi r) at the distance r.
// On Gauss-Lobatto points the mass matrix is diagonal, so a leapfrog step takes one apply.
//
// `waves stop` ends half way, and `waves resume` goes on from the last checkpoint, on any number of ranks.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <fstream>
#include <iomanip>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include <hexfree/hexfree.hpp>

constexpr double pi = std::numbers::pi;
constexpr double step_size = 0.002;
constexpr int steps = 360;
constexpr hexfree::Coordinates<3> source_at{0.49, 0.51, 0.52};

/// Ricker's wavelet, with a peak frequency of 5.
double wavelet(double time) {
  const double phase = std::pow(5 * pi * (time - 0.25), 2);
  return (1 - 2 * phase) * std::exp(-phase);
}

/// Writes traces.txt. Returns the greatest difference from the wave in free space, as a share of that wave's peak.
double report(const std::vector<hexfree::Coordinates<3>>& receivers, const std::vector<double>& traces) {
  std::ofstream file("traces.txt");
  double worst = 0;
  for (std::size_t k = 0; k < traces.size(); ++k) {
    const std::size_t step = k / receivers.size();
    const auto& [x, y, z] = receivers[k % receivers.size()];
    const double r = std::hypot(x - source_at[0], y - source_at[1], z - source_at[2]);
    worst = std::max(worst, std::abs(4 * pi * r * traces[k] - wavelet(static_cast<double>(step) * step_size - r)));
    file << std::setprecision(17) << traces[k] << ((k + 1) % receivers.size() == 0 ? '\n' : ' ');
  }
  return worst;
}

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const hexfree::Context context(MPI_COMM_WORLD);
  const std::string mode = argc > 1 ? argv[1] : "";
  std::optional<hexfree::Checkpoint> saved;
  if (mode == "resume") saved.emplace(context, "waves.checkpoint");

  const auto mesh = saved ? saved->mesh<3>() : hexfree::cube<3>(context).refined(4);
  const hexfree::Space space(mesh, {.degree = 4});
  const hexfree::MatrixFree<3, double> cells(space, {}, {.quadrature = hexfree::gauss_lobatto(5)});
  const auto stiffness = hexfree::make_operator<4, hexfree::GaussLobatto<5>>(cells, hexfree::Laplace{});
  const hexfree::Jacobi inverse_mass(
      hexfree::make_operator<4, hexfree::GaussLobatto<5>>(cells, hexfree::Mass{}).diagonal());
  const std::vector<hexfree::Coordinates<3>> receivers_at{{0.72, 0.55, 0.5}, {0.35, 0.36, 0.63}, {0.45, 0.6, 0.31}};
  const hexfree::Probes source(cells, {source_at});
  const hexfree::Probes receivers(cells, receivers_at);

  auto u = cells.make_vector();
  auto v = cells.make_vector();  // Half a step behind u.
  auto work = cells.make_vector();
  std::vector<double> traces;  // [step][receiver]
  if (saved) {
    saved->read("u", space, u);
    saved->read("v", space, v);
    traces = saved->numbers("traces");
  }

  hexfree::VtuSeries series(context, "waves.pvd", {.resume = saved.has_value()});
  for (int step = saved ? static_cast<int>(saved->number("step")) : 0; step < steps; ++step) {
    if (step % 60 == 0) {
      hexfree::write_checkpoint("waves.checkpoint", mesh,
                                {{"u", space, u}, {"v", space, v}, {"traces", traces}, {"step", step}});
      series.write(step * step_size, space, {{"u", u}});
    }
    if (mode == "stop" && step == 200) return 0;
    for (const double value : receivers.values(u)) traces.push_back(value);
    stiffness.apply(u, work);
    source.add_sources({-wavelet(step * step_size)}, work);
    work.scale(inverse_mass.inverse_diagonal());
    v.add(-step_size, work);
    u.add(step_size, v);
  }

  if (context.rank() > 0) return 0;
  const double error = report(receivers_at, traces);
  std::printf("The traces differ from the Green's function by %.2f%% of its peak.\n", 100 * error);
  return error < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
