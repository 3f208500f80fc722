#include <hexfree/fem/element/lagrange.hpp>

#include <hexfree/fem/element/quadrature.hpp>

namespace hexfree::detail {
namespace {

/// The product of (x - nodes[j]) / (nodes[i] - nodes[j]) over all j but i and `skipped`.
long double partial_product(std::span<const double> nodes, int i, int skipped, long double x) {
  long double product = 1;
  for (int j = 0; j < static_cast<int>(nodes.size()); ++j)
    if (j != i && j != skipped) product *= (x - nodes[j]) / (static_cast<long double>(nodes[i]) - nodes[j]);
  return product;
}

}  // namespace

Matrix1D Matrix1D::transposed() const {
  Matrix1D result(columns, rows);
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < columns; ++c) result(c, r) = (*this)(r, c);
  return result;
}

std::vector<double> lagrange_nodes(int degree) { return gauss_lobatto(degree + 1).points(); }

std::vector<double> equidistant_nodes(int degree) {
  std::vector<double> nodes(degree + 1);
  for (int i = 0; i <= degree; ++i) nodes[i] = static_cast<double>(i) / degree;
  return nodes;
}

Matrix1D lagrange_values(std::span<const double> nodes, std::span<const double> points) {
  Matrix1D matrix(static_cast<int>(points.size()), static_cast<int>(nodes.size()));
  for (int q = 0; q < matrix.rows; ++q)
    for (int i = 0; i < matrix.columns; ++i)
      matrix(q, i) = static_cast<double>(partial_product(nodes, i, i, points[q]));
  return matrix;
}

Matrix1D lagrange_derivatives(std::span<const double> nodes, std::span<const double> points) {
  Matrix1D matrix(static_cast<int>(points.size()), static_cast<int>(nodes.size()));
  for (int q = 0; q < matrix.rows; ++q)
    for (int i = 0; i < matrix.columns; ++i) {
      long double sum = 0;
      for (int j = 0; j < matrix.columns; ++j)
        if (j != i) sum += partial_product(nodes, i, j, points[q]) / (static_cast<long double>(nodes[i]) - nodes[j]);
      matrix(q, i) = static_cast<double>(sum);
    }
  return matrix;
}

std::vector<double> contract(std::span<const Matrix1D* const> matrices, std::span<const double> values, int width) {
  std::vector<double> in;
  std::vector<double> out;
  std::size_t inner = width;
  for (const Matrix1D* matrix : matrices) {
    const std::size_t outer = values.size() / (inner * matrix->columns);
    out.assign(outer * matrix->rows * inner, 0.0);
    for (std::size_t o = 0; o < outer; ++o)
      for (int r = 0; r < matrix->rows; ++r)
        for (int c = 0; c < matrix->columns; ++c) {
          const double factor = (*matrix)(r, c);
          const double* from = &values[(o * matrix->columns + c) * inner];
          double* to = &out[(o * matrix->rows + r) * inner];
          for (std::size_t i = 0; i < inner; ++i) to[i] += factor * from[i];
        }
    in.swap(out);
    values = in;
    inner *= matrix->rows;
  }
  return matrices.empty() ? std::vector<double>(values.begin(), values.end()) : in;
}

}  // namespace hexfree::detail
