#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

using PointMap = std::function<Point3(const Point3&)>;

template <int dim>
Point3 padded(const Coordinates<dim>& x) {
  Point3 result{};
  std::copy_n(x.begin(), dim, result.begin());
  return result;
}

template <int dim>
Coordinates<dim> truncated(const Point3& x) {
  Coordinates<dim> result{};
  std::copy_n(x.begin(), dim, result.begin());
  return result;
}

/// Such as "(0.5, 1)", for messages.
std::string point_text(int dim, const Point3& x);

/// Throws an Error of `function` unless cells can have that degree.
void require_geometry_degree(std::string_view function, int geometry_degree);

/// The image of a point of the reference cell [0, 1]^dim.
Point3 map_point(const Trees& trees, const Cell& cell, const Point3& reference);

/// Writes a cell's map on the host: an origin (dim numbers), and the offsets from it at the Gauss-Lobatto nodes of the
/// geometry's degree ([node][dim], x fastest). Offsets keep their digits in a small cell far from zero.
class CellMaps {
 public:
  explicit CellMaps(MeshPointer mesh);

  void operator()(LocalIndex cell, double* origin, double* offsets) const;

 private:
  MeshPointer mesh_;
  std::vector<double> points_;
};

/// Gives each tree the polynomial of that degree that interpolates `map` after the tree's own map. Collective.
MeshPointer transform_trees(const MeshData& mesh, const PointMap& map, int geometry_degree);

}  // namespace hexfree::detail
