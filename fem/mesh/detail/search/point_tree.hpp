#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// A box along the coordinate axes. It is empty at first.
struct AxisBox {
  static constexpr double far = std::numeric_limits<double>::max();
  Point3 low{far, far, far};
  Point3 high{-far, -far, -far};

  void add(const Point3& x) {
    for (int d = 0; d < 3; ++d) {
      low[d] = x[d] < low[d] ? x[d] : low[d];
      high[d] = x[d] > high[d] ? x[d] : high[d];
    }
  }
  bool meets(const AxisBox& other) const {
    return low[0] <= other.high[0] && high[0] >= other.low[0] && low[1] <= other.high[1] && high[1] >= other.low[1] &&
           low[2] <= other.high[2] && high[2] >= other.low[2];
  }
};

/// A point of a coarse cell.
struct CellPoint {
  Point3 x;
  GlobalIndex tree;
  GlobalIndex tag;
};

/// A k-d tree.
class PointTree {
 public:
  /// Nodes are stored in depth-first order, so `after` is the first that is no descendant.
  struct Node {
    AxisBox box;
    std::size_t begin, end, after;
  };

  explicit PointTree(std::vector<CellPoint> points);

  /// Whether `wanted` holds for a point in a region. `meets` says whether an AxisBox may meet that region.
  template <class Meets, class Wanted>
  bool any_of(const Meets& meets, const Wanted& wanted) const {
    for (std::size_t i = 0; i < nodes_.size();) {
      const Node& node = nodes_[i];
      const bool enter = meets(node.box);
      if (enter && node.after == i + 1)
        for (std::size_t k = node.begin; k < node.end; ++k)
          if (meets(AxisBox{points_[k].x, points_[k].x}) && wanted(points_[k])) return true;
      i = enter ? i + 1 : node.after;
    }
    return false;
  }

  const std::vector<Node>& nodes() const { return nodes_; }
  /// In the order that the nodes refer to.
  const std::vector<CellPoint>& points() const { return points_; }

 private:
  void build(std::size_t begin, std::size_t end);

  std::vector<CellPoint> points_;
  std::vector<Node> nodes_;
};

}  // namespace hexfree::detail
