#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <hexfree/fem/mesh/mesh.hpp>
#include <hexfree/linalg/chebyshev.hpp>

// A cell that is s times as long as it is thin has errors that vary only along its length. The next level cannot
// represent them, and their eigenvalues lie s^2 times lower than in a cube. k Chebyshev steps reach k^2 times further
// down the spectrum, so steps in proportion to s keep the rate of a cycle.

namespace hexfree::detail {

/// What cubes need. A level's smoothing_range and lanczos_iterations are given for this many steps.
inline constexpr int fewest_smoothing_steps = 4;
/// Bounds the waste where the shape misleads, as it does under a large mass term.
inline constexpr int most_smoothing_steps = 16;
/// Work to solution hardly depends on this: more steps take as many fewer iterations, down to about 5.
inline constexpr double steps_per_stretch = 1.75;
/// The cells that may get too few steps: CG removes a few errors for less than it costs to smooth all cells more.
/// Many would cost iterations, so their number is bounded.
constexpr GlobalIndex outliers_among(GlobalIndex cells) { return std::min<GlobalIndex>(cells / 1000, 32); }

/// The ratio of the largest to the smallest singular value of the matrix with these columns. Infinite if it is
/// singular.
template <int dim>
double condition_number(const std::array<Coordinates<dim>, dim>& columns) {
  // The Gram matrix less its mean eigenvalue. Missing dimensions get that mean, which changes neither extreme.
  std::array<Point3, 3> g{};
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
  const double radius = std::sqrt(squares / 6);
  double determinant = 0;
  for (int a = 0; a < 3; ++a)
    determinant += g[0][a] * (g[1][(a + 1) % 3] * g[2][(a + 2) % 3] - g[1][(a + 2) % 3] * g[2][(a + 1) % 3]);
  const double angle = std::acos(std::clamp(determinant / (2 * radius * radius * radius), -1.0, 1.0)) / 3;
  const double largest = 1 + 2 * radius * std::cos(angle);
  const double smallest = 1 + 2 * radius * std::cos(angle + 2 * std::numbers::pi / 3);
  return smallest > 0 ? std::sqrt(largest / smallest) : HUGE_VAL;
}

/// A cell's length over its thickness, from the sums of its parallel edges, so that shear counts too.
/// `nodes` is [node][dim], with degree + 1 nodes in each direction and x fastest.
template <int dim>
double cell_stretch(const std::vector<double>& nodes, int degree) {
  std::array<Coordinates<dim>, dim> edges{};
  for (int vertex = 0; vertex < 1 << dim; ++vertex) {
    int node = 0;
    for (int d = dim - 1; d >= 0; --d) node = node * (degree + 1) + (vertex >> d & 1) * degree;
    for (int d = 0; d < dim; ++d)
      for (int c = 0; c < dim; ++c) edges[d][c] += ((vertex >> d & 1) != 0 ? 1 : -1) * nodes[node * dim + c];
  }
  return condition_number<dim>(edges);
}

/// The Chebyshev steps that the shapes of a mesh's cells need, whatever the partition. Collective.
template <int dim>
int smoothing_steps(const Mesh<dim>& mesh) {
  std::array<GlobalIndex, most_smoothing_steps + 1> cells_that_need{};
  const CellMaps maps(mesh.data());
  Point3 origin{};
  std::vector<double> nodes(mesh.data()->trees->numbers_per_tree());
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) {
    maps(cell, origin.data(), nodes.data());
    const double steps = steps_per_stretch * cell_stretch<dim>(nodes, mesh.geometry_degree());
    ++cells_that_need[std::lround(std::min<double>(steps, most_smoothing_steps))];
  }

  GlobalIndex cells = 0;
  for (int steps = most_smoothing_steps; steps > fewest_smoothing_steps; --steps) {
    cells += mesh.context().communicator().sum(cells_that_need[steps]);
    if (cells > outliers_among(mesh.global_cells())) return steps;
  }
  return fewest_smoothing_steps;
}

/// Fits options that suit well-shaped cells to the mesh. Collective.
template <int dim>
ChebyshevOptions smoother_for(const Mesh<dim>& mesh, ChebyshevOptions options) {
  if (options.degree < 1) return options;  // Chebyshev refuses it.
  const int steps = options.degree * smoothing_steps(mesh) / fewest_smoothing_steps;
  const double ratio = static_cast<double>(steps) / options.degree;
  options.smoothing_range *= ratio * ratio;
  // A longer polynomial rises sooner above its bound, so it needs a better estimate.
  options.lanczos_iterations += steps - options.degree;
  options.degree = steps;
  return options;
}

}  // namespace hexfree::detail
