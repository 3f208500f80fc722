#include <hexfree/fem/io/detail/exodus/boundary_sides.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <vector>

#include <hexfree/fem/mesh/detail/topology/entity_key.hpp>

namespace hexfree::detail::exodus {

std::set<CellSide> boundary_sides(const gmsh::Contents& file, const std::vector<const BlockType*>& types,
                                  const std::vector<bool>& wanted) {
  constexpr int shared = -1;
  KeyTable table;
  std::vector<CellSide> sides;
  for (std::size_t cell = 0; cell < types.size(); ++cell) {
    const std::span<const GlobalIndex> nodes = file.nodes_of(file.elements[cell]);
    for (int side = 0; side < std::ssize(types[cell]->sides); ++side) {
      const std::vector<int>& vertices = types[cell]->sides[side];
      if (!std::all_of(vertices.begin(), vertices.end(), [&](int v) { return wanted[nodes[v]]; })) continue;
      Corners corners{};  // No node has the tag 0.
      std::transform(vertices.begin(), vertices.end(), corners.begin(), [&](int v) { return nodes[v]; });
      if (const std::size_t number = table.insert(EntityKey::of_corners(corners, 4)); number < sides.size())
        sides[number].second = shared;
      else
        sides.emplace_back(cell, side);
    }
  }
  std::erase_if(sides, [](const CellSide& side) { return side.second == shared; });
  return {sides.begin(), sides.end()};
}

gmsh::Element element_of_side(gmsh::Contents& file, const BlockType& type, const CellSide& side, int group) {
  const gmsh::Element& cell = file.elements[side.first];
  const std::vector<int>& vertices = type.sides[side.second];
  // Gmsh's types 1, 2 and 3 have 2, 3 and 4 vertices.
  const gmsh::Element face{cell.tag, gmsh::find_element_type(static_cast<int>(vertices.size()) - 1),
                           file.element_nodes.size(), 0, group};
  for (const int vertex : vertices) file.element_nodes.push_back(file.element_nodes[cell.first_node + vertex]);
  return face;
}

void find_surface_sets(gmsh::Contents& file, const std::vector<const BlockType*>& types) {
  const auto is_linear = [](const BlockType* block) { return block->type->order == 1; };
  if (file.node_sets.empty() || !std::all_of(types.begin(), types.end(), is_linear)) return;
  std::vector<bool> in_any_set(file.nodes.size() + 1);
  for (const gmsh::NodeSet& set : file.node_sets)
    for (const GlobalIndex tag : set.nodes) in_any_set[tag] = true;
  const std::set<CellSide> sides = boundary_sides(file, types, in_any_set);

  for (gmsh::NodeSet& set : file.node_sets) {
    std::vector<CellSide> held;
    std::set<GlobalIndex> covered;
    for (const CellSide& side : sides) {
      const std::span<const GlobalIndex> nodes = file.nodes_of(file.elements[side.first]);
      const std::vector<int>& vertices = types[side.first]->sides[side.second];
      if (!std::all_of(vertices.begin(), vertices.end(), [&](int v) { return set.holds(nodes[v]); })) continue;
      held.push_back(side);
      for (const int v : vertices) covered.insert(nodes[v]);
    }
    if (covered.size() < set.nodes.size()) continue;
    set.nodes.clear();
    for (const CellSide& side : held) set.faces.push_back(element_of_side(file, *types[side.first], side, 0));
  }
}

}  // namespace hexfree::detail::exodus
