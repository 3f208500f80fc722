#pragma once

#include <vector>

#include <hexfree/fem/element/lagrange.hpp>

namespace hexfree::detail {

/// The Lagrange basis of some nodes on a line, for kernels that evaluate it at points of their own.
struct LineBasis {
  int size = 0;
  double nodes[max_degree + 1] = {};
  double scales[max_degree + 1] = {};  // [i]: 1 / the product of nodes[i] - nodes[j] over the other nodes.

  /// On the Gauss-Lobatto nodes.
  static LineBasis of_degree(int degree) {
    LineBasis basis{degree + 1};
    const std::vector<double> points = lagrange_nodes(degree);
    for (int i = 0; i <= degree; ++i) {
      basis.nodes[i] = points[i];
      double product = 1;
      for (int j = 0; j <= degree; ++j) product *= j == i ? 1 : points[i] - points[j];
      basis.scales[i] = 1 / product;
    }
    return basis;
  }

  /// Writes each function's value and derivative at x.
  HEXFREE_PORTABLE void evaluate(double x, double* values, double* slopes) const {
    for (int i = 0; i < size; ++i) {
      double value = scales[i];
      double slope = 0;
      for (int j = 0; j < size; ++j) {
        if (j == i) continue;
        slope = slope * (x - nodes[j]) + value;
        value *= x - nodes[j];
      }
      values[i] = x == nodes[i] ? 1 : value;
      slopes[i] = slope;
    }
  }
};

}  // namespace hexfree::detail
