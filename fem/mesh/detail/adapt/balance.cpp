#include <hexfree/fem/mesh/detail/adapt/balance.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

#include <hexfree/fem/mesh/detail/topology/entities.hpp>
#include <hexfree/fem/mesh/detail/topology/rendezvous.hpp>

namespace hexfree::detail {

std::vector<LocalIndex> unbalanced_cells(const MeshData& mesh) {
  if (mesh.finest_level - mesh.coarsest_level < 2) return {};
  const int corners = 1 << mesh.dim;
  const EntityNamer name = EntityNamer::on_host(mesh);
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
  mesh.comm.fail_together("Mesh", [&] {
    for (LocalIndex i = 0; i < mesh.size(); ++i, vertex += corners)
      if (std::any_of(vertex, vertex + corners,
                      [&](LocalIndex v) { return finest_level[v] > mesh.cells[i].level + 1; }))
        unbalanced.push_back(i);
  });
  return unbalanced;
}

}  // namespace hexfree::detail
