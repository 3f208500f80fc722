#pragma once

#include <array>
#include <vector>

namespace hexfree::detail::gmsh {

enum class Shape { point, line, quadrilateral, hexahedron, triangle, tetrahedron, prism, pyramid };

/// What Gmsh's number for a type of element stands for.
struct ElementType {
  Shape shape = Shape::point;
  int order = 0;
  bool complete = true;  ///< If not, it has nodes on its vertices and edges only.
  int nodes = 0;

  int dim() const;
  bool is_tensor_product() const { return shape <= Shape::hexahedron; }
  const char* shape_name() const;
};

/// Null for a number that is not known.
const ElementType* find_element_type(int number);

/// A node's place on the grid {0, ..., order}^3. Directions that the element lacks have 0.
using GridPoint = std::array<int, 3>;

/// The place of each node of a line, quadrilateral or hexahedron, in the file's order.
std::vector<GridPoint> node_places(const ElementType& type);

}  // namespace hexfree::detail::gmsh
