#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include <hexfree/fem/mesh/detail/cells/cell_set.hpp>
#include <hexfree/fem/space/detail/host_cells.hpp>

namespace hexfree::detail {

/// Which entity of its cell a node lies in, and where.
struct NodeSite {
  enum Kind : std::int16_t { vertex, side, interior };

  Kind kind;
  std::int16_t column;      // In the EntityTable of that kind.
  std::int16_t offsets[8];  // [orientation of the entity]: the node's number among the entity's.
};

/// Each cell's local DoF indices, as a kernel sees them.
///
/// The nodes inside an entity have consecutive numbers. So a Space keeps only each entity's first node, and shares the
/// rest with all spaces on its mesh. Entities are counted as all vertices, then all sides, then the cells' interiors.
struct CellDofs {
  const LocalIndex* listed = nullptr;  // [cell][entry], from an application's own Views. Null for a Space.
  const LocalIndex* vertices = nullptr;
  const LocalIndex* sides = nullptr;
  const Orientation* orientations = nullptr;  // Null where no side has more than one node.
  const LocalIndex* first_nodes = nullptr;    // [entity]
  const NodeSite* sites = nullptr;            // [node]
  int vertices_per_cell = 0;
  int sides_per_cell = 0;
  int nodes = 0;
  int components = 1;
  LocalIndex first_side = 0;
  LocalIndex first_interior = 0;

  KOKKOS_FORCEINLINE_FUNCTION int entries() const { return components * nodes; }

  KOKKOS_FORCEINLINE_FUNCTION LocalIndex entity(LocalIndex cell, NodeSite::Kind kind, int column) const {
    if (kind == NodeSite::interior) return first_interior + cell;
    return kind == NodeSite::vertex ? vertices[std::int64_t{cell} * vertices_per_cell + column]
                                    : first_side + sides[std::int64_t{cell} * sides_per_cell + column];
  }

  KOKKOS_FORCEINLINE_FUNCTION LocalIndex operator()(LocalIndex cell, int entry) const {
    if (listed != nullptr) return listed[std::int64_t{cell} * entries() + entry];
    const int component = entry < nodes ? 0 : entry / nodes;
    const NodeSite& site = sites[entry - component * nodes];
    const bool turned = site.kind == NodeSite::side && orientations != nullptr;
    const int offset = site.offsets[turned ? orientations[std::int64_t{cell} * sides_per_cell + site.column] : 0];
    return (first_nodes[entity(cell, site.kind, site.column)] + offset) * components + component;
  }
};

/// The DoFs of one element on a CellSet. A Space has one, and so have an application's own Views.
class DofMap {
 public:
  /// Numbers the DoFs of a mesh. Collective. Throws Error on all ranks if they do not fit.
  static std::shared_ptr<const DofMap> number(const Context& context, const MeshPointer& mesh, int degree,
                                              int components);

  /// Takes the indices as they are, [cell][entry].
  DofMap(std::shared_ptr<const CellSet> cell_set, const Element& shape, std::shared_ptr<const Partitioner> layout,
         Buffer<LocalIndex> indices);

  /// The same for a system of these fields.
  DofMap(std::shared_ptr<const CellSet> cell_set, const std::vector<std::shared_ptr<const DofMap>>& of_fields,
         std::shared_ptr<const Partitioner> layout, Buffer<LocalIndex> indices);

  std::shared_ptr<const CellSet> cells;
  /// That of a system has the highest degree and all components. So only of_cells tells the entries of its cells.
  Element element;
  std::vector<Element> fields;                            // Those of a system, and else none.
  std::vector<std::shared_ptr<const DofMap>> field_maps;  // The same, each in its own numbering.
  std::shared_ptr<const Partitioner> partitioner;
  CellDofs of_cells;

  const Context& context() const { return cells->context; }
  /// Without the CellSet.
  std::size_t bytes() const { return listed_.bytes() + first_nodes_.bytes() + sites_.bytes(); }

  /// A Space's cells on the host, copied at the first call. It launches no kernel and does not communicate, so any
  /// thread may call it.
  const HostCells& on_host() const;
  /// The same, with an Error of `function` on all ranks if one runs out of memory. Collective.
  const HostCells& on_host_together(std::string_view function) const;

 private:
  Buffer<LocalIndex> listed_;
  Buffer<LocalIndex> first_nodes_;
  Buffer<NodeSite> sites_;
  mutable std::once_flag copied_;
  mutable HostCells on_host_;
};

}  // namespace hexfree::detail
