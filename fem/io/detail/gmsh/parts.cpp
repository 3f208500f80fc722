#include <hexfree/fem/io/detail/gmsh/parts.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <hexfree/core/error.hpp>
#include <hexfree/fem/mesh/detail/topology/entities.hpp>

namespace hexfree::detail::gmsh {
namespace {

EntityKey key_of_element(const Contents& file, const Element& element) {
  const int count = 1 << element.type->dim();
  Corners corners{};
  std::copy_n(file.nodes_of(element).begin(), count, corners.begin());
  return EntityKey::of_corners(corners, count);
}

void add_groups(const Contents& file, int dim, GivenParts& parts) {
  std::map<std::pair<int, int>, int> numbers;  // By dimension and id.
  for (const Element& element : file.elements) {
    const int own_dim = element.type->dim();
    if (own_dim >= dim - 1) continue;
    for (const int id : file.groups_of(element)) {
      if (id == 0) continue;
      const auto [entry, is_new] = numbers.emplace(std::pair(own_dim, id), parts.list.size());
      if (is_new) parts.list.push_back({own_dim, id, ""});
      parts.entities.push_back({key_of_element(file, element), entry->second, PartEntity::listed});
    }
  }
  for (const PhysicalGroup& group : file.names)
    for (int own_dim = 0; own_dim < dim - 1; ++own_dim)
      if (const auto part = numbers.find({own_dim, group.id});
          part != numbers.end() && (group.dim == own_dim || group.dim == -1))
        parts.list[part->second].name = group.name;
}

/// A node set of a quadratic mesh holds an edge or a face only if it has the nodes between its vertices too.
void check_inner_nodes(const NodeSet& set, std::span<const GlobalIndex> nodes, const std::vector<int>& entities,
                       int dim, int part, GivenParts& parts) {
  GlobalIndex vertices[8] = {};
  std::uint32_t absent = 0;
  std::uint32_t absent_vertices = 0;
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const int e = entities[n];
    const std::uint32_t bit = std::uint32_t{!set.holds(nodes[n])} << e;
    absent |= bit;
    if (entity_dimension(e) > 0) continue;
    absent_vertices |= bit;
    vertices[e % 3 / 2 + e / 3 % 3 + e / 9 * 2] = nodes[n];
  }
  for (std::size_t n = 1U << dim; n < nodes.size(); ++n) {
    const int e = entities[n];
    const bool is_held = (absent >> e & 1) == 0;
    if (is_held && (closures[e] & absent) != 0 && parts.list[part].fault.empty())
      parts.list[part].fault = join("it has node ", nodes[n], ", which lies inside an edge, a face or a cell, but not ",
                                    "all nodes around it. Only whole vertices, edges and faces can be fixed.");
    if (!is_held && (closures[e] & absent_vertices) == 0 && entity_dimension(e) < dim)
      parts.entities.push_back(
          {EntityKey::of_corners(corners_of(vertices, e), 1 << entity_dimension(e)), part, PartEntity::excluded});
  }
}

void add_node_sets(const Contents& file, std::span<const Element* const> cells, GivenParts& parts) {
  const auto first = static_cast<int>(parts.list.size());
  std::unordered_map<GlobalIndex, std::vector<int>> sets_of_node;
  for (int k = 0; k < std::ssize(file.node_sets); ++k) {
    const NodeSet& set = file.node_sets[k];
    parts.list.push_back({0, set.id, set.name});
    for (const Element& face : set.faces)
      parts.entities.push_back({key_of_element(file, face), first + k, PartEntity::listed});
    for (const GlobalIndex tag : set.nodes) {
      parts.entities.push_back({EntityKey::of_corners({{tag}}, 1), first + k, PartEntity::set_vertex});
      sets_of_node[tag].push_back(k);
    }
  }
  std::map<const ElementType*, std::vector<int>> entities_by_type;  // [node]: the entity that it lies inside.
  for (const Element* cell : cells) {
    if (sets_of_node.empty() || cell->type->order != 2) continue;
    std::vector<int>& entities = entities_by_type[cell->type];
    if (entities.empty())
      for (const GridPoint& place : node_places(*cell->type))
        entities.push_back(place[0] + 3 * place[1] + 9 * place[2]);
    std::set<int> touched;
    for (const GlobalIndex tag : file.nodes_of(*cell))
      if (const auto sets = sets_of_node.find(tag); sets != sets_of_node.end())
        touched.insert(sets->second.begin(), sets->second.end());
    for (const int k : touched)
      check_inner_nodes(file.node_sets[k], file.nodes_of(*cell), entities, cell->type->dim(), first + k, parts);
  }
}

}  // namespace

GivenParts parts_of(const Contents& file, std::span<const Element* const> cells) {
  GivenParts parts;
  add_groups(file, cells.front()->type->dim(), parts);
  add_node_sets(file, cells, parts);
  return parts;
}

}  // namespace hexfree::detail::gmsh
