#include <hexfree/fem/io/detail/gmsh/periodic_links.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/io/detail/gmsh/nodes.hpp>
#include <hexfree/fem/io/detail/gmsh/scanner.hpp>
#include <hexfree/fem/mesh/detail/search/points.hpp>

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

Point3 image_of(const Node& node, const std::vector<double>& affine) {
  Point3 image{};
  for (int d = 0; d < 3; ++d)
    image[d] = std::inner_product(node.x.begin(), node.x.end(), &affine[4 * d], affine[4 * d + 3]);
  return image;
}

double default_tolerance(const std::vector<Node>& nodes) {
  Box box;
  for (const Node& node : nodes) box.add(node);
  const double largest = std::max(largest_coordinate(box.low), largest_coordinate(box.high));
  return std::max(default_periodic_tolerance(largest, distance(box.low, box.high)), box.tolerance(1e-7, 8 * largest));
}

/// Finds nodes by position: they are sorted along a direction that no mesh is aligned with.
class NodeSearch {
 public:
  explicit NodeSearch(std::vector<Node> nodes) : nodes_(std::move(nodes)) {
    std::sort(nodes_.begin(), nodes_.end(), [](const Node& a, const Node& b) { return height(a.x) < height(b.x); });
  }

  /// Each node whose image is a node too.
  PeriodicLink pairs_under(const std::vector<double>& affine, double tolerance) const {
    PeriodicLink link;
    for (const Node& node : nodes_)
      if (const Node* found = nearest(image_of(node, affine), tolerance))
        link.vertices.emplace_back(node.tag, found->tag);
    return link;
  }

 private:
  static double height(const Point3& x) { return 0.4302 * x[0] + 0.3247 * x[1] + 0.1814 * x[2]; }

  const Node* nearest(const Point3& x, double reach) const {
    if (!std::isfinite(reach + height(x))) return nullptr;
    const Node* best = nullptr;
    auto node = std::partition_point(nodes_.begin(), nodes_.end(),
                                     [&](const Node& other) { return height(other.x) < height(x) - reach; });
    for (; node != nodes_.end() && height(node->x) <= height(x) + reach; ++node) {
      if (distance(node->x, x) > reach) continue;
      reach = distance(node->x, x);
      best = &*node;
    }
    return best;
  }

  std::vector<Node> nodes_;
};

/// By how much the maps miss a partner for the vertex, as a source or as an image.
double distance_to_partner(const PeriodicBoundaries& boundaries, GlobalIndex vertex) {
  const Node& node = *std::partition_point(boundaries.nodes.begin(), boundaries.nodes.end(),
                                           [&](const Node& other) { return other.tag < vertex; });
  double least = std::numeric_limits<double>::infinity();
  for (const std::vector<double>& affine : boundaries.maps)
    for (const Node& other : boundaries.nodes)
      least = std::min({least, distance(image_of(node, affine), other.x), distance(image_of(other, affine), node.x)});
  return least;
}

}  // namespace

PeriodicBoundaries periodic_boundaries(const Contents& file, int dim) {
  PeriodicBoundaries result;
  result.vertices = vertices_of_linked_faces(file, dim);
  std::vector<GlobalIndex> tags = result.vertices;
  for (const EntityLink& link : file.periodic) {
    append_nodes(link.nodes, tags);
    if (link.dim != dim - 1) continue;
    result.listed.push_back(link.nodes);
    if (link.affine.size() >= 12) result.maps.push_back(link.affine);
  }
  result.maps = sorted_distinct(std::move(result.maps));
  for (const GlobalIndex tag : sorted_distinct(std::move(tags)))
    if (const Node* node = find_node(file, tag)) result.nodes.push_back(*node);
  if (const EntityLink* link = link_without_nodes(file, dim))
    result.fault =
        join("the file does not say which nodes lie on the linked entities ", link->source, " and ", link->image);
  return result;
}

std::vector<PeriodicLink> periodic_links(const PeriodicBoundaries& boundaries, double tolerance,
                                         std::string_view source) {
  constexpr const char* start = "periodic is set, but ";
  constexpr const char* remedy =
      ". Declare the boundaries Periodic in Gmsh and put them in physical groups, or use Mesh::periodic.";
  if (!boundaries.fault.empty()) refuse(source, start, boundaries.fault, remedy);
  if (tolerance == 0) tolerance = default_tolerance(boundaries.nodes);
  std::vector<PeriodicLink> links = boundaries.listed;
  const NodeSearch search(boundaries.nodes);
  for (const std::vector<double>& affine : boundaries.maps) links.push_back(search.pairs_under(affine, tolerance));
  std::erase_if(links, [](const PeriodicLink& link) { return link.vertices.empty(); });
  if (links.empty() && (boundaries.maps.empty() || boundaries.vertices.empty()))
    refuse(source, start, "no $Periodic section pairs the nodes of its boundaries", remedy);

  std::vector<GlobalIndex> paired;
  for (const PeriodicLink& link : links) append_nodes(link, paired);
  std::sort(paired.begin(), paired.end());
  for (const GlobalIndex vertex : boundaries.vertices) {
    if (std::binary_search(paired.begin(), paired.end(), vertex)) continue;
    const std::string cause = join(start, "node ", vertex, " lies on a periodic boundary and has no partner");
    if (boundaries.maps.empty()) refuse(source, cause, remedy);
    refuse(source, cause, ": the nearest is off by a distance of ", distance_to_partner(boundaries, vertex),
           ". The tolerance is ", tolerance, ". If that is only rounding, raise GmshOptions::periodic_tolerance.");
  }
  return links;
}

}  // namespace hexfree::detail::gmsh
