#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/comm/partitioner.hpp>

namespace hexfree::detail {

/// The way of some global indices to their owners, and the local indices that arrive at this rank.
struct AtOwners {
  Routing routing;
  std::vector<LocalIndex> arrived;
};

/// Collective. Throws Errors of `function` on all ranks.
AtOwners send_to_owners(std::string_view function, const Partitioner& partitioner, std::span<const GlobalIndex> dofs);

}  // namespace hexfree::detail
