#pragma once

#include <cstdint>

namespace hexfree {

/// Says which faces and edges of a cell hang on a coarser neighbour. It is 0 where none does. Otherwise:
///
/// | Bit   | Set when |
/// |-------|----------|
/// | d     | the cell is the upper half of its parent in direction d |
/// | 3 + d | the face normal to d that lies in the parent's surface hangs |
/// | 6 + d | the edge along d that lies on an edge of the parent hangs (3D; optional if it is in a hanging face) |
///
/// The nodes of a hanging face or edge, its ends included, hold the DoFs of the parent's face or edge, in the same
/// order. The kernel interpolates them to the cell's half.
using HangingCode = std::uint16_t;

namespace detail {

/// Whether the node with the indices `node` (each from 0 to degree) lies on a hanging face or edge.
constexpr bool node_hangs(HangingCode code, int dim, int degree, const int* node) {
  int outer_sides = 0;
  for (int d = 0; d < dim; ++d)
    if (node[d] == (code >> d & 1) * degree) outer_sides |= 1 << d;
  for (int d = 0; d < dim; ++d) {
    if ((code >> (3 + d) & 1) != 0 && (outer_sides >> d & 1) != 0) return true;
    if ((code >> (6 + d) & 1) != 0 && (outer_sides | 1 << d) == 7) return true;
  }
  return false;
}

}  // namespace detail
}  // namespace hexfree
