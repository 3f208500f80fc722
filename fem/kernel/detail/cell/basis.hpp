#pragma once

#include <algorithm>

#include <hexfree/fem/element/detail/basis_matrices.hpp>
#include <hexfree/fem/kernel/detail/cell/even_odd.hpp>

namespace hexfree::detail {

/// BasisMatrices by value, as a kernel's argument: they then reach the constant cache of a GPU.
template <class Number, int nodes, int points>
struct Basis {
  static constexpr int derivative_inputs = std::max(nodes, points);
  // NOLINTNEXTLINE(bugprone-branch-clone): the branches differ for other template arguments.
  static constexpr int dense_size = points <= 3 ? points : 1;  // Only small cells use the dense matrices.

  explicit Basis(const BasisMatrices& matrices)
      : to_points(matrices.to_points),
        to_nodes(matrices.to_nodes),
        derivative(matrices.derivative),
        derivative_back(matrices.derivative_back) {
    for (int q = 0; q < points; ++q) {
      centered_point[q] = static_cast<Number>(matrices.points[q] - 0.5);
      weight[q] = static_cast<Number>(matrices.weights[q]);
    }
    for (int k = 0; k < nodes * nodes; ++k) to_lower_half[k] = static_cast<Number>(matrices.to_halves[k]);
    for (int i = 0; i < dense_size; ++i)
      for (int j = 0; j < dense_size; ++j) {
        dense_derivative[i][j] = static_cast<Number>(matrices.derivative(i, j));
        dense_derivative_back[i][j] = static_cast<Number>(matrices.derivative_back(i, j));
      }
  }

  EvenOddMatrix<Number, points, nodes, 1> to_points;
  EvenOddMatrix<Number, nodes, points, 1> to_nodes;
  EvenOddMatrix<Number, points, derivative_inputs, -1> derivative;
  EvenOddMatrix<Number, derivative_inputs, points, -1> derivative_back;
  Number centered_point[points];
  Number weight[points];
  Number to_lower_half[nodes * nodes];  // See hanging_nodes.hpp.
  Number dense_derivative[dense_size][dense_size];
  Number dense_derivative_back[dense_size][dense_size];
};

}  // namespace hexfree::detail
