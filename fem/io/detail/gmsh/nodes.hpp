#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <hexfree/fem/io/detail/gmsh/contents.hpp>

namespace hexfree::detail::gmsh {

/// The bounding box of some nodes.
struct Box {
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  std::array<double, 3> low{infinity, infinity, infinity};
  std::array<double, 3> high{-infinity, -infinity, -infinity};

  void add(const Node& node) {
    for (int d = 0; d < 3; ++d) {
      low[d] = std::min(low[d], node.x[d]);
      high[d] = std::max(high[d], node.x[d]);
    }
  }

  /// A share of the box's size, and the rounding of a coordinate as large as `x`.
  double tolerance(double share, double x) const {
    return share * std::max({high[0] - low[0], high[1] - low[1], high[2] - low[2]}) + 2e-15 * std::abs(x);
  }

  bool agree(double a, double b, double share) const { return std::abs(a - b) <= tolerance(share, a); }
};

/// Sorts the nodes by tag, keeps the first of each, and fills Contents::node_index.
void index_nodes(Contents& file);

/// Null if no node has the tag. Needs index_nodes.
const Node* find_node(const Contents& file, GlobalIndex tag);

}  // namespace hexfree::detail::gmsh
