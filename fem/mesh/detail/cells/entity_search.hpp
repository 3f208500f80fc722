#pragma once

#include <cstdint>
#include <memory>
#include <vector>

// Finds which vertices, edges and faces of the cells are the same, by comparing their names on the device.
#include <hexfree/core/detail/first_equal.hpp>
#include <hexfree/fem/element/detail/hanging_nodes.hpp>
#include <hexfree/fem/mesh/detail/cells/cell_set.hpp>
#include <hexfree/fem/mesh/detail/topology/entities.hpp>
#include <hexfree/fem/mesh/detail/topology/rendezvous.hpp>

namespace hexfree::detail {

/// An EntityNamer for kernels, with the arrays that it reads.
struct DeviceNamer {
  DeviceNamer(const Context& context, const MeshData& mesh);

  EntityNamer namer;

 private:
  Buffer<GlobalIndex> tree_vertices_;
  Buffer<KeyTable::Slot> periodic_slots_;
  Buffer<EntityKey> periodic_keys_;
  Buffer<Periodicity::Link> periodic_links_;
};

/// The names of a list of items: each entry of an EntityTable, and after them `outer_per_cell` more for each cell.
/// Number k of those is the face or edge of the cell's parent that bit 3 + k of a HangingCode is about.
struct ItemNames {
  EntityNamer namer;
  const Cell* boxes;
  const HangingCode* codes;
  EntityColumns columns;
  Item table_items;
  int outer_per_cell;
  int coarsest_level;
  std::uint64_t finest_cell_mask;  // Keeps the bits of a position that tell which of the finest cells it lies in.

  KOKKOS_FUNCTION static int outer_entity(int dim, int child_number, int k) {
    if (k < 3) return face_entity(dim, 2 * k + (child_number >> k & 1));
    const int along = k - 3;
    return vertex_entity(child_number & ~(1 << along)) + power(3, along);
  }

  KOKKOS_FUNCTION EntityNamer::Entity name(Item item) const {
    const bool outer = item >= table_items;
    const unsigned per_cell = outer ? outer_per_cell : columns.count;
    if (outer) item -= table_items;
    const auto cell = static_cast<LocalIndex>(item / per_cell);
    const auto k = static_cast<int>(item % per_cell);
    const Cell box = boxes[cell];
    // Nothing hangs on the coarsest level. A cell's own interior stands in there, since no other item has that name.
    const int entity = !outer                       ? columns.entity[k]
                       : box.level > coarsest_level ? outer_entity(namer.dim, box.child_number(), k)
                                                    : interior_entity(namer.dim);
    const bool of_parent =
        outer ? box.level > coarsest_level : node_hangs(code_or_zero(codes, cell), namer.dim, 2, entity);
    return namer(of_parent ? box.parent() : box, entity);
  }

  KOKKOS_FUNCTION EntityKey operator()(Item item) const { return name(item).key; }
  KOKKOS_FUNCTION std::uint64_t neighbourhood(const EntityKey& key) const {
    return key.vertices[0] * golden_ratio + (key.position & finest_cell_mask);
  }
};

/// An EntityTable, and the means to name its entities again.
struct EntitySearch {
  EntityTable table{};
  ItemNames names{};
  Buffer<Item> first_items{};  // [entity]
};

EntitySearch find_entities(const CellSet& cells, const EntityNamer& namer, const EntityColumns& columns,
                           int outer_per_cell = 0);

/// [cell][side]
Buffer<Orientation> find_orientations(const CellSet& cells, const EntityNamer& namer);

/// Each cell's code, or nothing if no cell of this rank hangs. The mesh has 2:1 balance. Collective.
Buffer<HangingCode> find_hanging_codes(const CellSet& cells, const EntityNamer& namer);

/// The entities that other ranks may have too, on the host. The vertices come first.
struct SharedEntities {
  struct Entity {
    LocalIndex number;  // In its table.
    int dimension;
    bool is_ghost;  // The owner is the lowest rank on which the entity does not hang.
  };

  std::vector<Entity> entities;
  Rendezvous rendezvous;  // Takes a value for each of them.
};

/// Collective.
std::shared_ptr<const SharedEntities> find_shared_entities(const CellSet& cells, const EntitySearch& vertices,
                                                           const EntitySearch& sides);

}  // namespace hexfree::detail
