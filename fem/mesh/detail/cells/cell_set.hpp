#pragma once

// This folder turns one rank's part of a mesh into arrays on the device. Nothing here knows a degree or a launch, so
// all spaces on a mesh share one CellSet, and its entities and colors are found once.
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <hexfree/fem/element/local_cells.hpp>
#include <hexfree/fem/element/quadrature.hpp>
#include <hexfree/fem/mesh/detail/cells/coloring.hpp>
#include <hexfree/fem/mesh/detail/cells/device_maps.hpp>
#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>
#include <hexfree/fem/mesh/detail/topology/reference_cell.hpp>

namespace hexfree::detail {

struct SharedEntities;

/// The vertices or the sides of the cells, numbered by first touch in cell order. Where one of them hangs, a cell lists
/// that of its parent. Periodic partners are one entity.
struct EntityTable {
  EntityColumns columns{};
  LocalIndex count = 0;
  Buffer<LocalIndex> numbers{};  // [cell][column]
};

/// One rank's cells, in their own order. A Mesh fills it, or an application's own Views do.
/// The functions that return a part make it on first use. They do not communicate, and may run out of memory.
class CellSet {
 public:
  CellSet(Context cell_context, int dimension, LocalIndex count)
      : context(std::move(cell_context)), dim(dimension), size(count) {}

  /// The cells of a mesh, shared with all that hold them already. Collective.
  static std::shared_ptr<const CellSet> of(const Context& context, const MeshPointer& mesh, bool needs_sides);

  Context context;
  int dim;
  LocalIndex size;
  Buffer<HangingCode> hanging_codes;  // [cell], or empty where nothing hangs on this rank
  Buffer<int> material_ids;           // [cell]
  Buffer<BoundaryFace> boundary_faces;
  std::vector<int> boundary_ids;  // Of all ranks, rising.
  Contacts contacts;
  Buffer<bool> repeats_contacts;                                // [cell]: it meets itself across a periodic boundary.
  mutable std::map<std::uintptr_t, Quadrature> rules_of_views;  // By the address of each View of point_data.

  const DeviceMaps& maps() const;
  void set_maps(DeviceMaps maps) { maps_ = std::move(maps); }
  const Coloring& coloring() const;

  // An application's own Views have none of the following.
  MeshPointer mesh;
  Buffer<Cell> boxes;  // [cell]: where it lies in its tree.
  EntityTable vertices;
  std::shared_ptr<const SharedEntities> shared;  // With other ranks.
  mutable std::optional<Buffer<bool>> merging;   // See merging_cells.

  const EntityTable& sides() const;
  /// [cell][side]
  const Buffer<Orientation>& orientations() const;

  /// Of the parts that have been made, but for the maps.
  std::size_t topology_bytes() const;
  std::size_t map_bytes() const { return maps_ ? maps_->bytes() : 0; }

 private:
  mutable std::optional<DeviceMaps> maps_;
  mutable std::optional<Coloring> coloring_;
  mutable std::optional<EntityTable> sides_;
  mutable std::optional<Buffer<Orientation>> orientations_;
};

/// A cell's entry in CellSet::hanging_codes.
KOKKOS_FORCEINLINE_FUNCTION HangingCode code_or_zero(const HangingCode* codes, LocalIndex cell) {
  return codes != nullptr ? codes[cell] : HangingCode{0};
}

}  // namespace hexfree::detail
