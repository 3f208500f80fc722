#pragma once

// A finite element in plain loops, which shares no code with the library.
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace hexfree::test::host {

using Vec = std::array<double, 3>;  // Directions past the mesh's are 0.

inline int ipow(int base, int exponent) { return exponent == 0 ? 1 : base * ipow(base, exponent - 1); }

/// The Legendre polynomials of degree n and n - 1.
inline std::array<double, 2> legendre(int n, double x) {
  std::array<double, 2> p{1, 0};
  for (int k = 1; k <= n; ++k) p = {((2 * k - 1) * x * p[0] - (k - 1) * p[1]) / k, p[0]};
  return p;
}

struct Rule {
  std::vector<double> points;
  std::vector<double> weights;
};

inline Rule gauss_rule(int n) {
  Rule rule;
  for (int i = 0; i < n; ++i) {
    double x = -std::cos(std::numbers::pi * (i + 0.75) / (n + 0.5));
    const auto slope = [&] { return n * (x * legendre(n, x)[0] - legendre(n, x)[1]) / (x * x - 1); };
    for (int step = 0; step < 20; ++step) x -= legendre(n, x)[0] / slope();
    rule.points.push_back((x + 1) / 2);
    rule.weights.push_back(1 / ((1 - x * x) * slope() * slope()));
  }
  return rule;
}

inline Rule lobatto_rule(int n) {
  Rule rule;
  for (int i = 0; i < n; ++i) {
    double x = -std::cos(std::numbers::pi * i / (n - 1));
    for (int step = 0; step < 50; ++step)
      x -= (x * legendre(n - 1, x)[0] - legendre(n - 1, x)[1]) / (n * legendre(n - 1, x)[0]);
    rule.points.push_back((x + 1) / 2);
    rule.weights.push_back(1 / (n * (n - 1) * std::pow(legendre(n - 1, x)[0], 2)));
  }
  return rule;
}

/// Point number `index` of the tensor grid.
inline Vec grid_point(int dim, const std::vector<double>& line, int index) {
  Vec x{};
  for (int d = 0; d < dim; ++d, index /= static_cast<int>(line.size())) x[d] = line[index % line.size()];
  return x;
}

struct Shape {
  double value;
  Vec gradient;
};

/// All tensor-product Lagrange polynomials of the nodes, at one point.
inline std::vector<Shape> shapes_at(int dim, const std::vector<double>& nodes, const Vec& x) {
  std::vector<Shape> shapes{{1, {}}};
  for (int d = 0; d < dim; ++d) {
    std::vector<Shape> longer;
    for (const double own : nodes) {
      double value = 1;
      double slope = 0;
      for (const double other : nodes) {
        if (other == own) continue;
        slope = (slope * (x[d] - other) + value) / (own - other);
        value *= (x[d] - other) / (own - other);
      }
      for (Shape shape : shapes) {
        for (double& entry : shape.gradient) entry *= value;
        shape.gradient[d] = shape.value * slope;
        shape.value *= value;
        longer.push_back(shape);
      }
    }
    shapes = longer;
  }
  return shapes;
}

struct MappedPoint {
  Vec x{};
  double det = 0;
  std::array<Vec, 3> inverse{};  // [reference direction][real direction]

  Vec to_real(const Vec& gradient) const {
    Vec result{};
    for (int r = 0; r < 3; ++r)
      for (int d = 0; d < 3; ++d) result[d] += inverse[r][d] * gradient[r];
    return result;
  }
};

/// The polynomial through a cell's positions at the tensor grid of `nodes`.
inline MappedPoint map_at(int dim, const std::vector<double>& nodes, const Vec* positions, const Vec& reference) {
  MappedPoint point;
  std::array<Vec, 3> J{};
  for (int d = dim; d < 3; ++d) J[d][d] = 1;
  for (const Shape& shape : shapes_at(dim, nodes, reference)) {
    for (int d = 0; d < dim; ++d) {
      point.x[d] += shape.value * (*positions)[d];
      for (int r = 0; r < dim; ++r) J[d][r] += shape.gradient[r] * (*positions)[d];
    }
    ++positions;
  }
  const auto cofactor = [&](int d, int r) {
    return J[(d + 1) % 3][(r + 1) % 3] * J[(d + 2) % 3][(r + 2) % 3] -
           J[(d + 1) % 3][(r + 2) % 3] * J[(d + 2) % 3][(r + 1) % 3];
  };
  for (int r = 0; r < 3; ++r) point.det += J[0][r] * cofactor(0, r);
  for (int r = 0; r < 3; ++r)
    for (int d = 0; d < 3; ++d) point.inverse[r][d] = cofactor(d, r) / point.det;
  return point;
}

}  // namespace hexfree::test::host
