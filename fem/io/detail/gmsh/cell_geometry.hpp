#pragma once

#include <span>
#include <vector>

#include <hexfree/fem/element/lagrange.hpp>
#include <hexfree/fem/io/detail/gmsh/element_types.hpp>

namespace hexfree::detail::gmsh {

/// Turns the nodes of one type of element into the equally spaced tensor-product nodes of the same map, at a degree
/// that is at least the element's order.
class CellGeometry {
 public:
  CellGeometry(const ElementType& type, int degree);

  /// Takes [node in the file's order][dim], and appends [(degree + 1)^dim nodes, x fastest][dim].
  void append(std::span<const double> file_nodes, std::vector<double>& nodes) const;

 private:
  /// grid[to] += weight * grid[from]
  struct Term {
    int to, from;
    double weight;
  };

  int index(const GridPoint& point) const { return point[0] + (order_ + 1) * (point[1] + (order_ + 1) * point[2]); }
  void blend_from_edges(const GridPoint& point);

  int dim_, order_;
  std::vector<int> places_;     // Each file node's index in the grid of the element's order.
  std::vector<Term> blending_;  // The nodes that an incomplete element lacks.
  Matrix1D raise_;              // From that grid to the degree's. Empty if they are the same.
};

}  // namespace hexfree::detail::gmsh
