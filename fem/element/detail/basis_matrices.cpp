#include <hexfree/fem/element/detail/basis_matrices.hpp>

#include <vector>

namespace hexfree::detail {

BasisMatrices::BasisMatrices(int degree, const Quadrature& quadrature)
    : points(quadrature.points()), weights(quadrature.weights()), to_halves(half_cell_values(degree, degree)) {
  const std::vector<double> nodes = lagrange_nodes(degree);
  const bool underintegrated = points.size() < nodes.size();
  to_points = lagrange_values(nodes, points);
  slopes = lagrange_derivatives(nodes, points);
  derivative = underintegrated ? slopes : lagrange_derivatives(points, points);

  to_nodes = to_points.transposed();
  derivative_back = derivative.transposed();
  for (int q = 0; q < quadrature.size; ++q) {
    for (int i = 0; i < to_nodes.rows; ++i) to_nodes(i, q) *= weights[q];
    for (int i = 0; i < derivative_back.rows; ++i)
      derivative_back(i, q) *= underintegrated ? weights[q] : weights[q] / weights[i];
  }
}

std::vector<double> half_cell_values(int degree, int fine_degree) {
  std::vector<double> points;
  for (const int half : {0, 1})
    for (const double node : lagrange_nodes(fine_degree)) points.push_back((half + node) / 2);
  return lagrange_values(lagrange_nodes(degree), points).entries;
}

std::vector<double> prolongation_matrices(int degree, int fine_degree) {
  std::vector<double> entries = lagrange_values(lagrange_nodes(degree), lagrange_nodes(fine_degree)).entries;
  const std::vector<double> halves = half_cell_values(degree, fine_degree);
  entries.insert(entries.end(), halves.begin(), halves.end());
  return entries;
}

}  // namespace hexfree::detail
