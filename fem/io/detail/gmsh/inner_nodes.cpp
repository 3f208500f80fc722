#include <hexfree/fem/io/detail/gmsh/inner_nodes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <hexfree/core/detail/mix_bits.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/mesh/detail/topology/entity_key.hpp>

namespace hexfree::detail::gmsh {
namespace {

/// The positions in an element's list of nodes that lie on one of its faces.
struct FaceNodes {
  std::vector<int> vertices;
  std::vector<int> others;
};

std::vector<FaceNodes> faces_of(const ElementType& type) {
  const std::vector<GridPoint> places = node_places(type);
  std::vector<FaceNodes> faces(2 * type.dim());
  for (int face = 0; face < 2 * type.dim(); ++face)
    for (int node = 0; node < type.nodes; ++node)
      if (places[node][face / 2] == face % 2 * type.order)
        (node < 1 << type.dim() ? faces[face].vertices : faces[face].others).push_back(node);
  return faces;
}

}  // namespace

std::string describe_unshared_face_nodes(const Contents& file, std::span<const Element* const> cells) {
  struct Side {
    const Element* cell;
    std::uint64_t hash;  // Of the face's other nodes, in any order.
  };
  std::map<const ElementType*, std::vector<FaceNodes>> faces_by_type;
  KeyTable table;
  std::vector<Side> first_sides;
  std::string text;
  std::size_t shared = 0;
  std::size_t unshared = 0;
  for (const Element* cell : cells) {
    if (cell->type->order == 1 || cell->type->dim() == 1) continue;
    std::vector<FaceNodes>& faces = faces_by_type[cell->type];
    if (faces.empty()) faces = faces_of(*cell->type);
    const std::span<const GlobalIndex> nodes = file.nodes_of(*cell);
    for (const FaceNodes& face : faces) {
      Corners corners{};
      std::transform(face.vertices.begin(), face.vertices.end(), corners.begin(), [&](int k) { return nodes[k]; });
      Side side{cell, 0};
      for (const int k : face.others) side.hash += mix_bits(nodes[k]);
      const std::size_t number = table.insert(EntityKey::of_corners(corners, static_cast<int>(face.vertices.size())));
      if (number == first_sides.size()) {
        first_sides.push_back(side);
        continue;
      }
      const Side& first = first_sides[number];
      if (first.cell->type != cell->type) continue;
      if (first.hash == side.hash)
        ++shared;
      else if (unshared++ == 0)
        text = join("the cells ", first.cell->tag, " and ", cell->tag, " share the vertices of a face at node ",
                    corners[0], ", but not its other nodes");
    }
  }
  // Some programs give every cell its own nodes between the vertices. Such a file has no crack at every face.
  if (unshared == 0 || (shared == 0 && unshared > 1)) return "";
  return text + (unshared > 1 ? join(" (the first of ", unshared, " such faces).") : ".");
}

}  // namespace hexfree::detail::gmsh
