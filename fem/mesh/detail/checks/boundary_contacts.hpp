#pragma once

#include <vector>

#include <hexfree/fem/mesh/detail/checks/findings.hpp>

namespace hexfree::detail {

/// Looks for boundary faces that lie on each other. Refuses those that do not match, as at a hanging node, and notes
/// those that do, as in a crack or between parts that were not merged. `tags` name the local trees. Collective.
void check_boundary_contacts(const Communicator& comm, const Trees& trees, const std::vector<GlobalIndex>& tags,
                             Findings& findings);

}  // namespace hexfree::detail
