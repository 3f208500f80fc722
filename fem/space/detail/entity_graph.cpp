#include <hexfree/fem/space/detail/entity_graph.hpp>

#include <hexfree/core/detail/huge_pages.hpp>
#include <hexfree/fem/mesh/detail/topology/local_topology.hpp>

namespace hexfree::detail {
namespace {

std::vector<int> slots_with_nodes(int dim, int degree) {
  std::vector<int> slots;
  for (int entity = 0; entity < power(3, dim); ++entity)
    if (entity != interior_entity(dim) && (degree > 1 || entity_dimension(entity) == 0)) slots.push_back(entity);
  return slots;
}

/// Whether some entities are one with those of another rank, or across a periodic face.
bool needs_keys(const MeshData& mesh) { return mesh.comm.size() > 1 || mesh.periodicity != nullptr; }

/// A little more than a large structured mesh gives a LocalTopology.
double numbers_per_cell(const MeshData& mesh, int degree) {
  return 1.25 * (degree > 1 ? 1 << mesh.dim : needs_keys(mesh) ? 1 + mesh.dim : 1);
}

bool lies_in(int entity, int face) { return entity_digits(entity)[face / 2] == face % 2 * 2; }

/// The digits of an entity are the indices of its node at degree 2.
bool entity_hangs(HangingCode code, int dim, int entity) {
  return code != 0 && node_hangs(code, dim, 2, entity_digits(entity).data());
}

class GraphBuilder {
 public:
  GraphBuilder(const MeshData& mesh, const std::vector<HangingCode>& codes, int degree)
      : mesh_(mesh), codes_(codes), degree_(degree), namer_(mesh) {
    graph_.slots = slots_with_nodes(mesh.dim, degree);
  }

  EntityGraph build() && {
    list_entities();
    if (needs_keys(mesh_)) name_exposed_entities();
    renumber_by_first_touch();
    if (degree_ > 2) find_orientations();
    return std::move(graph_);
  }

 private:
  static constexpr LocalIndex none = -1;

  HangingCode code_of(LocalIndex cell) const { return codes_.empty() ? 0 : codes_[cell]; }

  EntityNamer::Entity name(LocalIndex cell, int entity) {
    return namer_(entity_hangs(code_of(cell), mesh_.dim, entity) ? mesh_.cells[cell].parent() : mesh_.cells[cell],
                  entity);
  }

  /// Fills cell_entities with the numbers of a LocalTopology.
  void list_entities() {
    const int dim = mesh_.dim;
    const std::size_t cells = mesh_.cells.size();
    std::vector<int> faces;
    for (int face = 0; face < 2 * dim && needs_keys(mesh_); ++face) faces.push_back(face_entity(dim, face));
    std::vector<int> edges_and_faces = degree_ > 1 ? graph_.slots : faces;
    std::erase_if(edges_and_faces, [](int entity) { return entity_dimension(entity) == 0; });

    LocalTopology topology(*mesh_.trees, static_cast<std::size_t>(numbers_per_cell(mesh_, degree_) * mesh_.size()));
    graph_.cell_entities = huge_vector<LocalIndex>(cells * graph_.slots.size());
    reserve_huge(cell_faces_, cells * faces.size());
    LocalIndex* listed = graph_.cell_entities.data();
    LocalTopology::Numbers numbers{};
    for (LocalIndex i = 0; i < mesh_.size(); ++i) {
      topology.number(mesh_.cells[i], edges_and_faces, numbers);
      for (const int face : faces) cell_faces_.push_back(numbers[face]);
      const HangingCode code = code_of(i);
      for (const int entity : graph_.slots)
        *listed++ = entity_hangs(code, dim, entity) ? topology.parent_of(mesh_.cells[i])[entity] : numbers[entity];
    }
    number_count_ = topology.size();
  }

