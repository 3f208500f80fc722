#include <hexfree/fem/mesh/detail/topology/periodicity.hpp>

#include <algorithm>
#include <string_view>
#include <utility>

namespace hexfree::detail {

void Periodicity::join_faces(std::string_view function, const Corners& a, const Corners& b, int count) {
  for (int k = 0; k < count; ++k) {
    join(function, {a[k]}, {b[k]}, 1);
    for (const int step : {1, 2})
      if (count == 4 && (k & step) == 0) join(function, {a[k], a[k + step]}, {b[k], b[k + step]}, 2);
  }
  if (count > 1) join(function, a, b, count);
}

void Periodicity::join(std::string_view function, Corners a, Corners b, int count) {
  LocalIndex root_a = add(a, count);
  LocalIndex root_b = add(b, count);
  root_a = lookup().climb(root_a, a, count);
  root_b = lookup().climb(root_b, b, count);
  if (root_a == root_b) {
    if (std::equal(a.begin(), a.begin() + count, b.begin())) return;
    throw Error(function, "the periodic maps turn the edge or face at the vertices ", a[0], " and ", a[1],
                " onto itself. Split it at the fixed point.");
  }
  if (links_[root_a].class_size < links_[root_b].class_size) {
    std::swap(root_a, root_b);
    std::swap(a, b);
  }
  links_[root_a].class_size += links_[root_b].class_size;
  links_[root_b].parent = root_a;
  for (int k = 0; k < count; ++k) links_[root_b].images[lookup().position_in(root_b, b[k])] = a[k];
}

LocalIndex Periodicity::add(const Corners& corners, int count) {
  const LocalIndex entity = entities_.insert(EntityKey::of_corners(corners, count));
  if (entity == static_cast<LocalIndex>(links_.size())) links_.push_back({entity, 1, {}});
  return entity;
}

}  // namespace hexfree::detail
