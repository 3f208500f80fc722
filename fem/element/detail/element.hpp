#pragma once

#include <array>

#include <hexfree/fem/element/lagrange.hpp>

namespace hexfree::detail {

/// The continuous Lagrange element of a space, on the Gauss-Lobatto nodes of `degree` in each direction.
/// A cell's entries are its DoFs in the order [component][node], and its nodes run with x fastest.
struct Element {
  int dim = 0;
  int degree = 0;
  int components = 1;

  HEXFREE_PORTABLE constexpr int nodes_per_cell() const { return power(degree + 1, dim); }
  HEXFREE_PORTABLE constexpr int entries_per_cell() const { return components * nodes_per_cell(); }
  HEXFREE_PORTABLE constexpr int nodes_per_face() const { return power(degree + 1, dim - 1); }
  /// The nodes inside a vertex, an edge, a face or a cell, which have the dimensions 0 to 3.
  HEXFREE_PORTABLE constexpr int nodes_inside(int dimension) const { return power(degree - 1, dimension); }

  /// The cell's node that is node k of one of its faces. It rises with k.
  HEXFREE_PORTABLE constexpr int node_of_face(int face, int k) const {
    const int stride = power(degree + 1, face / 2);
    return k % stride + (face % 2 * degree + k / stride * (degree + 1)) * stride;
  }
};

/// The indices in each direction of a node in a cell with n nodes a direction.
constexpr std::array<int, 3> node_indices(int n, int node) { return {node % n, node / n % n, node / (n * n)}; }

}  // namespace hexfree::detail
