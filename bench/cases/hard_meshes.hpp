#pragma once

// Meshes on which a point smoother is slow.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <hexfree/hexfree.hpp>

namespace hexfree::bench {

/// Kershaw's map of the unit cube. It squeezes the cells toward one side and then the other in y and z, which shears
/// them in between. e = 1 leaves the cube as it is.
inline Coordinates<3> kershaw_map(const Coordinates<3>& x, double e) {
  constexpr double at_sixths[] = {0, 0, 1, 0.5, 0, 1, 1};
  const int sixth = std::clamp(static_cast<int>(6 * x[0]), 0, 5);
  const double t = std::lerp(at_sixths[sixth], at_sixths[sixth + 1], 6 * x[0] - sixth);
  const auto right = [e](double s) { return s <= 0.5 ? (2 - e) * s : 1 - e * (1 - s); };
  const auto mixed = [&](double s) { return std::lerp(1 - right(1 - s), right(s), t); };
  return {x[0], mixed(x[1]), mixed(x[2])};
}

/// With about that many cells a side: a multiple of 6, so that the map's kinks lie between cells.
inline Mesh<3> kershaw_mesh(const Context& context, double per_side, double e) {
  GlobalIndex sixes = std::max<GlobalIndex>(1, std::llround(per_side / 6));
  int refinements = 0;
  for (; sixes % 2 == 0; sixes /= 2) ++refinements;
  return cube<3>(context, 6 * sixes)
      .transformed([e](const Coordinates<3>& x) { return kershaw_map(x, e); }, 1)
      .refined(refinements);
}

/// The 20 triangles of an icosahedron, as positions in its list of corners, each counterclockwise from outside.
inline std::vector<std::array<int, 3>> icosahedron(std::vector<Coordinates<3>>& corners) {
  for (int axis = 0; axis < 3; ++axis)
    for (int signs = 0; signs < 4; ++signs) {
      Coordinates<3>& corner = corners.emplace_back();
      corner[axis] = signs % 2 == 0 ? 1 : -1;
      corner[(axis + 1) % 3] = signs < 2 ? std::numbers::phi : -std::numbers::phi;
    }
  const auto adjacent = [&](int a, int b) {
    return std::hypot(corners[a][0] - corners[b][0], corners[a][1] - corners[b][1], corners[a][2] - corners[b][2]) <
           2.1;
  };
  std::vector<std::array<int, 3>> triangles;
  for (int a = 0; a < 12; ++a)
    for (int b = a + 1; b < 12; ++b)
      for (int c = a + 1; c < 12; ++c) {
        double volume = 0;
        for (int d = 0; d < 3; ++d)
          volume += corners[a][d] * (corners[b][(d + 1) % 3] * corners[c][(d + 2) % 3] -
                                     corners[b][(d + 2) % 3] * corners[c][(d + 1) % 3]);
        if (volume > 0.1 && adjacent(a, b) && adjacent(b, c) && adjacent(c, a)) triangles.push_back({a, b, c});
      }
  return triangles;
}

/// Ten layers around the unit sphere, whose thickness doubles from 0.001 on, so that the first cells are about 500
/// times as long as they are thin. The wall has 60 curved quadrilaterals, and 3, 4 or 5 of them meet at a vertex.
inline Mesh<3> layered_sphere(const Context& context) {
  constexpr int layers = 10;
  std::vector<Coordinates<3>> corners;
  const std::vector<std::array<int, 3>> triangles = icosahedron(corners);
  CellList<3> cells{.geometry_degree = 2};
  for (int k = 0; context.rank() == 0 && k < 60 * layers; ++k) {
    // A third of a triangle: from one corner to the middles of its two edges and of the triangle.
    const int layer = k / 60;
    const std::array<int, 3>& triangle = triangles[k % 60 / 3];
    const int a = triangle[k % 3];
    const int b = triangle[(k + 1) % 3];
    const int c = triangle[(k + 2) % 3];
    const GlobalIndex on_wall[] = {1 << a, 1 << a | 1 << b, 1 << a | 1 << c, 1 << a | 1 << b | 1 << c};
    for (int vertex = 0; vertex < 8; ++vertex)
      cells.vertices.push_back(on_wall[vertex % 4] << 4 | (layer + vertex / 4));
    for (int node = 0; node < 27; ++node) {
      const std::array<int, 3> index{node % 3, node / 3 % 3, node / 9};
      const double s = index[0] / 2.0;
      const double t = index[1] / 2.0;
      const double of_b = s * (0.5 - t / 6);
      const double of_c = t * (0.5 - s / 6);
      Coordinates<3> x{};
      for (int d = 0; d < 3; ++d)
        x[d] = (1 - of_b - of_c) * corners[a][d] + of_b * corners[b][d] + of_c * corners[c][d];
      const double radius = 1 + 0.001 * (std::exp2(layer) * (1 + index[2] / 2.0) - 1);
      const double length = std::hypot(x[0], x[1], x[2]);
      for (const double coordinate : x) cells.nodes.push_back(coordinate * radius / length);
    }
  }
  return {context, cells};
}

/// A smooth source with noise on top, which excites the errors that a smoother finds hard.
struct RoughSource {
  KOKKOS_FUNCTION double operator()(const Tensor<double, 3>& x) const {
    constexpr double pi = 3.141592653589793;
    return 3 * pi * pi * sin(pi * x[0]) * sin(pi * x[1]) * sin(pi * x[2]) +
           sin(12345.678 * x[0] + 23456.789 * x[1] * x[1] + 34567.891 * x[2] * x[0]);
  }
};

}  // namespace hexfree::bench
