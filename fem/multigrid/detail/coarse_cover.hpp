#pragma once

#include <cstdint>

#include <hexfree/fem/space/detail/dof_map.hpp>

namespace hexfree::detail {

/// For each local cell of a fine space, the cell of a coarse space that contains it.
struct CoarseCover {
  /// The coarse space's layout, and after its ghosts those of the coarse cells that other ranks hold.
  std::shared_ptr<const Partitioner> partitioner;
  Buffer<LocalIndex> dof_indices{};     // [fine cell][component][coarse node]
  Buffer<HangingCode> hanging_codes{};  // [fine cell], that of the coarse cell. Empty if all are 0.
  Buffer<std::int8_t> child{};          // [fine cell]: -1 for the same cell, else bit d is set for the upper half in d
};

/// `coarse` has the same components, and lies on the same mesh or on its coarsened(). Collective.
CoarseCover coarse_cover(const DofMap& fine, const DofMap& coarse);

}  // namespace hexfree::detail
