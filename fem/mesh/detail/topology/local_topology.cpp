#include <hexfree/fem/mesh/detail/topology/local_topology.hpp>

#include <algorithm>
#include <limits>

#include <hexfree/core/detail/huge_pages.hpp>

namespace hexfree::detail {
namespace {

constexpr auto vertex_entities = [] {
  std::array<int, 8> table{};
  for (int vertex = 0; vertex < 8; ++vertex) table[vertex] = vertex_entity(vertex);
  return table;
}();

}  // namespace

LocalTopology::LocalTopology(const Trees& trees, std::size_t expected_size)
    : trees_(trees), ancestors_(max_level(trees.dim)) {
  for (int entity = 0; entity < power(3, trees.dim); ++entity)
    if (entity_dimension(entity) % trees.dim != 0) all_edges_and_faces_.push_back(entity);
  reserve_huge(points_, expected_size);
  if (trees.vertices.empty()) return;

  lowest_vertex_ = trees.vertices.front();
  GlobalIndex highest = lowest_vertex_;
  for (const GlobalIndex vertex : trees.vertices) {
    lowest_vertex_ = std::min(lowest_vertex_, vertex);
    highest = std::max(highest, vertex);
  }
  const std::uint64_t width = static_cast<std::uint64_t>(highest) - static_cast<std::uint64_t>(lowest_vertex_);
  wide_gaps_ = width > 2 * trees.vertices.size();
  if (!wide_gaps_) coarse_numbers_ = huge_vector(width + 1, none);
}

inline LocalIndex LocalTopology::add(const Point& point) {
  if (points_.size() == std::numeric_limits<LocalIndex>::max())
    throw Error("Mesh", "a rank has over ", points_.size(),
                " vertices, edges and faces, the limit of local indices. Use more ranks.");
  points_.push_back(point);
  return static_cast<LocalIndex>(points_.size() - 1);
}

inline LocalIndex LocalTopology::coarse_vertex(GlobalIndex vertex) {
  const std::size_t place =
      wide_gaps_ ? sparse_vertices_.insert(EntityKey::of_corners({vertex}, 1)) : vertex - lowest_vertex_;
  if (place == coarse_numbers_.size()) coarse_numbers_.push_back(none);
  if (coarse_numbers_[place] == none) coarse_numbers_[place] = add({});
  return coarse_numbers_[place];
}

inline LocalIndex LocalTopology::midpoint(LocalIndex highest_corner, const std::array<LocalIndex, 3>& other_corners) {
  const LocalIndex first = points_[highest_corner].own_list;
  for (LocalIndex i = first; i != none; i = points_[i].next_in_list) {
    const std::array<LocalIndex, 3>& listed = points_[i].other_corners;
    if (((listed[0] ^ other_corners[0]) | (listed[1] ^ other_corners[1]) | (listed[2] ^ other_corners[2])) == 0)
      return i;
  }
  const LocalIndex added = add({other_corners, first});
  points_[highest_corner].own_list = added;
  return added;
}

void LocalTopology::number(const Cell& cell, std::span<const int> edges_and_faces, Numbers& numbers) {
  const int count = trees_.vertices_per_tree();
  std::array<LocalIndex, 8> vertices{};
  if (cell.level == 0) {
    const GlobalIndex* coarse = trees_.vertices_of(cell.tree);
    for (int v = 0; v < count; ++v) numbers[vertex_entities[v]] = vertices[v] = coarse_vertex(coarse[v]);
  } else {
    const LocalIndex* lowest = &ancestor(cell.parent())[vertex_entities[cell.child_number()] / 2];
    for (int v = 0; v < count; ++v) numbers[vertex_entities[v]] = vertices[v] = lowest[vertex_entities[v] / 2];
  }

  for (const int entity : edges_and_faces) {
    // An edge lists its two ends twice.
    const auto corner = [&](int k) { return vertices[entity_corners[entity][k]]; };
    const std::array<LocalIndex, 2> low{std::min(corner(0), corner(1)), std::min(corner(2), corner(3))};
    const std::array<LocalIndex, 2> high{std::max(corner(0), corner(1)), std::max(corner(2), corner(3))};
    const std::array<LocalIndex, 2> middle{std::max(low[0], low[1]), std::min(high[0], high[1])};
    numbers[entity] = midpoint(std::max(high[0], high[1]), {std::min(low[0], low[1]), std::min(middle[0], middle[1]),
                                                            std::max(middle[0], middle[1])});
  }
}

const LocalTopology::Numbers& LocalTopology::ancestor(const Cell& cell) {
  Ancestor& known = ancestors_[cell.level];
  if (known.cell.tree != cell.tree || known.cell.index[0] != cell.index[0] || known.cell.index[1] != cell.index[1] ||
      known.cell.index[2] != cell.index[2]) {
    known.cell = cell;
    number(cell, all_edges_and_faces_, known.numbers);
    known.numbers[interior_entity(trees_.dim)] = add({});
  }
  return known.numbers;
}

}  // namespace hexfree::detail
