#pragma once

#include <cstdint>

#include <hexfree/core/detail/portable.hpp>
#include <hexfree/core/kokkos.hpp>
#include <hexfree/core/types.hpp>

namespace hexfree::detail {

/// A cell counts as having a simpler or a shared map if it differs from that by this share of its size.
inline constexpr double shape_tolerance = 1e-13;

/// The nodes of the cells' maps, as a kernel sees them. Offsets from an origin keep their digits in a small cell far
/// from zero. Straight-sided cells that lose no digits without it share their vertices, which takes a ninth of the
/// memory.
struct CellNodes {
  int dim = 0;
  int degree = 0;
  int count = 0;                         // Of one cell, with x fastest.
  const double* origins = nullptr;       // [cell][dim], or with `vertices` [vertex][dim]
  const double* offsets = nullptr;       // [cell][dim][Gauss-Lobatto node], or null with `vertices`
  const LocalIndex* vertices = nullptr;  // [cell][node], or null

  /// Coordinate c of the cell's first node.
  KOKKOS_FORCEINLINE_FUNCTION double origin(LocalIndex cell, int c) const {
    return origins[std::int64_t{vertices != nullptr ? vertices[std::int64_t{cell} * count] : cell} * dim + c];
  }

  KOKKOS_FORCEINLINE_FUNCTION double offset(LocalIndex cell, int c, int node) const {
    if (vertices == nullptr) return offsets[(std::int64_t{cell} * dim + c) * count + node];
    return origins[std::int64_t{vertices[std::int64_t{cell} * count + node]} * dim + c] - origin(cell, c);
  }

  /// All offsets of a map of degree 1.
  template <int dimension>
  KOKKOS_FORCEINLINE_FUNCTION void corners(LocalIndex cell, int c, double (&values)[1 << dimension]) const {
    const std::int64_t first = std::int64_t{cell} << dimension;
    HEXFREE_UNROLL
    for (int v = 0; v < 1 << dimension; ++v)
      values[v] = vertices != nullptr ? origins[std::int64_t{vertices[first + v]} * dimension + c]
                                      : offsets[first * dimension + (c << dimension) + v];
    HEXFREE_UNROLL
    for (int v = (1 << dimension) - 1; v >= 0; --v) values[v] -= values[0];
  }

  /// The node at a vertex of the cell.
  KOKKOS_FUNCTION int node_at(int vertex) const {
    return degree * ((vertex & 1) + (degree + 1) * ((vertex >> 1 & 1) + (degree + 1) * (vertex >> 2)));
  }
};

}  // namespace hexfree::detail
