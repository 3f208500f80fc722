#pragma once

#include <cstdint>

#include <hexfree/core/detail/intrinsics.hpp>
#include <hexfree/core/types.hpp>
#include <hexfree/fem/element/detail/geometry_kind.hpp>
#include <hexfree/fem/element/detail/hanging_nodes.hpp>
#include <hexfree/fem/kernel/detail/cell/cell_chunk.hpp>

namespace hexfree::detail {

/// A local DoF index in the low 30 bits, and two marks.
using MarkedIndex = std::uint32_t;
inline constexpr MarkedIndex dirichlet_mark = 1U << 31;    // Reads as zero, and is never written.
inline constexpr MarkedIndex first_write_mark = 1U << 30;  // No cell before this one writes the entry.
inline constexpr MarkedIndex read_only_marks = dirichlet_mark | first_write_mark;
inline constexpr MarkedIndex index_bits = first_write_mark - 1;

/// Where the first of a cell's `entries` lies in an array that interleaves `block` cells. The others follow at
/// steps of `block`.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::size_t interleaved_start(unsigned cell, unsigned entries, unsigned block) {
  return std::size_t{cell / block} * (entries * block) + cell % block;
}

/// A ChunkOrder on the device, and the counters of a launch, which are zero before it.
struct LaunchOrder {
  const CellChunk* chunks = nullptr;  // Null if the teams take the cells as they lie, and do not wait.
  const LocalIndex* predecessors = nullptr;
  unsigned* started = nullptr;   // Teams. Null where they start in order.
  unsigned* finished = nullptr;  // [chunk]: its teams.
  LocalIndex size = 0;
  int width = 0;
};

/// Cells that run in one launch, as a kernel sees them. Every array starts at the first of them, and is padded to
/// whole blocks with copies of the last cell that only read. So a functor sees the same values in each copy.
template <class Number>
struct Launch {
  LocalIndex size = 0;
  LocalIndex first_irregular = 0;  // From here on, cells may have hanging nodes or list a DoF twice.
  GeometryKind geometry_kind = GeometryKind::affine;
  bool repeats_dofs = false;                 // Some cell meets itself across a periodic boundary.
  bool shared_dofs = false;                  // Several threads may add to one entry.
  MarkedIndex read_marks = read_only_marks;  // 0 to read the Dirichlet DoFs too.
  MarkedIndex overwrite = 0;                 // first_write_mark, where the result replaces the destination.
  LocalIndex prefetch_distance = 0;          // From a team's cells to those of a team that starts a little later.
  int geometry_entries = 0;                  // Of each cell.
  int coordinates_entry = 0;                 // Where stored geometry has the coordinates.

  const MarkedIndex* dof_indices = nullptr;     // [cell][component][node], interleaved
  const MarkedIndex* result_indices = nullptr;  // The same, unless each cell has entries of its own to write to.
  const Number* geometry = nullptr;             // [cell][entry], interleaved
  // Geometry that the cells share, or null. See line_geometry.hpp.
  const Number* vertex_positions = nullptr;     // [coordinate * vertex_stride + DoF]
  const MarkedIndex* vertex_indices = nullptr;  // The cells' true DoFs, also where dof_indices lists others.
  LocalIndex vertex_stride = 0;                 // 0 if the field has a component for each coordinate.
  const Number* coarse_maps = nullptr;          // [coarse cell][entry], interleaved
  const LocalIndex* coarse_cells = nullptr;     // [cell]
  const LocalIndex* cell_ids = nullptr;
  const int* material_ids = nullptr;
  const HangingCode* hanging_codes = nullptr;  // Null if no cell is irregular.
  LaunchOrder order;

  KOKKOS_FORCEINLINE_FUNCTION static Number read(const Number* src, MarkedIndex index, MarkedIndex marks) {
    // A load under a condition takes a predicate, and when those run short a GPU's loads are made one after another.
    const Number value = src[opaque(index & index_bits)];
    return (index & marks) == dirichlet_mark ? Number(0) : value;
  }

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void write(const Member& member, Number* dst, MarkedIndex index, Number value) const {
    Number* entry = dst + opaque(index & index_bits);
    const MarkedIndex marks = index & (overwrite | dirichlet_mark);
    if (marks == first_write_mark) *entry = value;
    member.add_if(marks == 0, entry, value, shared_dofs);
  }
};

}  // namespace hexfree::detail
