#pragma once

#include <cstdint>

namespace hexfree {

/// @addtogroup meshes
/// @{

/// What Forest::adapt does with a cell.
enum class Mark : std::int8_t {
  keep,    ///< Keep the cell, unless the 2:1 balance with its neighbours needs it refined.
  refine,  ///< Halve the cell in each direction.
  coarsen  ///< Merge the cell into its parent, if all its siblings have this mark and the 2:1 balance allows it.
};

/// @}

}  // namespace hexfree
