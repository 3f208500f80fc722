#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/fem/mesh/forest.hpp>
#include <hexfree/fem/mesh/generators.hpp>
#include <hexfree/fem/space/space.hpp>

#include "fem/host_cells.hpp"
#include "support/testing.hpp"

#define SKIP_WITHOUT_P4EST() \
  if (!has_p4est()) GTEST_SKIP() << "built without p4est"

namespace hexfree::test {

using detail::power;

template <class T>
std::vector<T> gathered(const std::vector<T>& list) {
  return detail::gather_lists(world().communicator(), list);
}

/// The unit cube in n^dim cells with the boundary ids of cube(). A seed other than 0 shuffles the vertex numbers, and
/// turns or mirrors each cell at random. Rank r gives the cells r, r + ranks, and so on.
template <int dim>
CellList<dim> grid(int n, unsigned seed = 0, const Context& context = world()) {
  std::mt19937 random(seed);
  std::vector<GlobalIndex> numbers(power(n + 1, dim));
  std::iota(numbers.begin(), numbers.end(), 0);
  if (seed != 0) {
    std::shuffle(numbers.begin(), numbers.end(), random);
    for (GlobalIndex& number : numbers) number = (number - 5) * 3'000'000'000;
  }

  CellList<dim> list;
  for (int cell = 0; cell < power(n, dim); ++cell) {
    std::array<int, dim> axes{};
    std::iota(axes.begin(), axes.end(), 0);
    if (seed != 0) std::shuffle(axes.begin(), axes.end(), random);
    const unsigned flips = seed != 0 ? random() : 0;
    if (cell % context.ranks() != context.rank()) continue;
    std::array<std::vector<GlobalIndex>, 2 * dim> on_side;
    for (int v = 0; v < 1 << dim; ++v) {
      std::array<int, dim> index{};
      int vertex = 0;
      for (int d = 0; d < dim; ++d) {
        index[d] = cell / power(n, d) % n + static_cast<int>((v ^ flips) >> axes[d] & 1);
        vertex += index[d] * power(n + 1, d);
        list.nodes.push_back(static_cast<double>(index[d]) / n);
      }
      list.vertices.push_back(numbers[vertex]);
      for (int d = 0; d < dim; ++d)
        if (index[d] % n == 0) on_side[2 * d + index[d] / n].push_back(numbers[vertex]);
    }
    for (int side = 0; side < 2 * dim; ++side) {
      if (on_side[side].empty()) continue;
      list.faces.push_back({{}, side + 1});
      std::copy(on_side[side].begin(), on_side[side].end(), list.faces.back().vertices.begin());
    }
    list.material_ids.push_back(cell);
  }
  return list;
}

template <int dim>
Mesh<dim> periodic_in(Mesh<dim> mesh, int directions) {
  for (int d = 0; d < directions; ++d) mesh = mesh.periodic(2 * d + 1, 2 * d + 2);
  return mesh;
}

template <int dim, class Rule>
void adapt_by_midpoint(Forest<dim>& forest, const Rule& rule) {
  const Mesh<dim> mesh = forest.mesh();
  std::vector<Mark> marks(mesh.local_cells());
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) marks[cell] = rule(mesh.midpoint(cell));
  forest.adapt(marks);
}

/// Refines about one cell in 16 in each round, and asks to coarsen the others if `coarsen`.
template <int dim>
Mesh<dim> randomly_adapted(const Mesh<dim>& mesh, int rounds, unsigned seed, bool coarsen = false) {
  Forest<dim> forest(mesh);
  std::mt19937 random(seed);
  for (int round = 0; round < rounds; ++round) {
    std::vector<Mark> marks(forest.mesh().global_cells());
    for (Mark& mark : marks) mark = random() % 16 == 0 ? Mark::refine : coarsen ? Mark::coarsen : Mark::keep;
    marks[random() % marks.size()] = Mark::refine;
    forest.adapt(std::span(marks).subspan(detail::internals(forest.mesh())->first_cell, forest.mesh().local_cells()));
  }
  return forest.mesh();
}

template <int dim>
Coordinates<dim> reference_node(const std::vector<double>& points, int node) {
  const int n = static_cast<int>(points.size());
  Coordinates<dim> x{};
  for (int d = 0; d < dim; ++d) x[d] = points[node / power(n, d) % n];
  return x;
}

/// In the first `periodic` directions, coordinates count modulo 1.
template <std::size_t dim>
double distance(const std::array<double, dim>& a, const std::array<double, dim>& b, int periodic = 0) {
  double most = 0;
  for (int d = 0; d < static_cast<int>(dim); ++d)
    most = std::max(most, std::abs(d < periodic ? std::remainder(a[d] - b[d], 1.0) : a[d] - b[d]));
  return most;
}

/// The greatest distance between a node of a cell, or of its parent where it hangs, and the DoF that the cell lists.
template <int dim>
double worst_node_distance(const Space<dim>& space, int periodic = 0) {
  const std::vector<Coordinates<dim>> positions = gathered(space.owned_node_coordinates());
  const std::vector<double> points = detail::lagrange_nodes(space.degree());
  const int n = space.degree() + 1;
  double worst = 0;
  for (LocalIndex cell = 0; cell < space.mesh().local_cells(); ++cell) {
    const HangingCode code = detail::hanging_code_of(host_cells(space), cell);
    for (int node = 0; node < power(n, dim); ++node) {
      Coordinates<dim> reference = reference_node<dim>(points, node);
      if (detail::node_hangs(code, dim, n - 1, node))
        for (int d = 0; d < dim; ++d) reference[d] = 2 * reference[d] - (code >> d & 1);
      const Coordinates<dim> x = space.mesh().map(cell, reference);
      for (int component = 0; component < space.components(); ++component) {
        const GlobalIndex dof =
            space.partitioner()->local_to_global(space.cell_dofs(cell)[component * power(n, dim) + node]);
        worst = std::max(worst, dof % space.components() == component
                                    ? distance(x, positions[dof / space.components()], periodic)
                                    : 1.0);
      }
    }
  }
  return worst;
}

/// The number of DoFs' nodes that lie where another does.
template <int dim>
std::size_t repeated_nodes(const Space<dim>& space, int periodic = 0) {
  constexpr GlobalIndex steps = 1 << 26;
  std::vector<std::array<GlobalIndex, dim>> rounded;
  for (const Coordinates<dim>& x : gathered(space.owned_node_coordinates())) {
    rounded.emplace_back();
    for (int d = 0; d < dim; ++d) rounded.back()[d] = std::llround(x[d] * steps) % (d < periodic ? steps : 4 * steps);
  }
  return rounded.size() - detail::sorted_distinct(rounded).size();
}

}  // namespace hexfree::test
