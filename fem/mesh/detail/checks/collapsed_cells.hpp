#pragma once

#include <functional>
#include <string>

#include <hexfree/fem/mesh/detail/checks/findings.hpp>

namespace hexfree::detail {

/// Refuses cells with an edge of zero length, and notes those with an edge that may be zero but for rounding.
/// It starts at the tree `first`. `tag` orders the trees and `name` describes them, both from their global numbers.
/// Collective.
void check_collapsed_cells(const Communicator& comm, const Trees& trees, GlobalIndex first,
                           const std::function<GlobalIndex(GlobalIndex)>& tag,
                           const std::function<std::string(GlobalIndex)>& name, Findings& findings);

}  // namespace hexfree::detail
