#pragma once

#include <cstdint>
#include <vector>

#include <hexfree/fem/io/detail/gmsh/element_types.hpp>

namespace hexfree::detail::gmsh {

/// How an element of order 1 or 2 is cut into tensor-product elements, one at each vertex. It is no pyramid.
struct SplitPattern {
  /// A node of the pieces.
  struct Point {
    std::vector<double> weights;  // [old node]: its position is that sum of theirs.
    std::uint32_t support;        // The old nodes on the vertex, edge, face or volume that it lies inside.
    bool is_vertex;               // Of the pieces. It is then the middle of its support.
  };

  /// The pieces have that order.
  SplitPattern(const ElementType& type, int order);

  int vertices;  // Of the old element. They are its first nodes.
  const ElementType* piece_type;
  std::vector<Point> points;
  std::vector<int> pieces;  // [vertex][node of the piece]: a place in `points`.
};

}  // namespace hexfree::detail::gmsh
