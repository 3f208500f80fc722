#pragma once

// What a HangingCode means. A hanging line of nodes holds the values of the parent's line, and must be interpolated to
// the cell's half of it. Doing so in one direction after another resolves whole faces.
//
// `to_lower_half` is the matrix whose entry (i, j), row by row, is basis function j of a line at node i of its lower
// half. The upper half is the lower half of the reversed line.
#include <hexfree/fem/element/detail/element.hpp>
#include <hexfree/fem/element/hanging_code.hpp>

namespace hexfree::detail {

/// Whether the line along `direction` through the nodes i and j of the other directions, in rising order, lies in
/// a hanging face or is a hanging edge.
HEXFREE_PORTABLE constexpr bool line_hangs(HangingCode code, int dim, int degree, int direction, int i, int j) {
  const int first = direction == 0 ? 1 : 0;
  const int second = direction == 2 ? 1 : 2;
  const bool on_first = dim > 1 && i == (code >> first & 1) * degree;
  const bool on_second = dim > 2 && j == (code >> second & 1) * degree;
  return (on_first && (code >> (3 + first) & 1) != 0) || (on_second && (code >> (3 + second) & 1) != 0) ||
         (on_first && on_second && (code >> (6 + direction) & 1) != 0);
}

/// Bit d is set if the line along d through a cell's node hangs.
HEXFREE_PORTABLE constexpr int hanging_directions(HangingCode code, int dim, int degree, int node) {
  if (code == 0) return 0;
  const int n = degree + 1;
  const int x = node % n;
  const int y = node / n % n;
  const int z = node / n / n;
  return int{line_hangs(code, dim, degree, 0, y, z)} | int{line_hangs(code, dim, degree, 1, x, z)} << 1 |
         int{dim == 3 && line_hangs(code, dim, degree, 2, x, y)} << 2;
}

/// Whether a cell's node lies on a hanging face or edge.
HEXFREE_PORTABLE constexpr bool node_hangs(HangingCode code, int dim, int degree, int node) {
  return hanging_directions(code, dim, degree, node) != 0;
}

/// Takes the n <= capacity values line[0], line[1], ... from the parent's nodes to those of its lower or upper half, or
/// applies the transpose of that. With `is_full`, n is the capacity, so every index is a constant and all values stay
/// in registers.
template <int capacity, bool transposed, bool is_full = true, class Number>
HEXFREE_PORTABLE HEXFREE_ALWAYS_INLINE void interpolate_to_half(const Number* to_lower_half, int n, bool upper,
                                                                Number (&line)[capacity]) {
  Number result[capacity] = {};
  HEXFREE_UNROLL_IF(is_full)
  for (int j = 0; j < n; ++j) {
    const Number value = upper ? line[n - 1 - j] : line[j];
    HEXFREE_UNROLL_IF(is_full)
    for (int i = 0; i < n; ++i) result[i] += to_lower_half[transposed ? j * n + i : i * n + j] * value;
  }
  HEXFREE_UNROLL_IF(is_full)
  for (int i = 0; i < n; ++i) line[i] = upper ? result[n - 1 - i] : result[i];
}

/// Resolves all hanging lines of one component of a cell, whose node k is values[k * step], or applies the transpose.
template <bool transposed>
HEXFREE_PORTABLE void interpolate_hanging_nodes(const Element& element, const double* to_lower_half, HangingCode code,
                                                double* values, int step = 1) {
  const int n = element.degree + 1;
  const int lines = element.nodes_per_face();
  for (int sweep = 0; code != 0 && sweep < element.dim; ++sweep) {
    const int direction = transposed ? element.dim - 1 - sweep : sweep;
    const int stride = step * power(n, direction);
    for (int k = 0; k < lines; ++k) {
      if (!line_hangs(code, element.dim, element.degree, direction, k % n, k / n)) continue;
      double* start = values + step * element.node_of_face(2 * direction, k);
      double line[max_degree + 1] = {};
      for (int i = 0; i < n; ++i) line[i] = start[i * stride];
      interpolate_to_half<max_degree + 1, transposed, false>(to_lower_half, n, (code >> direction & 1) != 0, line);
      for (int i = 0; i < n; ++i) start[i * stride] = line[i];
    }
  }
}

/// One row of that interpolation: calls use(listed node, weight) for each term of the value at a cell's node.
template <class Use>
HEXFREE_PORTABLE void for_each_term_of_node(const Element& element, const double* to_lower_half, HangingCode code,
                                            int node, const Use& use) {
  const int directions = hanging_directions(code, element.dim, element.degree, node);
  if (directions == 0) return use(node, 1.0);
  const int n = element.degree + 1;
  const int terms = power(n, (directions & 1) + (directions >> 1 & 1) + (directions >> 2));
  for (int term = 0; term < terms; ++term) {
    int listed = node;
    double weight = 1;
    for (int d = 0, stride = 1, rest = term; d < element.dim; ++d, stride *= n) {
      if ((directions >> d & 1) == 0) continue;
      const int i = node / stride % n;
      const int j = rest % n;
      rest /= n;
      listed += (j - i) * stride;
      weight *= to_lower_half[(code >> d & 1) != 0 ? n * n - 1 - (i * n + j) : i * n + j];
    }
    if (weight != 0) use(listed, weight);
  }
}

}  // namespace hexfree::detail
