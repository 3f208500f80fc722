#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// A box around some faces: three coordinates of position, and then three of the unit normal. It starts empty.
struct FaceBox {
  static constexpr double far = std::numeric_limits<double>::max();
  std::array<double, 6> low{far, far, far, far, far, far};
  std::array<double, 6> high{-far, -far, -far, -far, -far, -far};

  void add(const FaceBox& other) {
    for (int d = 0; d < 6; ++d) {
      low[d] = std::min(low[d], other.low[d]);
      high[d] = std::max(high[d], other.high[d]);
    }
  }

  bool meets(const FaceBox& other) const {
    for (int d = 0; d < 6; ++d)
      if (low[d] > other.high[d] || high[d] < other.low[d]) return false;
    return true;
  }
};

/// A bounding volume hierarchy. Faces are split by their normals first, so a search for faces that look the other way
/// passes over a face's own neighbours, however thin they are.
class BoxTree {
 public:
  explicit BoxTree(const std::vector<FaceBox>& boxes) {
    items_.reserve(boxes.size());
    for (const FaceBox& box : boxes) items_.push_back({box, items_.size()});
    if (!items_.empty()) build(0, items_.size());
  }

  /// Calls `visit` with the position of each box that meets `query`.
  template <class Visit>
  void for_each_meeting(const FaceBox& query, const Visit& visit) const {
    for (std::size_t i = 0; i < nodes_.size();) {
      const Node& node = nodes_[i];
      const bool meets = node.box.meets(query);
      if (meets && node.after == i + 1)
        for (std::size_t k = node.begin; k < node.end; ++k)
          if (items_[k].box.meets(query)) visit(items_[k].position);
      i = meets ? i + 1 : node.after;
    }
  }

 private:
  struct Item {
    FaceBox box;
    std::size_t position;
  };

  /// Nodes are stored in depth-first order, so `after` is the first that is no descendant.
  struct Node {
    FaceBox box;
    std::size_t begin, end, after;
  };

  void build(std::size_t begin, std::size_t end) {
    constexpr std::size_t leaf_size = 8;
    const auto first = items_.begin() + begin;
    const auto last = items_.begin() + end;
    FaceBox box;
    FaceBox lows;
    for (auto item = first; item != last; ++item) {
      box.add(item->box);
      lows.add({item->box.low, item->box.low});
    }
    const std::size_t node = nodes_.size();
    nodes_.push_back({box, begin, end, 0});
    if (end - begin > leaf_size) {
      std::array<double, 6> widths{};
      for (int d = 0; d < 6; ++d) widths[d] = lows.high[d] - lows.low[d];
      const auto widest = [&](int from) { return std::max_element(&widths[from], &widths[from] + 3) - widths.data(); };
      auto middle = first + (end - begin) / 2;
      if (const auto d = widest(3); widths[d] > 0.5)
        middle = std::partition(first, last, [&](const Item& a) { return a.box.low[d] < lows.low[d] + widths[d] / 2; });
      else
        std::nth_element(first, middle, last, [axis = widest(0)](const Item& a, const Item& b) {
          return a.box.low[axis] < b.box.low[axis];
        });
      build(begin, middle - items_.begin());
      build(middle - items_.begin(), end);
    }
    nodes_[node].after = nodes_.size();
  }

  std::vector<Item> items_;
  std::vector<Node> nodes_;
};

}  // namespace hexfree::detail
