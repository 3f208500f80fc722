#include <hexfree/fem/io/detail/gmsh/split.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/fem/io/detail/gmsh/nodes.hpp>
#include <hexfree/fem/io/detail/gmsh/scanner.hpp>
#include <hexfree/fem/io/detail/gmsh/split_pattern.hpp>
#include <hexfree/fem/mesh/detail/topology/entity_key.hpp>

namespace hexfree::detail::gmsh {
namespace {

void check_can_split(const Contents& file, const Element& element) {
  if (element.type->shape == Shape::pyramid)
    refuse(file.source, "element ", element.tag, " is a pyramid, which cannot be split into hexahedra that fit their ",
           "neighbours. Mesh the model with tetrahedra, prisms and hexahedra only.");
  if (element.type->order > 2)
    refuse(file.source, "element ", element.tag, " is a ", element.type->shape_name(), " of order ",
           element.type->order,
           ", but split keeps the geometry up to order 2 only. Save the mesh with Mesh.ElementOrder = 2.");
}

class Splitter {
 public:
  explicit Splitter(const Contents& file) : old_(file), next_tag_(file.nodes.back().tag) {
    if (next_tag_ > std::numeric_limits<GlobalIndex>::max() / 2)
      refuse(file.source, "node ", next_tag_, " leaves no room for the tags of new nodes. Renumber the nodes.");
    new_.source = file.source;
    new_.version = file.version;
    new_.is_exodus = file.is_exodus;
    new_.nodes = file.nodes;
    new_.names = file.names;
    new_.entities = file.entities;
    new_.periodic = file.periodic;
    new_.node_sets = file.node_sets;
    new_.untagged_id = file.untagged_id;
    new_.notes = file.notes;
    for (std::size_t set = 0; set < file.node_sets.size(); ++set)
      for (const GlobalIndex tag : file.node_sets[set].nodes) sets_of_node_[tag].push_back(set);
  }

  const SplitPattern& pattern_of(const Element& element, bool is_cell) {
    return patterns_.try_emplace(element.type, *element.type, is_cell ? element.type->order : 1).first->second;
  }

  void split(const Element& element, bool is_cell) { split_into(new_.elements, element, is_cell); }

  Contents finish() && {
    for (NodeSet& set : new_.node_sets)
      for (const Element& face : std::exchange(set.faces, {})) split_into(set.faces, face, false);
    extend_periodic_links();
    return std::move(new_);
  }

 private:
  void split_into(std::vector<Element>& pieces, const Element& element, bool is_cell) {
    const SplitPattern& pattern = pattern_of(element, is_cell);
    const std::span<const GlobalIndex> nodes = old_.nodes_of(element);
    positions_.clear();
    for (const GlobalIndex tag : nodes) positions_.push_back(find_node(old_, tag)->x);
    tags_.clear();
    for (const SplitPattern::Point& point : pattern.points) tags_.push_back(tag_of(point, pattern.vertices, nodes));
    for (std::size_t k = 0; k < pattern.pieces.size(); ++k) {
      if (k % pattern.piece_type->nodes == 0)
        pieces.push_back({element.tag, pattern.piece_type, new_.element_nodes.size(), element.entity, element.group});
      new_.element_nodes.push_back(tags_[pattern.pieces[k]]);
    }
  }

  GlobalIndex tag_of(const SplitPattern::Point& point, int vertices, std::span<const GlobalIndex> nodes) {
    const std::uint32_t parents = point.support & ((1U << vertices) - 1);
    const int count = std::popcount(parents);
    if (count == 1) return nodes[std::countr_zero(parents)];
    // Only vertices need to be shared: cells are joined by them alone.
    if (!point.is_vertex || count > 4) return add_node(point, nodes);
    Corners corners{};
    for (int v = 0, k = 0; v < vertices; ++v)
      if ((parents >> v & 1) != 0) corners[k++] = nodes[v];
    const std::size_t number = middles_.insert(key_of(corners, count));
    if (number == middle_tags_.size()) middle_tags_.push_back(add_node(point, nodes));
    return middle_tags_[number];
  }

