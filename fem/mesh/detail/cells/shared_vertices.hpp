#pragma once

#include <cmath>
#include <cstdint>

#include <hexfree/core/detail/parallel.hpp>
#include <hexfree/fem/mesh/detail/cells/cell_nodes.hpp>

namespace hexfree::detail {

/// An array that has coordinate c of each cell's vertex v at slot(cell, v, c). It is empty unless that leaves every
/// cell as it is, to shape_tolerance of its shortest edge. Cells disagree about a vertex where it hangs, across a
/// periodic boundary, and where they are so small or so far from zero that its position has too few digits.
template <class Slot>
Buffer<double> shared_vertices(const Context& context, const CellNodes& nodes, LocalIndex cells, std::int64_t slots,
                               const Slot& slot) {
  constexpr const char* label = "hexfree::maps::shared_vertices";
  Buffer<double> result = filled<double>(context, label, slots, HUGE_VAL);
  double* positions = result.data();
  const int dim = nodes.dim;
  // The least of the cells' values is the same in every run.
  for_each_entry(
      context, label, cells, dim << dim, KOKKOS_LAMBDA(LocalIndex cell, int k) {
        const int c = k >> dim;
        const int vertex = k - (c << dim);
        atomic_lower(positions + slot(cell, vertex, c),
                     nodes.origin(cell, c) + nodes.offset(cell, c, nodes.node_at(vertex)));
      });
  const auto is_moved = KOKKOS_LAMBDA(std::int64_t number) {
    const auto cell = static_cast<LocalIndex>(number);
    double shortest_edge = HUGE_VAL;
    double shift = 0;
    HEXFREE_UNROLL_IF(false)
    for (int k = 0; k < dim << dim; ++k) {
      const int vertex = k / dim;
      const int neighbour = vertex ^ 1 << k % dim;
      if (neighbour < vertex && vertex + 1 < 1 << dim) continue;  // Each edge once, and each vertex at least once.
      double edge = 0;
      HEXFREE_UNROLL_IF(false)
      for (int c = 0; c < dim; ++c) {
        const double offset = nodes.offset(cell, c, nodes.node_at(vertex));
        edge = ::fmax(edge, ::fabs(offset - nodes.offset(cell, c, nodes.node_at(neighbour))));
        shift = ::fmax(shift, ::fabs(positions[slot(cell, vertex, c)] - nodes.origin(cell, c) - offset));
      }
      shortest_edge = ::fmin(shortest_edge, edge);
    }
    return !(shift <= shape_tolerance * shortest_edge);
  };
  return first_where(context, label, cells, is_moved) < cells ? Buffer<double>() : result;
}

}  // namespace hexfree::detail
