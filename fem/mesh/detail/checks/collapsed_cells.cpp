#include <hexfree/fem/mesh/detail/checks/collapsed_cells.hpp>

#include <algorithm>
#include <functional>
#include <limits>
#include <string>

#include <hexfree/core/error.hpp>
#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>
#include <hexfree/fem/mesh/detail/search/points.hpp>

namespace hexfree::detail {
namespace {

/// The edge that is shortest next to the edges that run the same way. A thin layer has no such short edge.
struct ShortestEdge {
  double ratio = 1;  // Of its length to the longest of those. It is 0 where only rounding is left.
  Point3 start{};
};

ShortestEdge shortest_edge(int dim, int degree, const double* nodes) {
  const int n = degree + 1;
  const int strides[] = {1, n, n * n};
  const double rounding = 8 * std::numeric_limits<double>::epsilon() * largest_coordinate(point_at(nodes, dim));
  ShortestEdge result;
  for (int d = 0; d < dim; ++d) {
    double longest = 0;
    double shortest = std::numeric_limits<double>::infinity();
    const double* start = nodes;
    for (int edge = 0; edge < 1 << (dim - 1); ++edge) {
      const int first = degree * ((edge & 1) * strides[(d + 1) % dim] + (edge >> 1) * strides[(d + 2) % dim]);
      double sum = 0;
      for (int i = 0, node = first; i < degree; ++i, node += strides[d])
        sum += distance(point_at(nodes + node * dim, dim), point_at(nodes + (node + strides[d]) * dim, dim));
      longest = std::max(longest, sum);
      if (sum < shortest) start = nodes + first * dim;
      shortest = std::min(shortest, sum);
    }
    const double ratio = shortest <= rounding && 2 * shortest < longest ? 0 : shortest / longest;
    if (ratio < result.ratio) result = {ratio, point_at(start, dim)};
  }
  return result;
}

}  // namespace

void check_collapsed_cells(const Communicator& comm, const Trees& trees, GlobalIndex first,
                           const std::function<GlobalIndex(GlobalIndex)>& tag,
                           const std::function<std::string(GlobalIndex)>& name, Findings& findings) {
  // Between the two ratios, a pinhole that is meant looks the same as an axis in single precision.
  constexpr double collapsed_ratio = 1e-10;
  constexpr double suspect_ratio = 3e-6;
  Finding collapsed;
  Finding suspect;
  for (GlobalIndex tree = first; tree < trees.range().end; ++tree) {
    const ShortestEdge edge = shortest_edge(trees.dim, trees.geometry_degree, trees.nodes_of(tree));
    if (edge.ratio <= collapsed_ratio)
      collapsed.add({tag(tree)}, [&] {
        return join(name(tree), " is collapsed: its edge at ", point_text(trees.dim, edge.start), " has zero length");
      });
    else if (edge.ratio <= suspect_ratio)
      suspect.add({tag(tree)}, [&] {
        return join(name(tree), " is almost collapsed: its edge at ", point_text(trees.dim, edge.start), " has ",
                    edge.ratio, " times the length of an opposite one");
      });
  }
  constexpr const char* effect = "The vertices at such an edge stay apart, so an axis or a pole is a boundary.";
  constexpr const char* remedy = "Mesh an axis with a block of cells around it (an O-grid).";
  findings.refuse(collapsed.summary(comm, "cells"), effect, remedy);
  findings.note(suspect.summary(comm, "cells"), effect, remedy);
}

}  // namespace hexfree::detail
