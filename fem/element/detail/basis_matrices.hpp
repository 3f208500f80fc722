#pragma once

#include <vector>

#include <hexfree/fem/element/lagrange.hpp>
#include <hexfree/fem/element/quadrature.hpp>

namespace hexfree::detail {

/// The one-dimensional matrices of an element and a rule, with W the diagonal of the weights.
/// The way back from the points carries W, so no weight is needed at a point.
struct BasisMatrices {
  BasisMatrices(int degree, const Quadrature& quadrature);

  std::vector<double> points;
  std::vector<double> weights;
  Matrix1D to_points;  // B: values at the points, from those at the nodes.
  Matrix1D to_nodes;   // B^T W
  Matrix1D slopes;     // G: derivatives at the points, from values at the nodes.
  // With at least as many points as nodes, D takes values at the points to derivatives there, and its way back is
  // W^-1 D^T W. With fewer points, they are G and G^T W.
  Matrix1D derivative;
  Matrix1D derivative_back;
  std::vector<double> to_halves;  // half_cell_values at the same degree.
};

/// Entry [half][i][j] is basis function j of a cell at node i of its lower or upper half, where the halves have
/// `fine_degree`.
std::vector<double> half_cell_values(int degree, int fine_degree);

/// The same with one more matrix in front, for the nodes of `fine_degree` on the whole cell.
std::vector<double> prolongation_matrices(int degree, int fine_degree);

}  // namespace hexfree::detail
