#include <hexfree/fem/mesh/detail/search/box_tree.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include <hexfree/fem/mesh/detail/search/points.hpp>

namespace hexfree::detail {
namespace {

double half_width(const FaceBox& box, const Point3& direction) {
  return std::abs(dot(box.half_sides[0], direction)) + std::abs(dot(box.half_sides[1], direction)) +
         std::abs(dot(box.half_sides[2], direction));
}

/// Along the longer side of a face, across it, and normal to it. Any directions give true bounds, and these tight ones.
std::array<Point3, 3> directions_of(const FaceBox& box) {
  const Point3& along = box.half_sides[length(box.half_sides[0]) >= length(box.half_sides[1]) ? 0 : 1];
  Point3 normal{};
  for (int d = 0; d < 3; ++d) normal[d] = (box.lowest_normal[d] + box.highest_normal[d]) / 2;
  return {along, cross(normal, along), normal};
}

}  // namespace

BoxTree::Bounds::Bounds(const std::array<Point3, 3>& along) : directions(along) {
  constexpr double far = std::numeric_limits<double>::max();
  low = lowest_normal = {far, far, far};
  high = highest_normal = {-far, -far, -far};
}

void BoxTree::Bounds::add(const FaceBox& box) {
  for (int d = 0; d < 3; ++d) {
    const double middle = dot(box.centre, directions[d]);
    const double half = half_width(box, directions[d]);
    low[d] = std::min(low[d], middle - half);
    high[d] = std::max(high[d], middle + half);
    lowest_normal[d] = std::min(lowest_normal[d], box.lowest_normal[d]);
    highest_normal[d] = std::max(highest_normal[d], box.highest_normal[d]);
  }
}

bool BoxTree::Bounds::meets(const FaceBox& box) const {
  for (int d = 0; d < 3; ++d)
    if (box.lowest_normal[d] > highest_normal[d] || box.highest_normal[d] < lowest_normal[d]) return false;
  for (int d = 2; d >= 0; --d) {
    const double middle = dot(box.centre, directions[d]);
    const double half = half_width(box, directions[d]);
    if (middle - half > high[d] || middle + half < low[d]) return false;
  }
  return true;
}

FaceBox box_around(const std::vector<FaceBox>& boxes) {
  BoxTree::Bounds bounds({{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}});
  for (const FaceBox& box : boxes) bounds.add(box);
  FaceBox result{{}, {}, bounds.lowest_normal, bounds.highest_normal};
  for (int d = 0; d < 3; ++d) {
    result.centre[d] = (bounds.low[d] + bounds.high[d]) / 2;
    result.half_sides[d][d] = (bounds.high[d] - bounds.low[d]) / 2;
  }
  return result;
}

BoxTree::BoxTree(std::vector<FaceBox> boxes) : boxes_(std::move(boxes)), order_(boxes_.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  if (!boxes_.empty()) build(0, boxes_.size());
}

void BoxTree::build(std::size_t begin, std::size_t end) {
  constexpr std::size_t leaf_size = 8;
  Node node{Bounds(directions_of(boxes_[order_[(begin + end) / 2]])), begin, end, 0};
  for (std::size_t i = begin; i < end; ++i) node.bounds.add(boxes_[order_[i]]);
  const std::size_t number = nodes_.size();
  nodes_.push_back(node);
  if (end - begin > leaf_size) {
    const std::size_t middle = split(node);
    build(begin, middle);
    build(middle, end);
  }
  nodes_[number].after = nodes_.size();
}

/// Reorders the node's boxes into two runs that are not empty, and returns where the second begins.
std::size_t BoxTree::split(const Node& node) {
  const Bounds& bounds = node.bounds;
  const auto first = order_.begin() + node.begin;
  const auto last = order_.begin() + node.end;
  for (int d = 0; d < 3; ++d) {
    if (bounds.highest_normal[d] - bounds.lowest_normal[d] < 0.5) continue;
    const double limit = (bounds.lowest_normal[d] + bounds.highest_normal[d]) / 2;
    const auto middle = std::partition(first, last, [&](std::size_t i) { return boxes_[i].highest_normal[d] < limit; });
    if (middle != first && middle != last) return middle - order_.begin();
  }

  // The best direction is the one in which the most boxes lie side by side. A search reaches out along the normal.
  const auto middle = first + (last - first) / 2;
  const FaceBox& sample = boxes_[*middle];
  int best = 0;
  double most = 0;
  for (int d = 0; d < 3; ++d) {
    const double width = half_width(sample, bounds.directions[d]) + (d == 2 ? length(bounds.directions[0]) : 0);
    const double count = (bounds.high[d] - bounds.low[d]) / std::max(width, 1e-150);
    if (count > most) best = d;
    most = std::max(most, count);
  }
  const Point3& direction = bounds.directions[best];
  std::nth_element(first, middle, last, [&](std::size_t a, std::size_t b) {
    return dot(boxes_[a].centre, direction) < dot(boxes_[b].centre, direction);
  });
  return middle - order_.begin();
}

void BoxTree::find(const FaceBox& query, std::vector<std::size_t>& found) const {
  found.clear();
  Bounds wanted(directions_of(query));
  wanted.add(query);
  for (std::size_t i = 0; i < nodes_.size();) {
    const Node& node = nodes_[i];
    const bool meets = node.bounds.meets(query);
    if (meets && node.after == i + 1)
      for (std::size_t k = node.begin; k < node.end; ++k)
        if (wanted.meets(boxes_[order_[k]])) found.push_back(order_[k]);
    i = meets ? i + 1 : node.after;
  }
}

}  // namespace hexfree::detail
