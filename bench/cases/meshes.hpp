#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "runner.hpp"

namespace hexfree::bench {

/// The map that warped_cube applies to its vertices.
inline Coordinates<3> warp(const Coordinates<3>& x) {
  const double s =
      std::sin(std::numbers::pi * x[0]) * std::sin(std::numbers::pi * x[1]) * std::sin(std::numbers::pi * x[2]);
  return {x[0] + 0.05 * s, x[1] - 0.04 * s, x[2] + 0.03 * s};
}

/// The warped cube, with every other block of 8^3 cells refined. About 3 cells in 10 have hanging nodes.
inline Mesh<3> checkered_cube(const Context& context, GlobalIndex per_side) {
  Forest<3> forest(cube<3>(context, per_side));
  const Mesh<3> coarse = forest.mesh();
  const auto blocks = static_cast<double>(std::max<GlobalIndex>(2, (per_side + 7) / 8));
  std::vector<Mark> marks;
  for (LocalIndex cell = 0; cell < coarse.local_cells(); ++cell) {
    int sum = 0;
    for (const double x : coarse.midpoint(cell)) sum += static_cast<int>(x * blocks);
    marks.push_back(sum % 2 == 0 ? Mark::refine : Mark::keep);
  }
  forest.adapt(marks);
  return forest.mesh().transformed(warp, 1);
}

/// The mesh of that name with about suite.dofs nodes at this degree.
template <int dim>
Mesh<dim> make_mesh(const Suite& suite, const std::string& name, int degree, double nodes) {
  const auto per_side = [&](double count) {
    return std::max<GlobalIndex>(2, std::llround(std::pow(count, 1.0 / dim) / degree));
  };
  if constexpr (dim == 3) {
    if (name == "affine") return cube<3>(suite.context, per_side(nodes));
    if (name == "curved") {
      // Millions of curved coarse cells would take long to make. Their children are quadratic too.
      const int halvings = per_side(nodes) > 100 ? 2 : 0;
      return cube<3>(suite.context, std::llround(per_side(nodes) / std::exp2(halvings)))
          .transformed(warp, 2)
          .refined(halvings);
    }
    if (name == "adaptive") return checkered_cube(suite.context, per_side(nodes / 4.5));
    if (name == "unstructured") {
      const Mesh<3> coarse = read_gmsh<3>(suite.context, suite.unstructured_file);
      return coarse.refined(static_cast<int>(
          std::max(0.0, std::round(std::log2(nodes / coarse.global_cells() / std::pow(degree, 3)) / 3))));
    }
  }
  return warped_cube<dim>(suite.context, per_side(nodes));
}

template <int dim>
Space<dim> space_for(Suite& suite, const std::string& mesh, int degree, int components = 1) {
  const std::string key = detail::join(mesh, '/', degree, '/', components);
  if (suite.last_space.first != key) {
    suite.last_space = {};
    const Mesh<dim> cells = make_mesh<dim>(suite, mesh, degree, suite.dofs / components);
    suite.last_space = {key, std::make_shared<Space<dim>>(cells, SpaceOptions{degree, components})};
  }
  return *static_cast<const Space<dim>*>(suite.last_space.second.get());
}

inline const std::vector<std::pair<std::string, Scatter>> scatters{
    {"colored", Scatter::colored}, {"atomic", Scatter::atomic}, {"two_pass", Scatter::two_pass}};

}  // namespace hexfree::bench
