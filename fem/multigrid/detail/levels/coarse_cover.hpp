#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <hexfree/fem/space/detail/dof_map.hpp>

namespace hexfree::detail {

/// For each local cell of a fine mesh, the cell of a coarse mesh that contains it.
struct CoarseCells {
  Buffer<LocalIndex> sources{};     // [fine cell]: the coarse cell's local number, or -1 - k for remote[k].
  Buffer<std::int8_t> child{};      // [fine cell], as in CoarseCover.
  std::vector<GlobalIndex> remote;  // The coarse cells that other ranks hold, rising.
  std::vector<int> holders;         // The rank of each.
};

/// `coarse` is the same cells, or the mesh of coarsen_everywhere. Collective.
CoarseCells find_coarse_cells(const CellSet& fine, const CellSet& coarse);

/// For each local cell of a fine space, the cell of a coarse space that contains it.
struct CoarseCover {
  /// The coarse space's layout, and after its ghosts those of the coarse cells that other ranks hold.
  std::shared_ptr<const Partitioner> partitioner;
  Buffer<LocalIndex> dof_indices{};     // [fine cell][component][coarse node]
  Buffer<HangingCode> hanging_codes{};  // [fine cell], that of the coarse cell. Empty if all are 0.
  Buffer<std::int8_t> child{};          // [fine cell]: -1 for the same cell, else bit d is set for the upper half in d
};

/// `coarse` has the same components, and lies on such cells. Collective.
CoarseCover coarse_cover(const DofMap& fine, const DofMap& coarse);

}  // namespace hexfree::detail
