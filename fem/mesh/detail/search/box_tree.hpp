#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// A parallelepiped, and a range of unit normals: where some faces lie, and which way they look.
struct FaceBox {
  Point3 centre{};
  std::array<Point3, 3> half_sides{};
  Point3 lowest_normal{};  // In each component.
  Point3 highest_normal{};
};

/// The box along the coordinate axes around some boxes, of which there must be one.
FaceBox box_around(const std::vector<FaceBox>& boxes);

/// A bounding volume hierarchy. Faces are split by their normals first, and each node's bounds follow the axes of one
/// of its faces. So a search stays short among faces that are long, thin and oblique, as in a boundary layer.
class BoxTree {
 public:
  /// The ranges of some boxes along three directions, and of their normals.
  struct Bounds {
    explicit Bounds(const std::array<Point3, 3>& along);
    void add(const FaceBox& box);
    bool meets(const FaceBox& box) const;

    std::array<Point3, 3> directions;
    Point3 low, high, lowest_normal, highest_normal;
  };

  explicit BoxTree(std::vector<FaceBox> boxes);

  /// Sets `found` to the positions of all boxes that meet `query`, and perhaps of some that come near it.
  void find(const FaceBox& query, std::vector<std::size_t>& found) const;

 private:
  /// Nodes are stored in depth-first order, so `after` is the first that is no descendant.
  struct Node {
    Bounds bounds;
    std::size_t begin, end, after;
  };

  void build(std::size_t begin, std::size_t end);
  std::size_t split(const Node& node);

  std::vector<FaceBox> boxes_;
  std::vector<std::size_t> order_;  // Of the boxes, so that each node has a run of them.
  std::vector<Node> nodes_;
};

}  // namespace hexfree::detail