  /// The position of such a key is the number of its vertices.
  static EntityKey key_of(Corners corners, int count) {
    for (int k = count; k < 4; ++k) corners[k] = std::numeric_limits<GlobalIndex>::max();
    return {EntityKey::of_corners(corners, 4).vertices, static_cast<std::uint64_t>(count)};
  }

  GlobalIndex add_node(const SplitPattern::Point& point, std::span<const GlobalIndex> nodes) {
    // Offsets from a node of the support keep the digits far from the origin, and keep a plane exactly flat.
    const int first = std::countr_zero(point.support);
    Node node{++next_tag_, {}};
    for (int d = 0; d < 3; ++d) {
      for (std::size_t n = 0; n < nodes.size(); ++n)
        if ((point.support >> n & 1) != 0) node.x[d] += point.weights[n] * (positions_[n][d] - positions_[first][d]);
      node.x[d] += positions_[first][d];
    }
    new_.nodes.push_back(node);
    if (const auto sets = sets_of_node_.find(nodes[first]); sets != sets_of_node_.end())
      for (const std::size_t set : sets->second)
        if (holds_all(old_.node_sets[set], point.support, nodes)) new_.node_sets[set].nodes.push_back(node.tag);
    return node.tag;
  }

  static bool holds_all(const NodeSet& set, std::uint32_t support, std::span<const GlobalIndex> nodes) {
    for (std::size_t n = 0; n < nodes.size(); ++n)
      if ((support >> n & 1) != 0 && !set.holds(nodes[n])) return false;
    return true;
  }

  /// A link pairs the middles of two entities if it pairs all their vertices.
  void extend_periodic_links() {
    std::unordered_map<GlobalIndex, std::vector<std::size_t>> middles_at;  // By their lowest vertex.
    for (const EntityLink& link : old_.periodic)
      for (const auto& pair : link.nodes.vertices) middles_at[pair.first];
    for (std::size_t k = 0; !middles_at.empty() && k < middle_tags_.size(); ++k)
      if (const auto found = middles_at.find(middles_.keys()[k].vertices[0]); found != middles_at.end())
        found->second.push_back(k);

    for (EntityLink& link : new_.periodic) {
      const std::map<GlobalIndex, GlobalIndex> images(link.nodes.vertices.begin(), link.nodes.vertices.end());
      for (const auto& pair : images)
        for (const std::size_t k : middles_at.at(pair.first)) {
          Corners corners = middles_.keys()[k].vertices;
          const auto count = static_cast<int>(middles_.keys()[k].position);
          if (!std::all_of(corners.begin(), corners.begin() + count, [&](GlobalIndex v) { return images.contains(v); }))
            continue;
          for (int v = 0; v < count; ++v) corners[v] = images.at(corners[v]);
          if (const LocalIndex image = middles_.find(key_of(corners, count)); image >= 0)
            link.nodes.vertices.emplace_back(middle_tags_[k], middle_tags_[image]);
        }
    }
  }

  const Contents& old_;
  Contents new_;
  GlobalIndex next_tag_;
  std::map<const ElementType*, SplitPattern> patterns_;
  std::unordered_map<GlobalIndex, std::vector<std::size_t>> sets_of_node_;
  KeyTable middles_;  // The edges and faces that have a new vertex.
  std::vector<GlobalIndex> middle_tags_;
  std::vector<std::array<double, 3>> positions_;  // Of the present element's nodes.
  std::vector<GlobalIndex> tags_;                 // Of its pattern's points.
};

}  // namespace

Contents split_elements(const Contents& file, std::span<const Element* const> cells) {
  const int dim = cells.front()->type->dim();
  Splitter splitter(file);
  double bytes = 0;
  for (const Element* cell : cells) {
    check_can_split(file, *cell);
    const SplitPattern& pattern = splitter.pattern_of(*cell, true);
    bytes += static_cast<double>(pattern.points.size() * sizeof(Node) + pattern.pieces.size() * sizeof(GlobalIndex));
  }
  require_host_bytes("read_gmsh", join("splitting the cells of ", file.source), 2 * bytes);

  for (const Element* cell : cells) splitter.split(*cell, true);
  for (const Element& element : file.elements) {
    if (element.type->dim() == dim) continue;
    check_can_split(file, element);
    splitter.split(element, false);
  }
  return std::move(splitter).finish();
}

}  // namespace hexfree::detail::gmsh
