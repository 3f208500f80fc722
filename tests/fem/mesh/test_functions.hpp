#pragma once

#include <cmath>
#include <vector>

#include <hexfree/fem/space/space.hpp>

namespace hexfree::test {

/// The values of function(x, component) at the owned nodes.
template <int dim, class Function>
std::vector<double> interpolated(const Space<dim>& space, const Function& function) {
  std::vector<double> values;
  for (const Coordinates<dim>& x : space.owned_node_coordinates())
    for (int component = 0; component < space.components(); ++component) values.push_back(function(x, component));
  return values;
}

/// (1 + component + x + 2 y + 3 z)^degree / 10^degree.
inline auto polynomial(int degree) {
  return [degree](const auto& x, int component) {
    double sum = 1 + component;
    for (std::size_t d = 0; d < x.size(); ++d) sum += static_cast<double>(d + 1) * x[d];
    return std::pow(sum / 10, degree);
  };
}

}  // namespace hexfree::test
