#pragma once

#include <hexfree/fem/space/detail/dof_map.hpp>

namespace hexfree::detail {

/// The one node, of all ranks' cells, at which each DoF takes its value, as from a coarse level. It is the first holder
/// on the DoF's owner. An application's own Views may leave the owner with none, and then another rank serves.
struct ServedDofs {
  /// Collective.
  explicit ServedDofs(const DofMap& dofs);

  Buffer<LocalIndex> of_cells;  // [cell][entry]: the DoF, or -1.
  bool has_ghosts = false;      // On any rank.
};

}  // namespace hexfree::detail
