#pragma once

#include <cstdint>

namespace hexfree {

/// @addtogroup meshes
/// @{

/// Says which faces and edges of a cell hang on a coarser neighbour. It is 0 where none does. Otherwise:
///
/// | Bit   | Set when |
/// |-------|----------|
/// | d     | the cell is the upper half of its parent in direction d |
/// | 3 + d | the face normal to d that lies in the parent's surface hangs |
/// | 6 + d | the edge along d that lies on an edge of the parent hangs (3D; optional if it is in a hanging face) |
///
/// The nodes of a hanging face or edge, its ends included, list the DoFs of the parent's face or edge, in the same
/// order. The kernel interpolates them to the cell's half.
using HangingCode = std::uint16_t;

/// @}

}  // namespace hexfree
