#pragma once

#include <string>
#include <vector>

namespace hexfree {

/// The kinds of one-dimensional quadrature rule.
enum class QuadratureFamily {
  gauss,         ///< n points integrate degree 2n - 1.
  gauss_lobatto  ///< n points, both ends among them, integrate degree 2n - 3.
};

/// A rule on [0, 1]. Cells use its tensor product, with x fastest.
struct Quadrature {
  QuadratureFamily family = QuadratureFamily::gauss;  ///< Where the points lie.
  int size = 0;                                       ///< Points per direction.

  /// The points, rising. Throws Error if the family has no rule of this size.
  std::vector<double> points() const;
  /// The weights, which sum to 1.
  std::vector<double> weights() const;
  /// Such as "5 Gauss points".
  std::string name() const;

  /// Equal in family and size.
  friend bool operator==(const Quadrature&, const Quadrature&) = default;
};

/// The Gauss rule of `size` points.
constexpr Quadrature gauss(int size) { return {QuadratureFamily::gauss, size}; }

/// The Gauss-Lobatto rule of `size` points.
constexpr Quadrature gauss_lobatto(int size) { return {QuadratureFamily::gauss_lobatto, size}; }

}  // namespace hexfree
