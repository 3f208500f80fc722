#pragma once

// The part of a tree's map that belongs to one of its cells, on the host or in a kernel.
//
// Each line of nodes is turned into its value at the cell's lower end and the changes from there. The value in all
// directions is the origin. Summing the rest gives offsets that never held a number of the tree's size.
#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

using MapLine = double[max_geometry_degree + 1];

HEXFREE_PORTABLE inline double size_in_tree(const Cell& cell) { return 1.0 / (1 << cell.level); }

/// Sets L_i(x) and L_i(x + step) - L_i(x), the latter without cancellation, for the equally spaced Lagrange basis.
HEXFREE_PORTABLE inline void evaluate_basis(int degree, double x, double step, MapLine& values, MapLine& changes) {
  for (int i = 0; i <= degree; ++i) {
    double value = 1;
    double change = 0;
    double denominator = 1;
    for (int j = 0; j <= degree; ++j) {
      if (j == i) continue;
      const double factor = degree * x - j;
      change = change * (factor + degree * step) + value * degree * step;
      value *= factor;
      denominator *= i - j;
    }
    values[i] = value / denominator;
    changes[i] = change / denominator;
  }
}

template <int dim>
HEXFREE_PORTABLE double restrict_linear_map(const double* tree_nodes, const Cell& cell, double* offsets) {
  double values[1 << dim];
  for (int v = 0; v < 1 << dim; ++v) values[v] = tree_nodes[v * dim] - tree_nodes[0];
  double shift = 0;
  if (cell.level > 0) {
    for (int d = 0; d < dim; ++d)
      for (int v = 0; v < 1 << dim; ++v) {
        if ((v >> d & 1) != 0) continue;
        values[v | 1 << d] = size_in_tree(cell) * (values[v | 1 << d] - values[v]);
        values[v] += cell.index[d] * values[v | 1 << d];
      }
    shift = values[0];
    values[0] = 0;
    for (int d = 0; d < dim; ++d)
      for (int v = 0; v < 1 << dim; ++v)
        if ((v >> d & 1) == 0) values[v | 1 << d] += values[v];
  }
  for (int v = 0; v < 1 << dim; ++v) offsets[v] = values[v];
  return tree_nodes[0] + shift;
}

HEXFREE_PORTABLE inline double restrict_curved_map(int dim, int degree, const double* points, const double* tree_nodes,
                                                   const Cell& cell, double* offsets) {
  const int n = degree + 1;
  const int count = power(n, dim);
  const double size = size_in_tree(cell);
  const auto for_each_line = [&](int stride, const auto& work) {
    for (int start = 0; start < count; start += n * stride)
      for (int i = 0; i < stride; ++i) work(offsets + start + i);
  };
  for (int node = 0; node < count; ++node) offsets[node] = tree_nodes[node * dim] - tree_nodes[0];
  for (int d = 0, stride = 1; d < dim; ++d, stride *= n) {
    MapLine matrix[max_geometry_degree + 1];
    for (int q = 1; q < n; ++q) evaluate_basis(degree, cell.index[d] * size, points[q] * size, matrix[0], matrix[q]);
    for_each_line(stride, [&](double* line) {
      MapLine old;
      for (int i = 0; i < n; ++i) old[i] = line[i * stride];
      for (int q = 0; q < n; ++q) {
        double sum = 0;
        for (int i = 0; i < n; ++i) sum += matrix[q][i] * old[i];
        line[q * stride] = sum;
      }
    });
  }
  const double origin = tree_nodes[0] + offsets[0];
  offsets[0] = 0;
  for (int stride = 1; stride < count; stride *= n)
    for_each_line(stride, [&](double* line) {
      for (int q = 1; q < n; ++q) line[q * stride] += line[0];
    });
  return origin;
}

/// One coordinate of a cell's map. The tree has it at tree_nodes[node * dim]. Returns the origin, and writes the
/// offsets from it at the cell's nodes, which lie at the degree + 1 `points` in each direction.
HEXFREE_PORTABLE inline double restrict_tree_map(int dim, int degree, const double* points, const double* tree_nodes,
                                                 const Cell& cell, double* offsets) {
  if (degree > 1) return restrict_curved_map(dim, degree, points, tree_nodes, cell, offsets);
  return dim == 3   ? restrict_linear_map<3>(tree_nodes, cell, offsets)
         : dim == 2 ? restrict_linear_map<2>(tree_nodes, cell, offsets)
                    : restrict_linear_map<1>(tree_nodes, cell, offsets);
}

}  // namespace hexfree::detail
