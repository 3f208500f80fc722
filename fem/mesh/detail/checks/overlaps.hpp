#pragma once

#include <vector>

#include <hexfree/fem/mesh/detail/checks/findings.hpp>

namespace hexfree::detail {

/// How far inside its cell a sample of the boundary lies, as a share of the cell. A sample on the boundary itself could
/// not tell a part that is listed twice from one that is only touched.
inline constexpr double overlap_sample_depth = 0.01;

/// Notes cells that hold a point of another cell's boundary. That is no Error, since a domain may cover a place twice,
/// as a Riemann surface or two independent bodies do. `tags` name the local trees. Collective.
void check_overlaps(const Communicator& comm, const Trees& trees, const std::vector<GlobalIndex>& tags,
                    Findings& findings);

}  // namespace hexfree::detail
