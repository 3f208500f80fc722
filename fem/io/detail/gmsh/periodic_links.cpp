#include <hexfree/fem/io/detail/gmsh/periodic_links.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/io/detail/gmsh/nodes.hpp>

// Gmsh may list only the inner nodes of a periodic surface, or none if it is transfinite. The link's affine map gives
// the other pairs.

namespace hexfree::detail::gmsh {
namespace {

int parent_entity(const Contents& file, const Element& element) {
  const Entity* entity = file.entity_of(element);
  return entity != nullptr && entity->parent != 0 ? entity->parent : element.entity;
}

/// The vertices of the boundary elements whose entities are in a link.
std::vector<GlobalIndex> vertices_of_linked_faces(const Contents& file, int dim) {
  std::set<int> entities;
  for (const EntityLink& link : file.periodic)
    if (link.dim == dim - 1) entities.insert({link.source, link.image});
  std::vector<GlobalIndex> vertices;
  for (const Element& element : file.elements)
    if (element.type->dim() == dim - 1 && element.type->is_tensor_product() &&
        (entities.contains(element.entity) || entities.contains(parent_entity(file, element))))
      std::copy_n(file.nodes_of(element).begin(), 1 << (dim - 1), std::back_inserter(vertices));
  return vertices;
}

void append_nodes(const PeriodicLink& link, std::vector<GlobalIndex>& tags) {
  for (const auto& [source, image] : link.vertices) tags.insert(tags.end(), {source, image});
}

/// A link that comes with neither node pairs nor boundary elements, or null.
const EntityLink* link_without_nodes(const Contents& file, int dim) {
  std::set<int> saved;
  for (const Element& element : file.elements)
    if (element.type->dim() == dim - 1) saved.insert({element.entity, parent_entity(file, element)});
  for (const EntityLink& link : file.periodic)
    if (link.dim == dim - 1 && link.nodes.vertices.empty() && !saved.contains(link.source) &&
        !saved.contains(link.image))
      return &link;
  return nullptr;
}

/// Finds nodes by position: they are sorted along a direction that no mesh is aligned with.
class NodeSearch {
 public:
  NodeSearch(const Contents& file, const std::vector<GlobalIndex>& tags) {
    for (const GlobalIndex tag : tags)
      if (const Node* node = find_node(file, tag)) nodes_.push_back(*node);
    for (const Node& node : nodes_) box_.add(node);
    std::sort(nodes_.begin(), nodes_.end(), [](const Node& a, const Node& b) { return height(a.x) < height(b.x); });
  }

  /// Each node whose image is a node too.
  PeriodicLink pairs_under(const std::vector<double>& affine) const {
    PeriodicLink link;
    for (const Node& node : nodes_) {
      Position image{};
      for (int d = 0; d < 3; ++d)
        image[d] = std::inner_product(node.x.begin(), node.x.end(), &affine[4 * d], affine[4 * d + 3]);
      if (const Node* found = nearest(image)) link.vertices.emplace_back(node.tag, found->tag);
    }
    return link;
  }

 private:
  using Position = std::array<double, 3>;

  static double height(const Position& x) { return 0.4302 * x[0] + 0.3247 * x[1] + 0.1814 * x[2]; }

  const Node* nearest(const Position& x) const {
    double reach = box_.tolerance(1e-7, 4 * std::hypot(x[0], x[1], x[2]));
    if (!std::isfinite(reach)) return nullptr;
    const Node* best = nullptr;
    auto node = std::partition_point(nodes_.begin(), nodes_.end(),
                                     [&](const Node& other) { return height(other.x) < height(x) - reach; });
    for (; node != nodes_.end() && height(node->x) <= height(x) + reach; ++node) {
      const double distance = std::hypot(node->x[0] - x[0], node->x[1] - x[1], node->x[2] - x[2]);
      if (distance <= reach) {
        reach = distance;
        best = &*node;
      }
    }
    return best;
  }

  std::vector<Node> nodes_;
  Box box_;
};

}  // namespace

std::vector<PeriodicLink> periodic_links(const Contents& file, int dim) {
  std::vector<PeriodicLink> links;
  std::set<std::vector<double>> maps;
  std::vector<GlobalIndex> tags = vertices_of_linked_faces(file, dim);
  for (const EntityLink& link : file.periodic) {
    append_nodes(link.nodes, tags);
    if (link.dim != dim - 1) continue;
    links.push_back(link.nodes);
    if (link.affine.size() >= 12) maps.insert(link.affine);
  }
  const NodeSearch search(file, sorted_distinct(std::move(tags)));
  for (const std::vector<double>& affine : maps) links.push_back(search.pairs_under(affine));
  std::erase_if(links, [](const PeriodicLink& link) { return link.vertices.empty(); });
  return links;
}

std::string periodic_fault(const Contents& file, int dim, const std::vector<PeriodicLink>& links) {
  if (const EntityLink* link = link_without_nodes(file, dim))
    return join("the file does not say which nodes lie on the linked entities ", link->source, " and ", link->image);
  if (links.empty()) return "no $Periodic section pairs the nodes of its boundaries";
  std::vector<GlobalIndex> paired;
  for (const PeriodicLink& link : links) append_nodes(link, paired);
  std::sort(paired.begin(), paired.end());
  for (const GlobalIndex vertex : vertices_of_linked_faces(file, dim))
    if (!std::binary_search(paired.begin(), paired.end(), vertex))
      return join("node ", vertex, " lies on a periodic boundary and has no partner");
  return "";
}

}  // namespace hexfree::detail::gmsh