  /// Cells of this rank enclose an entity unless it hangs, or lies in a face that only one of them has.
  void name_exposed_entities() {
    const int faces = 2 * mesh_.dim;
    std::vector<std::uint8_t> uses = huge_vector<std::uint8_t>(number_count_);
    for (const LocalIndex face : cell_faces_) ++uses[face];
    key_of_number_ = huge_vector(number_count_, none);
    const std::size_t width = graph_.slots.size();
    for (LocalIndex i = 0; i < mesh_.size(); ++i) {
      const auto expose = [&](const auto& is_exposed) {
        for (std::size_t slot = 0; slot < width; ++slot) {
          LocalIndex& key = key_of_number_[graph_.cell_entities[i * width + slot]];
          if (key == none && is_exposed(graph_.slots[slot])) key = keys_.insert(name(i, graph_.slots[slot]).key);
        }
      };
      if (code_of(i) != 0) expose([&](int entity) { return entity_hangs(code_of(i), mesh_.dim, entity); });
      for (int face = 0; face < faces; ++face)
        if (uses[cell_faces_[static_cast<std::size_t>(i) * faces + face]] != 2)
          expose([face](int entity) { return lies_in(entity, face); });
    }
    cell_faces_ = std::vector<LocalIndex>();
  }

  /// Numbers with the same key become one entity.
  void renumber_by_first_touch() {
    std::vector<LocalIndex> entity_of_number = huge_vector(number_count_, none);
    graph_.shared.assign(keys_.size(), none);
    graph_.shared_keys = keys_.keys();
    reserve_huge(graph_.dimensions, number_count_);
    const auto first_touch = [&](LocalIndex number, int slot) {
      const auto next = static_cast<LocalIndex>(graph_.dimensions.size());
      if (const LocalIndex key = key_of_number_.empty() ? none : key_of_number_[number]; key != none) {
        if (graph_.shared[key] != none) return graph_.shared[key];
        graph_.shared[key] = next;
      }
      graph_.dimensions.push_back(entity_dimension(slot));
      return next;
    };

    graph_.may_own.assign(number_count_, codes_.empty());
    LocalIndex* listed = graph_.cell_entities.data();
    for (LocalIndex i = 0; i < mesh_.size(); ++i)
      for (const int slot : graph_.slots) {
        LocalIndex& entity = entity_of_number[*listed];
        if (entity == none) entity = first_touch(*listed, slot);
        *listed++ = entity;
        if (!codes_.empty() && !entity_hangs(codes_[i], mesh_.dim, slot)) graph_.may_own[entity] = true;
      }
    graph_.may_own.resize(graph_.dimensions.size());
  }

  void find_orientations() {
    reserve_huge(graph_.orientations, graph_.cell_entities.size());
    for (LocalIndex i = 0; i < mesh_.size(); ++i)
      for (const int entity : graph_.slots)
        graph_.orientations.push_back(entity_dimension(entity) == 0 ? 0 : name(i, entity).orientation);
  }

  const MeshData& mesh_;
  const std::vector<HangingCode>& codes_;
  int degree_;
  EntityNamer namer_;
  EntityGraph graph_;
  std::size_t number_count_ = 0;
  std::vector<LocalIndex> cell_faces_;     // [cell][face], the cell's own also where it hangs
  std::vector<LocalIndex> key_of_number_;  // A place in keys_, or none.
  KeyTable keys_;
};

}  // namespace

EntityGraph make_entity_graph(const MeshData& mesh, const std::vector<HangingCode>& codes, int degree) {
  return GraphBuilder(mesh, codes, degree).build();
}

double entity_graph_bytes_per_cell(const MeshData& mesh, int degree) {
  constexpr double bytes_per_number = 24;
  return bytes_per_number * numbers_per_cell(mesh, degree) +
         (sizeof(LocalIndex) + sizeof(Orientation)) * static_cast<double>(slots_with_nodes(mesh.dim, degree).size());
}

}  // namespace hexfree::detail
