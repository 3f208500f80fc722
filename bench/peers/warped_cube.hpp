#pragma once

// The mesh `warped` and the input of hexfree-bench, as plain arrays for other libraries.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <hexfree/fem/element/lagrange.hpp>

namespace hexfree::peers {

/// DoFs are numbered by rows of the grid, or with each vertex, edge, face and interior as one block.
enum class Numbering { rows, entities };

struct WarpedCube {
  using Point = std::array<double, 3>;

  WarpedCube(double about_dofs, int degree, Numbering numbering) {
    const int n = std::max(2, static_cast<int>(std::lround(std::cbrt(about_dofs) / degree)));
    const int side = n * degree + 1;
    cells = n * n * n;
    for (int z = 0; z <= n; ++z)
      for (int y = 0; y <= n; ++y)
        for (int x = 0; x <= n; ++x) vertices.push_back(warp({1.0 * x / n, 1.0 * y / n, 1.0 * z / n}));

    const std::vector<double> nodes = detail::lagrange_nodes(degree);
    const std::array<int, 4> bounds{0, 1, degree, degree + 1};
    std::vector<int> numbers(detail::power(side, 3), -1);
    input.resize(numbers.size());
    int next = 0;
    for (int cell = 0; cell < cells; ++cell) {
      const std::array<int, 3> at{cell % n, cell / n % n, cell / n / n};
      for (int k = 0; k < 8; ++k)
        corners.push_back(at[0] + k % 2 + (n + 1) * (at[1] + k / 2 % 2 + (n + 1) * (at[2] + k / 4)));
      const auto grid = [&](int i, int j, int k) {
        return at[0] * degree + i + side * (at[1] * degree + j + side * (at[2] * degree + k));
      };
      for (int entity = 0; entity < 27; ++entity)
        for (int k = bounds[entity / 9]; k < bounds[entity / 9 + 1]; ++k)
          for (int j = bounds[entity / 3 % 3]; j < bounds[entity / 3 % 3 + 1]; ++j)
            for (int i = bounds[entity % 3]; i < bounds[entity % 3 + 1]; ++i) {
              int& number = numbers[grid(i, j, k)];
              if (number >= 0) continue;
              number = numbering == Numbering::entities ? next++ : grid(i, j, k);
              const Point x = map(cell, {nodes[i], nodes[j], nodes[k]});
              input[number] = std::sin(1 + x[0] + 2 * x[1] + 3 * x[2]);
            }
      for (int k = 0; k <= degree; ++k)
        for (int j = 0; j <= degree; ++j)
          for (int i = 0; i <= degree; ++i) dofs.push_back(numbers[grid(i, j, k)]);
    }
  }

  static Point warp(const Point& x) {
    const double s =
        std::sin(std::numbers::pi * x[0]) * std::sin(std::numbers::pi * x[1]) * std::sin(std::numbers::pi * x[2]);
    return {x[0] + 0.05 * s, x[1] - 0.04 * s, x[2] + 0.03 * s};
  }

  Point map(int cell, const Point& reference) const {
    Point x{};
    for (int k = 0; k < 8; ++k) {
      double weight = 1;
      for (int d = 0; d < 3; ++d) weight *= (k >> d & 1) != 0 ? reference[d] : 1 - reference[d];
      for (int d = 0; d < 3; ++d) x[d] += weight * vertices[corners[8 * cell + k]][d];
    }
    return x;
  }

  int cells;
  std::vector<Point> vertices;
  std::vector<int> corners;  // [cell][8], x fastest
  std::vector<int> dofs;     // [cell][node], x fastest
  std::vector<double> input;
};

}  // namespace hexfree::peers
