#include <hexfree/fem/multigrid/detail/smoothers/stretch.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include <hexfree/core/detail/parallel.hpp>

namespace hexfree::detail {
namespace {

constexpr double third_of_a_turn = 2 * std::numbers::pi / 3;

/// The ratio of the largest to the smallest singular value of the matrix with these columns. Infinite if it is
/// singular.
template <int dim>
KOKKOS_FUNCTION double condition_number(const double (&columns)[dim][dim]) {
  // The Gram matrix less its mean eigenvalue. Missing dimensions get that mean, which changes neither extreme.
  double g[3][3] = {};
  double mean = 0;
  for (int a = 0; a < dim; ++a) {
    for (int b = 0; b < dim; ++b)
      for (int c = 0; c < dim; ++c) g[a][b] += columns[a][c] * columns[b][c];
    mean += g[a][a] / dim;
  }
  double squares = 0;
  for (int a = 0; a < dim; ++a)
    for (int b = 0; b < dim; ++b) {
      g[a][b] = g[a][b] / mean - (a == b ? 1 : 0);
      squares += g[a][b] * g[a][b];
    }
  if (squares < 1e-12) return 1;

  // The roots of its characteristic cubic are 2 radius cos(angle + 2 pi k / 3).
  const double radius = sqrt(squares / 6);
  double determinant = 0;
  for (int a = 0; a < 3; ++a)
    determinant += g[0][a] * (g[1][(a + 1) % 3] * g[2][(a + 2) % 3] - g[1][(a + 2) % 3] * g[2][(a + 1) % 3]);
  const double angle = acos(fmin(fmax(determinant / (2 * radius * radius * radius), -1.0), 1.0)) / 3;
  const double largest = 1 + 2 * radius * cos(angle);
  const double smallest = 1 + 2 * radius * cos(angle + third_of_a_turn);
  return smallest > 0 ? sqrt(largest / smallest) : HUGE_VAL;
}

/// A cell's length over its thickness, from the sums of its parallel edges, so that shear counts too.
template <int dim>
KOKKOS_FUNCTION double cell_stretch(const CellNodes& nodes, LocalIndex cell) {
  double edges[dim][dim] = {};
  HEXFREE_UNROLL_IF(false)
  for (int vertex = 0; vertex < 1 << dim; ++vertex)
    for (int c = 0; c < dim; ++c) {
      const double offset = nodes.offset(cell, c, nodes.node_at(vertex));
      for (int d = 0; d < dim; ++d) edges[d][c] += (vertex >> d & 1) != 0 ? offset : -offset;
    }
  return condition_number<dim>(edges);
}

/// [steps]: the cells that need so many, for more than the fewest.
std::vector<LocalIndex> count_cells_by_steps(const CellSet& cells) {
  constexpr const char* label = "hexfree::Multigrid::stretch";
  const Buffer<LocalIndex> counts = filled<LocalIndex>(cells.context, label, most_smoothing_steps + 1, 0);
  LocalIndex* count = counts.data();
  const int dim = cells.dim;
  const CellNodes nodes = cells.maps().nodes();
  for_each_index(
      cells.context, label, dim > 1 ? cells.size : 0, KOKKOS_LAMBDA(LocalIndex cell) {
        const double stretch = dim == 3 ? cell_stretch<3>(nodes, cell) : cell_stretch<2>(nodes, cell);
        const auto steps = static_cast<int>(round(fmin(steps_per_stretch * stretch, double{most_smoothing_steps})));
        if (steps > fewest_smoothing_steps) atomic_count(count + steps);
      });
  return to_host(cells.context, counts);
}

}  // namespace

int smoothing_steps(const CellSet& cells) {
  const Region region("hexfree::Multigrid::stretch");
  const Communicator& comm = cells.context.communicator();
  std::vector<LocalIndex> cells_that_need;
  comm.fail_together("make_multigrid", [&] { cells_that_need = count_cells_by_steps(cells); });
  const GlobalIndex outliers = outliers_among(comm.sum<GlobalIndex>(cells.size));
  GlobalIndex needing_more = 0;
  for (int steps = most_smoothing_steps; steps > fewest_smoothing_steps; --steps) {
    needing_more += comm.sum<GlobalIndex>(cells_that_need[steps]);
    if (needing_more > outliers) return steps;
  }
  return fewest_smoothing_steps;
}

ChebyshevOptions smoother_for(int steps_needed, ChebyshevOptions options) {
  if (options.degree < 1) return options;  // Chebyshev refuses it.
  const int steps = options.degree * steps_needed / fewest_smoothing_steps;
  const double ratio = static_cast<double>(steps) / options.degree;
  options.smoothing_range *= ratio * ratio;
  // A longer polynomial rises sooner above its bound, so it needs a better estimate.
  options.lanczos_iterations += steps - options.degree;
  options.degree = steps;
  return options;
}

}  // namespace hexfree::detail
