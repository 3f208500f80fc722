#pragma once

#include <cstdint>
#include <vector>

#include <hexfree/fem/element/hanging_code.hpp>
#include <hexfree/fem/mesh/detail/topology/entities.hpp>

namespace hexfree::detail {

/// The vertices, edges and faces of one rank's cells, numbered by first touch in cell order.
/// Where an entity of a cell hangs, the cell lists that of its parent.
struct EntityGraph {
  std::vector<int> slots;                 // The entities of a cell that are listed, in base 3.
  std::vector<LocalIndex> cell_entities;  // [cell][slot]
  std::vector<Orientation> orientations;  // [cell][slot], or empty where they were not asked for
  std::vector<std::uint8_t> dimensions;   // [entity]
  std::vector<bool> may_own;              // [entity]: some cell of this rank has it without hanging
  std::vector<LocalIndex> shared;         // The entities that other ranks may have too.
  std::vector<EntityKey> shared_keys;
};

/// Lists the entities that carry nodes at that degree, but for the cells' interiors. Does not communicate.
EntityGraph make_entity_graph(const MeshData& mesh, const std::vector<HangingCode>& codes, int degree);

/// About the most memory that make_entity_graph takes for each cell.
double entity_graph_bytes_per_cell(const MeshData& mesh, int degree);

}  // namespace hexfree::detail
