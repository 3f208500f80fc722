#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/fem/io/detail/gmsh/element_types.hpp>
#include <hexfree/fem/mesh/cell_list.hpp>

namespace hexfree::detail::gmsh {

struct Node {
  GlobalIndex tag;
  std::array<double, 3> x;
};

struct Element {
  GlobalIndex tag;
  const ElementType* type;
  std::size_t first_node;  ///< Its start in Contents::element_nodes.
  int entity;
  int group;  ///< In format 2.
};

/// A point, curve, surface or volume of format 4.
struct Entity {
  std::vector<int> groups;
  std::vector<int> partitions;
  int parent = 0;  ///< The entity of the same dimension that partitioning cut it from, or 0.
};

/// Says that the mesh of one entity is the image of another's.
struct EntityLink {
  int dim = 0;
  int source = 0;
  int image = 0;
  std::vector<double> affine;  ///< The map as a 4 x 4 matrix, row by row, where the file gives it.
  PeriodicLink nodes;
};

/// Some nodes that an Exodus file names.
struct NodeSet {
  int id;
  std::string name;
  std::vector<GlobalIndex> nodes;  ///< Rising.
  std::vector<Element> faces{};    ///< In place of the nodes, if those are just the vertices of these boundary faces.

  bool holds(GlobalIndex tag) const { return std::binary_search(nodes.begin(), nodes.end(), tag); }
};

/// Among the sorted nodes, those with (tag - lowest tag) >> shift equal to i begin at starts[i].
struct NodeIndex {
  int shift = 0;
  std::vector<std::size_t> starts;
};

/// The sections of a file, as it lists them. Nothing is checked across sections yet. The reader of Exodus files puts
/// them in the terms of format 2.
struct Contents {
  std::string source;
  int version = 0;  ///< 2 or 4.
  bool is_exodus = false;
  std::vector<Node> nodes;
  NodeIndex node_index;
  std::vector<Element> elements;
  std::vector<GlobalIndex> element_nodes;
  std::vector<PhysicalGroup> names;               ///< With dim -1 where the file gives none.
  std::array<std::map<int, Entity>, 4> entities;  ///< By dimension and tag.
  std::vector<EntityLink> periodic;
  std::vector<NodeSet> node_sets;
  int untagged_id = 0;             ///< Of the boundary faces that are in no group.
  std::vector<std::string> notes;  ///< On what was left out.

  GlobalIndex partition_count = 0;                 ///< As format 4 states it.
  std::set<int> named_partitions;                  ///< All that the elements of format 2 name, as ghosts too.
  std::array<std::set<int>, 4> owning_partitions;  ///< Those that own an element of format 2, by its dimension.

  std::span<const GlobalIndex> nodes_of(const Element& element) const {
    return {element_nodes.data() + element.first_node, static_cast<std::size_t>(element.type->nodes)};
  }

  /// Null in format 2, and where the file does not describe the entity.
  const Entity* entity_of(const Element& element) const {
    const auto& candidates = entities[element.type->dim()];
    const auto found = candidates.find(element.entity);
    return version == 4 && found != candidates.end() ? &found->second : nullptr;
  }

  std::span<const int> groups_of(const Element& element) const {
    if (version == 2) return {&element.group, 1};
    const Entity* entity = entity_of(element);
    return entity != nullptr ? std::span<const int>(entity->groups) : std::span<const int>();
  }
};

/// Throws an Error that names `source` and the line, or the byte in a binary file.
Contents parse(std::string_view bytes, std::string_view source);

}  // namespace hexfree::detail::gmsh
