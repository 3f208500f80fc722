// An application with its own mesh arrays, Views, stream, communicator and time loop solves the heat equation
// u_t = laplace(u) on the unit square. Its ranks form two teams, which take different time steps.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <memory>
#include <numbers>
#include <stdexcept>
#include <vector>

#include <hexfree/hexfree.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
using std::numbers::pi;

template <class T>
Kokkos::View<T*> on_device(const std::vector<T>& values) {
  Kokkos::View<T*> view("application", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

// One rank's rows of a grid of biquadratic cells. Its nodes are numbered row by row, and its top row of nodes
// belongs to the next rank.
struct Strip {
  static constexpr int columns = 16;
  static constexpr int rows = 16;
  static constexpr int width = 2 * columns + 1;
  std::int64_t owned = 2 * rows * width;
  std::vector<std::int64_t> ghosts;
  std::vector<int> cell_nodes;
  std::vector<double> corners;
  std::vector<int> boundary_nodes;

  Strip(int rank, int ranks) {
    const bool top = rank + 1 == ranks;
    for (int i = 0; i < width && !top; ++i) ghosts.push_back((rank + 1) * owned + i);
    if (top) owned += width;
    for (int row = 0; row < rows; ++row)
      for (int column = 0; column < columns; ++column) {
        for (int k = 0; k < 9; ++k) cell_nodes.push_back((2 * row + k / 3) * width + 2 * column + k % 3);
        for (const int y : {rank * rows + row, rank * rows + row + 1})
          for (const int x : {column, column + 1})
            corners.insert(corners.end(), {1.0 * x / columns, 1.0 * y / (ranks * rows)});
      }
    for (int node = 0; node < owned; ++node)
      if (node % width % (width - 1) == 0 || (rank == 0 && node < width) || (top && node >= owned - width))
        boundary_nodes.push_back(node);
  }
};

// The L2 error at t = 0.05, after Crank-Nicolson steps: (K + 2/dt M) u_next = -(K - 2/dt M) u.
double heat_error(MPI_Comm team, const Exec& stream, int steps) {
  const hexfree::Context context(team, stream);
  const Strip strip(context.rank(), context.ranks());
  const auto layout = std::make_shared<hexfree::Partitioner>(context.communicator(), strip.owned, strip.ghosts);
  const hexfree::CellViews cells{.degree = 2,
                                 .partitioner = layout,
                                 .dof_indices = on_device(strip.cell_nodes),
                                 .nodes = on_device(strip.corners),
                                 .dirichlet_dofs = on_device(strip.boundary_nodes)};
  const hexfree::MatrixFree<2, double> matrix_free(context, cells);

  const Kokkos::View<double*> temperature("temperature", layout->local_size());
  hexfree::Vector<double> u(context, layout, temperature);

  const double dt = 0.05 / steps;
  const auto implicit_part = hexfree::make_operator<2>(matrix_free, hexfree::Helmholtz{2 / dt});
  const auto explicit_part = hexfree::make_operator<2>(matrix_free, hexfree::Helmholtz{-2 / dt});
  const auto multigrid = hexfree::make_multigrid<2>(matrix_free, hexfree::Helmholtz{2 / dt});
  hexfree::ConjugateGradient<double> solver;
  auto b = matrix_free.make_vector();

  const auto start = KOKKOS_LAMBDA(hexfree::Tensor<double, 2> p) { return sin(pi * p[0]) * sin(pi * p[1]); };
  hexfree::interpolate(matrix_free, start, u);
  for (int step = 0; step < steps; ++step) {
    explicit_part.apply(u, b);
    b *= -1;
    matrix_free.set_constrained_values(0, b);
    if (!solver.solve(implicit_part, u, b, multigrid).converged()) throw std::runtime_error("a step did not converge");
  }

  // The application's own kernel, on the same stream, undoes the exact decay.
  const double growth = std::exp(2 * pi * pi * 0.05);
  Kokkos::parallel_for(
      "application", Kokkos::RangePolicy<Exec>(stream, 0, strip.owned),
      KOKKOS_LAMBDA(int i) { temperature(i) *= growth; });
  return hexfree::l2_error(matrix_free, u, start) / growth;
}

void run_teams(const Exec& stream) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm team = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &team);
  const int steps = rank % 2 == 0 ? 20 : 40;
  const double error = heat_error(team, stream, steps);
  if (rank < 2) std::printf("%d steps, L2 error %.1e\n", steps, error);
  MPI_Comm_free(&team);
}

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
#ifdef KOKKOS_ENABLE_CUDA
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  run_teams(Exec(stream));
  cudaStreamDestroy(stream);
#else
  run_teams(Exec());
#endif
  Kokkos::finalize();
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  // The other ranks may be waiting for this one.
  MPI_Abort(MPI_COMM_WORLD, 1);
}
