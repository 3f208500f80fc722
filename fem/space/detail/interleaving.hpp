#pragma once

#include <hexfree/fem/space/detail/dof_map.hpp>

namespace hexfree::detail {

/// Whether every index is node * components + component, as it is in a Space. Collective.
bool interleaves_components(const DofMap& dofs);

}  // namespace hexfree::detail
