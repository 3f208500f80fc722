#pragma once

#include <hexfree/fem/kernel/basis_matrices.hpp>
#include <hexfree/fem/kernel/even_odd.hpp>

namespace hexfree::detail {

/// BasisMatrices by value, as a kernel's argument: they then reach the constant cache of a GPU.
template <class Number, int nodes, int points>
struct Basis {
  static constexpr int derivative_inputs = points < nodes ? nodes : points;

  explicit Basis(const BasisMatrices& matrices)
      : to_points(matrices.to_points),
        to_nodes(matrices.to_nodes),
        derivative(matrices.derivative),
        derivative_back(matrices.derivative_back) {
    for (int q = 0; q < points; ++q) {
      centered_point[q] = static_cast<Number>(matrices.points[q] - 0.5);
      weight[q] = static_cast<Number>(matrices.weights[q]);
    }
  }

  EvenOddMatrix<Number, points, nodes, 1> to_points;
  EvenOddMatrix<Number, nodes, points, 1> to_nodes;
  EvenOddMatrix<Number, points, derivative_inputs, -1> derivative;
  EvenOddMatrix<Number, derivative_inputs, points, -1> derivative_back;
  Number centered_point[points];
  Number weight[points];
};

}  // namespace hexfree::detail
