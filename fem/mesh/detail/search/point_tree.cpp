#include <hexfree/fem/mesh/detail/search/point_tree.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <hexfree/fem/mesh/detail/search/points.hpp>

namespace hexfree::detail {

PointTree::PointTree(std::vector<CellPoint> points) : points_(std::move(points)) {
  if (!points_.empty()) build(0, points_.size());
}

void PointTree::build(std::size_t begin, std::size_t end) {
  constexpr std::size_t leaf_size = 16;
  AxisBox box;
  for (std::size_t i = begin; i < end; ++i) box.add(points_[i].x);
  const std::size_t number = nodes_.size();
  nodes_.push_back({box, begin, end, 0});
  if (end - begin > leaf_size) {
    const Point3 sides = difference(box.high, box.low);
    const auto axis = std::max_element(sides.begin(), sides.end()) - sides.begin();
    const std::size_t middle = (begin + end) / 2;
    std::nth_element(points_.begin() + begin, points_.begin() + middle, points_.begin() + end,
                     [axis](const CellPoint& a, const CellPoint& b) { return a.x[axis] < b.x[axis]; });
    build(begin, middle);
    build(middle, end);
  }
  nodes_[number].after = nodes_.size();
}

}  // namespace hexfree::detail
