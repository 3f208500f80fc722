#pragma once

#include <memory>

#include <hexfree/fem/space/detail/dof_map.hpp>

namespace hexfree::detail {

/// Numbers the DoFs of the degree max(1, p / 2) on the same cells, from nothing but the indices of degree p. As in a
/// Space, a DoF has the index node * components + component. Collective.
///
/// Each coarse node stands for one fine node of its vertex, edge, face or cell: the nearest, or the one of the least
/// global index where several are as near. All cells pick the same, however they are turned, and on all ranks.
std::shared_ptr<const DofMap> lower_degree(const DofMap& fine);

}  // namespace hexfree::detail
