#pragma once

#include <hexfree/comm/partitioner.hpp>
#include <hexfree/fem/element/hanging_code.hpp>

namespace hexfree {

/// @addtogroup meshes
/// @{

/// A face of a cell that lies on the boundary.
struct BoundaryFace {
  LocalIndex cell;  ///< The local index of the face's cell.
  int face;         ///< 2 d for the lower face in direction d, 2 d + 1 for the upper one.
  int id;           ///< The boundary id, 0 where none was given.
};

/// @}

}  // namespace hexfree
