#include <hexfree/fem/space/entity_graph.hpp>

namespace hexfree::detail {
namespace {

std::vector<int> slots_with_nodes(int dim, int degree) {
  std::vector<int> slots;
  for (int entity = 0; entity < power(3, dim); ++entity)
    if (entity != interior_entity(dim) && (degree > 1 || entity_dimension(entity) == 0)) slots.push_back(entity);
  return slots;
}

/// A little more than a large structured mesh has.
double entities_per_cell(int dim, int degree) { return 1.125 * (degree > 1 ? (1 << dim) - 1 : 1); }

bool lies_in(int entity, int face) {
  for (int d = 0; d < 3; ++d)
    if (entity_digits(face)[d] != spans && entity_digits(face)[d] != entity_digits(entity)[d]) return false;
  return true;
}

/// Cells of this rank enclose an entity unless it lies in a face that only one of them has, or that hangs.
/// Where faces are not listed, any entity may be shared.
std::vector<bool> find_exposed(const EntityGraph& graph, int dim) {
  const std::size_t width = graph.slots.size();
  std::vector<std::pair<std::size_t, std::vector<std::size_t>>> faces;  // A face's slot, and those that lie in it.
  for (std::size_t face = 0; face < width; ++face) {
    if (entity_dimension(graph.slots[face]) != dim - 1) continue;
    faces.push_back({face, {}});
    for (std::size_t slot = 0; slot < width; ++slot)
      if (lies_in(graph.slots[slot], graph.slots[face])) faces.back().second.push_back(slot);
  }
  std::vector<bool> exposed(graph.dimensions.size(), faces.empty());
  std::vector<std::uint8_t> uses(graph.dimensions.size());
  for (std::size_t start = 0; start < graph.cell_entities.size(); start += width)
    for (const auto& face : faces) ++uses[graph.cell_entities[start + face.first]];
  for (std::size_t start = 0; start < graph.cell_entities.size(); start += width)
    for (const auto& [face, parts] : faces)
      if (uses[graph.cell_entities[start + face]] != 2)
        for (const std::size_t slot : parts) exposed[graph.cell_entities[start + slot]] = true;
  return exposed;
}

}  // namespace

EntityGraph make_entity_graph(const MeshData& mesh, const std::vector<HangingCode>& codes, int degree) {
  EntityGraph graph;
  graph.slots = slots_with_nodes(mesh.dim, degree);
  const std::size_t width = graph.slots.size();
  const bool oriented = degree > 2;
  graph.cell_entities.reserve(mesh.cells.size() * width);
  graph.orientations.reserve(oriented ? mesh.cells.size() * width : 0);
  KeyTable table(static_cast<std::size_t>(entities_per_cell(mesh.dim, degree) * mesh.size()));
  EntityNamer name(mesh);
  std::vector<LocalIndex> hanging;

  std::array<EntityKey, max_entities> keys;
  std::array<std::uint64_t, max_entities> hashes{};
  std::array<bool, max_entities> hangs{};
  for (LocalIndex i = 0; i < mesh.size(); ++i) {
    const Cell& cell = mesh.cells[i];
    const HangingCode code = codes.empty() ? 0 : codes[i];
    for (std::size_t slot = 0; slot < width; ++slot) {
      // The digits of an entity are the indices of its node at degree 2.
      hangs[slot] = code != 0 && node_hangs(code, mesh.dim, 2, entity_digits(graph.slots[slot]).data());
      const EntityNamer::Entity entity = name(hangs[slot] ? cell.parent() : cell, graph.slots[slot]);
      keys[slot] = entity.key;
      hashes[slot] = entity.key.hash();
      table.prefetch(hashes[slot]);
      if (oriented) graph.orientations.push_back(entity.orientation);
    }
    for (std::size_t slot = 0; slot < width; ++slot) {
      const LocalIndex entity = table.insert(keys[slot], hashes[slot]);
      graph.cell_entities.push_back(entity);
      if (entity == static_cast<LocalIndex>(graph.dimensions.size())) {
        graph.dimensions.push_back(entity_dimension(graph.slots[slot]));
        graph.may_own.push_back(false);
      }
      if (hangs[slot])
        hanging.push_back(entity);
      else
        graph.may_own[entity] = true;
    }
  }

  if (mesh.comm.size() == 1) return graph;
  std::vector<bool> exposed = find_exposed(graph, mesh.dim);
  for (const LocalIndex entity : hanging) exposed[entity] = true;
  for (LocalIndex entity = 0; entity < table.size(); ++entity) {
    if (!exposed[entity]) continue;
    graph.shared.push_back(entity);
    graph.shared_keys.push_back(table.keys()[entity]);
  }
  return graph;
}

double entity_graph_bytes_per_cell(int dim, int degree) {
  constexpr double table_bytes_per_entity = sizeof(EntityKey) + 32;
  return table_bytes_per_entity * entities_per_cell(dim, degree) +
         (sizeof(LocalIndex) + sizeof(Orientation)) * static_cast<double>(slots_with_nodes(dim, degree).size());
}

}  // namespace hexfree::detail
