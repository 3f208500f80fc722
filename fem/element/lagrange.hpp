#pragma once

#include <span>
#include <vector>

#include <hexfree/core/detail/portable.hpp>

namespace hexfree {

/// @addtogroup spaces
/// @{

/// The highest degree of a Lagrange element.
inline constexpr int max_degree = 10;

/// @}

namespace detail {

HEXFREE_PORTABLE constexpr int power(int base, int exponent) {
  int result = 1;
  for (int k = 0; k < exponent; ++k) result *= base;
  return result;
}

/// A small dense matrix on the host, row by row.
struct Matrix1D {
  int rows = 0;
  int columns = 0;
  std::vector<double> entries;

  Matrix1D() = default;
  Matrix1D(int row_count, int column_count)
      : rows(row_count), columns(column_count), entries(static_cast<std::size_t>(row_count) * column_count) {}

  double& operator()(int row, int column) { return entries[row * columns + column]; }
  double operator()(int row, int column) const { return entries[row * columns + column]; }
  Matrix1D transposed() const;
};

/// The degree + 1 Gauss-Lobatto nodes of the element, on [0, 1].
std::vector<double> lagrange_nodes(int degree);

/// The degree + 1 equally spaced nodes on [0, 1].
std::vector<double> equidistant_nodes(int degree);

/// Entry (q, i) is the Lagrange polynomial of nodes[i] at points[q].
Matrix1D lagrange_values(std::span<const double> nodes, std::span<const double> points);

/// Entry (q, i) is the derivative of that polynomial at points[q].
Matrix1D lagrange_derivatives(std::span<const double> nodes, std::span<const double> points);

/// Applies matrices[d] along direction d of a tensor-product array. Each entry is `width` consecutive numbers, and
/// the entries run with x fastest.
std::vector<double> contract(std::span<const Matrix1D* const> matrices, std::span<const double> values, int width = 1);

}  // namespace detail
}  // namespace hexfree
