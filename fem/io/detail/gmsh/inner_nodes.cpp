#include <hexfree/fem/io/detail/gmsh/inner_nodes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/core/detail/mix_bits.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/mesh/detail/topology/entity_key.hpp>

namespace hexfree::detail::gmsh {
namespace {

/// The positions in an element's list of nodes that lie on one of its faces, or on an edge or an end of a face.
struct PartNodes {
  std::vector<int> vertices;
  std::vector<int> others;
};

struct FaceNodes : PartNodes {
  std::vector<PartNodes> rims;  // Its edges, or its ends in 2D. Opposite ones follow each other.
};

std::vector<FaceNodes> faces_of(const ElementType& type) {
  const std::vector<GridPoint> places = node_places(type);
  const auto nodes_on = [&](int face, int other_face) {
    PartNodes part;
    for (int node = 0; node < type.nodes; ++node)
      if (places[node][face / 2] == face % 2 * type.order &&
          places[node][other_face / 2] == other_face % 2 * type.order)
        (node < 1 << type.dim() ? part.vertices : part.others).push_back(node);
    return part;
  };
  std::vector<FaceNodes> faces;
  for (int face = 0; face < 2 * type.dim(); ++face) {
    faces.push_back({nodes_on(face, face), {}});
    for (int other = 0; other < 2 * type.dim(); ++other)
      if (other / 2 != face / 2) faces.back().rims.push_back(nodes_on(face, other));
  }
  return faces;
}

/// A face whose two cells do not share all its nodes.
struct SplitFace {
  const Element* first;
  const Element* second;
  const FaceNodes* nodes;  // In the second cell.
};

using RimKey = std::pair<GlobalIndex, GlobalIndex>;

RimKey key_of(const PartNodes& rim, std::span<const GlobalIndex> nodes) {
  return std::minmax(nodes[rim.vertices.front()], nodes[rim.vertices.back()]);
}

/// `uses` counts the split faces at each rim.
bool is_one_cell_wide(const Contents& file, const SplitFace& face, const std::map<RimKey, int>& uses) {
  const std::span<const GlobalIndex> nodes = file.nodes_of(*face.second);
  const std::span<const GlobalIndex> first_nodes = file.nodes_of(*face.first);
  const std::vector<PartNodes>& rims = face.nodes->rims;
  const auto ends_at = [&](const PartNodes& rim) { return uses.at(key_of(rim, nodes)) == 1; };
  if (std::all_of(rims.begin(), rims.end(), ends_at)) return true;

  // In 3D a row of faces is a crack if it has a front along its length, where both sides have the same nodes again.
  // Without one it is the interface of two blocks that are one cell thick.
  const auto is_front = [&](const PartNodes& rim) {
    return rim.others.empty() || std::count(first_nodes.begin(), first_nodes.end(), nodes[rim.others[0]]) > 0;
  };
  if (std::all_of(rims.begin(), rims.end(), is_front)) return false;
  for (std::size_t i = 0; i < rims.size(); i += 2)
    if (ends_at(rims[i]) && ends_at(rims[i + 1]) && (is_front(rims[i]) || is_front(rims[i + 1]))) return true;
  return false;
}

std::string describe(const Contents& file, const std::vector<SplitFace>& faces) {
  if (faces.empty()) return "";
  const auto& [first, second, nodes] = faces[0];
  return join("the cells ", first->tag, " and ", second->tag, " share the vertices of a face at node ",
              file.nodes_of(*second)[nodes->vertices[0]], ", but not its other nodes",
              faces.size() > 1 ? join(" (the first of ", faces.size(), " such faces).") : ".");
}

}  // namespace

UnsharedFaceNodes describe_unshared_face_nodes(const Contents& file, std::span<const Element* const> cells) {
  struct Side {
    const Element* cell;
    std::uint64_t hash;  // Of the face's other nodes, in any order.
  };
  std::map<const ElementType*, std::vector<FaceNodes>> faces_by_type;
  KeyTable table;
  std::vector<Side> first_sides;
  std::size_t shared = 0;
  std::vector<SplitFace> split;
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
      else
        split.push_back({first.cell, cell, &face});
    }
  }
  // Some programs give every cell its own nodes between the vertices. Such a file has no crack at every face.
  if (shared == 0 && split.size() > 1) return {};

  std::map<RimKey, int> uses;
  for (const SplitFace& face : split)
    for (const PartNodes& rim : face.nodes->rims) ++uses[key_of(rim, file.nodes_of(*face.second))];
  std::vector<SplitFace> cracks;
  std::vector<SplitFace> seams;
  for (const SplitFace& face : split) (is_one_cell_wide(file, face, uses) ? cracks : seams).push_back(face);
  return {describe(file, cracks), describe(file, seams)};
}

}  // namespace hexfree::detail::gmsh
