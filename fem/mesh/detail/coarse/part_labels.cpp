#include <hexfree/fem/mesh/detail/coarse/part_labels.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/fem/mesh/detail/checks/findings.hpp>
#include <hexfree/fem/mesh/detail/topology/entities.hpp>

namespace hexfree::detail {
namespace {

/// The parts that a tree touches, rising, each with its entities.
using TreeMasks = std::vector<std::pair<int, std::uint32_t>>;

EntityKey key_of_vertex(GlobalIndex vertex) { return EntityKey::of_corners({{vertex}}, 1); }

std::uint32_t mirrored(std::uint32_t entities) {
  std::uint32_t result = 0;
  for (int e = 0; e < max_entities; ++e) result |= (entities >> e & 1) << (e + 2 - 2 * (e % 3));
  return result;
}

/// Finds the entities of all parts in trees.
class PartSearch {
 public:
  PartSearch(int dim, const std::vector<PartEntity>& entities)
      : dim_(dim), entities_(entities), found_(entities.size()) {
    for (std::size_t k = 0; k < entities.size(); ++k) {
      for (const GlobalIndex vertex : entities[k].key.vertices) table_.insert(key_of_vertex(vertex));
      by_key_.emplace_back(table_.insert(entities[k].key), k);
    }
    std::sort(by_key_.begin(), by_key_.end());
    for (int v = 0; v < 1 << dim; ++v) all_vertices_ |= 1U << vertex_entity(v);
  }

  TreeMasks masks_of(const GlobalIndex* vertices) {
    const auto is_known = [&](GlobalIndex vertex) { return table_.find(key_of_vertex(vertex)) >= 0; };
    if (std::none_of(vertices, vertices + (1 << dim_), is_known)) return {};
    std::map<int, Bits> of_parts;
    for (int e = 0; e < power(3, dim_); ++e) {
      if (e == interior_entity(dim_)) continue;
      const LocalIndex key = table_.find(EntityKey::of_corners(corners_of(vertices, e), 1 << entity_dimension(e)));
      for (auto match = std::lower_bound(by_key_.begin(), by_key_.end(), std::pair(key, std::size_t{0}));
           match != by_key_.end() && match->first == key; ++match) {
        const PartEntity& entity = entities_[match->second];
        found_[match->second] = 1;
        Bits& bits = of_parts[entity.part];
        if (entity.role == PartEntity::set_vertex)
          bits.set_vertices |= 1U << e;
        else if (entity.role == PartEntity::excluded)
          bits.excluded |= 1U << e;
        else
          bits.inside |= closures[e];
      }
    }
    TreeMasks masks;
    for (auto& [part, bits] : of_parts) {
      const std::uint32_t outside = (all_vertices_ & ~bits.set_vertices) | bits.excluded;
      for (int e = 0; e < power(3, dim_); ++e) bits.inside |= std::uint32_t{(closures[e] & outside) == 0} << e;
      if (bits.inside != 0) masks.emplace_back(part, bits.inside);
    }
    return masks;
  }

  /// [entity]: whether one of the trees so far has it.
  const std::vector<unsigned char>& found() const { return found_; }

 private:
  struct Bits {
    std::uint32_t inside = 0;
    std::uint32_t set_vertices = 0;
    std::uint32_t excluded = 0;
  };

  int dim_;
  const std::vector<PartEntity>& entities_;
  KeyTable table_;                                          // The entities and their vertices.
  std::vector<std::pair<LocalIndex, std::size_t>> by_key_;  // A number in the table, and a place in `entities_`.
  std::uint32_t all_vertices_ = 0;
  std::vector<unsigned char> found_;
};

MeshParts parts_of_the_reader(const Communicator& comm, const GivenParts& given) {
  ByteWriter out;
  if (!given.list.empty()) MeshParts{given.list}.write(out);
  const std::string bytes = first_text(comm, out.bytes());
  ByteReader in("Mesh", bytes);
  return bytes.empty() ? MeshParts{} : MeshParts::read(in);
}

void note_lost_entities(const Communicator& comm, const std::vector<PartEntity>& entities,
                        std::vector<unsigned char>& found, std::vector<MeshPart>& parts) {
  MPI_Allreduce(MPI_IN_PLACE, found.data(), static_cast<int>(found.size()), MPI_UNSIGNED_CHAR, MPI_MAX, comm.get());
  std::vector<bool> has_any(parts.size());
  for (std::size_t k = 0; k < entities.size(); ++k) {
    const PartEntity& entity = entities[k];
    if (found[k] != 0) has_any[entity.part] = true;
    if (found[k] == 0 && entity.role == PartEntity::listed && parts[entity.part].fault.empty())
      parts[entity.part].fault =
          join("its element at node ", entity.key.vertices[0], " is no vertex or edge of a cell. ",
               "Embed it in the surface or the volume, as with Gmsh's Point In Surface.");
  }
  for (std::size_t part = 0; part < parts.size(); ++part)
    if (!has_any[part] && parts[part].fault.empty()) parts[part].fault = "no cell has any of its nodes.";
}

}  // namespace

MeshParts label_parts(const Communicator& comm, Trees& trees, const GivenParts& given,
                      const std::vector<FaceTag>& faces, const std::vector<int>& inner_ids,
                      const std::vector<PhysicalGroup>& groups) {
  MeshParts parts = parts_of_the_reader(comm, given);
  const auto first_of_faces = static_cast<int>(parts.list.size());
  for (const int id : inner_ids) {
    parts.list.push_back({trees.dim - 1, id, ""});
    for (const PhysicalGroup& group : groups)
      if (group.dim == trees.dim - 1 && group.id == id) parts.list.back().name = group.name;
  }
  if (parts.list.empty()) return parts;

  std::vector<PartEntity> entities;
  comm.fail_together("Mesh", [&] {
    entities = given.entities;
    for (const FaceTag& face : faces)
      if (const auto id = std::lower_bound(inner_ids.begin(), inner_ids.end(), face.id);
          id != inner_ids.end() && *id == face.id)
        entities.push_back(
            {face.key, first_of_faces + static_cast<int>(id - inner_ids.begin()), PartEntity::tagged_face});
  });
  entities = gather_lists(comm, entities);

  std::map<TreeMasks, int> numbers;  // Of the distinct lists on this rank, from 1.
  std::vector<unsigned char> found;
  comm.fail_together("Mesh", [&] {
    PartSearch search(trees.dim, entities);
    trees.part_labels.assign(trees.size(), 0);
    for (std::size_t k = 0; k < trees.size(); ++k) {
      const TreeMasks masks = search.masks_of(&trees.vertices[k * trees.vertices_per_tree()]);
      if (!masks.empty()) trees.part_labels[k] = numbers.emplace(masks, numbers.size() + 1).first->second;
    }
    found = search.found();
  });
  note_lost_entities(comm, entities, found, parts.list);

  const auto before = static_cast<int>(consecutive_range(comm, static_cast<GlobalIndex>(numbers.size())).begin);
  for (int& label : trees.part_labels) label = label == 0 ? 0 : 2 * (before + label);
  for (const auto& [masks, number] : numbers)
    for (const auto& [part, bits] : masks) {
      parts.masks.push_back({2 * (before + number), part, bits});
      parts.masks.push_back({2 * (before + number) + 1, part, mirrored(bits)});
    }
  std::stable_sort(parts.masks.begin(), parts.masks.end(),
                   [](const PartMask& a, const PartMask& b) { return a.label < b.label; });
  parts.masks = gather_lists(comm, parts.masks);
  return parts;
}

}  // namespace hexfree::detail
