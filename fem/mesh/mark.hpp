#pragma once

#include <cstdint>

namespace hexfree {

/// What Forest::adapt does with a cell.
enum class Mark : std::int8_t {
  keep,    ///< Nothing, unless the balance needs it refined.
  refine,  ///< Halve it in each direction.
  coarsen  ///< Merge it into its parent, if all its siblings have this mark and the balance allows it.
};

}  // namespace hexfree
