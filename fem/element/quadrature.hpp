#pragma once

#include <string>
#include <vector>

namespace hexfree {

/// @addtogroup operators
/// @{

/// The kinds of one-dimensional quadrature rule.
enum class QuadratureFamily {
  gauss,         ///< n points integrate polynomials of degree 2n - 1 exactly.
  gauss_lobatto  ///< n points, both ends among them, integrate polynomials of degree 2n - 3 exactly.
};

/// A quadrature rule on [0, 1]. Cells use its tensor product, with x fastest.
struct Quadrature {
  QuadratureFamily family = QuadratureFamily::gauss;  ///< Gauss or Gauss-Lobatto.
  int size = 0;                                       ///< The number of points in each direction.

  /// The points in [0, 1], in ascending order. Throws Error if the family has no quadrature rule of this size.
  std::vector<double> points() const;
  /// The weight of each point. The weights sum to 1. Throws Error if the family has no quadrature rule of this size.
  std::vector<double> weights() const;
  /// A description for messages, such as "5 Gauss points".
  std::string name() const;

  /// Whether two quadrature rules have the same family and size.
  friend bool operator==(const Quadrature&, const Quadrature&) = default;
};

/// The Gauss quadrature rule with `size` points in each direction.
constexpr Quadrature gauss(int size) { return {QuadratureFamily::gauss, size}; }

/// The Gauss-Lobatto quadrature rule with `size` points in each direction.
constexpr Quadrature gauss_lobatto(int size) { return {QuadratureFamily::gauss_lobatto, size}; }

/// @}

}  // namespace hexfree
