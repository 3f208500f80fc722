#include <hexfree/fem/mesh/detail/topology/hanging.hpp>

#include <hexfree/fem/mesh/detail/topology/entities.hpp>
#include <hexfree/fem/mesh/detail/topology/rendezvous.hpp>

namespace hexfree::detail {
namespace {

/// The face or edge that bit 3 + k of a child's HangingCode is about.
int outer_entity(int dim, int child_number, int k) {
  if (k < 3) return face_entity(dim, 2 * k + (child_number >> k & 1));
  const int along = k - 3;
  return vertex_entity(child_number & ~(1 << along)) + power(3, along);
}

}  // namespace

// A face or edge hangs exactly if that of the parent belongs to some cell.
std::vector<HangingCode> find_hanging_codes(const MeshData& mesh) {
  const int dim = mesh.dim;
  if (mesh.is_uniform() || dim == 1) return {};
  const int candidates = dim == 3 ? 6 : 2;
  EntityNamer name(mesh);
  KeyTable table;
  std::vector<std::uint8_t> belongs_to_cell;
  std::vector<LocalIndex> parent_entities;  // [cell above the coarsest level][candidate]
  mesh.comm.fail_together("Space", [&] {
    for (const Cell& cell : mesh.cells)
      for (int entity = 0; cell.level < mesh.finest_level && entity < power(3, dim); ++entity)
        if (entity_dimension(entity) % dim != 0) table.insert(name(cell, entity).key);
    belongs_to_cell.assign(table.size(), 1);
    for (const Cell& cell : mesh.cells)
      for (int k = 0; cell.level > mesh.coarsest_level && k < candidates; ++k)
        parent_entities.push_back(table.insert(name(cell.parent(), outer_entity(dim, cell.child_number(), k)).key));
    belongs_to_cell.resize(table.size());
  });
  Rendezvous(mesh.comm, table.keys()).max(belongs_to_cell);

  std::vector<HangingCode> codes(mesh.size());
  auto parent_entity = parent_entities.begin();
  for (LocalIndex i = 0; i < mesh.size(); ++i) {
    for (int k = 0; mesh.cells[i].level > mesh.coarsest_level && k < candidates; ++k)
      codes[i] |= belongs_to_cell[*parent_entity++] << (3 + k);
    if (codes[i] != 0) codes[i] |= mesh.cells[i].child_number();
  }
  if (std::all_of(codes.begin(), codes.end(), [](HangingCode code) { return code == 0; })) return {};
  return codes;
}

std::vector<LocalIndex> unbalanced_cells(const MeshData& mesh) {
  if (mesh.finest_level - mesh.coarsest_level < 2) return {};
  const int corners = 1 << mesh.dim;
  EntityNamer name(mesh);
  KeyTable table;
  std::vector<LocalIndex> vertices;        // [cell][corner]
  std::vector<std::int32_t> finest_level;  // [vertex]
  mesh.comm.fail_together("Mesh", [&] {
    table = KeyTable(mesh.cells.size() * 3 / 2);
    vertices.reserve(mesh.cells.size() * corners);
    for (const Cell& cell : mesh.cells)
      for (int corner = 0; corner < corners; ++corner) {
        vertices.push_back(table.insert(name(cell, vertex_entity(corner)).key));
        finest_level.resize(table.size());
        finest_level[vertices.back()] = std::max(finest_level[vertices.back()], cell.level);
      }
  });
  Rendezvous(mesh.comm, table.keys()).max(finest_level);

  std::vector<LocalIndex> unbalanced;
  auto vertex = vertices.begin();
  for (LocalIndex i = 0; i < mesh.size(); ++i, vertex += corners)
    if (std::any_of(vertex, vertex + corners, [&](LocalIndex v) { return finest_level[v] > mesh.cells[i].level + 1; }))
      unbalanced.push_back(i);
  return unbalanced;
}

}  // namespace hexfree::detail
