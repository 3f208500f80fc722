#pragma once

#include <vector>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// Each tree's place among those of all ranks on a Morton curve through their centres. Ties keep the order of the
/// trees' present numbers, so the result does not depend on the ranks. Collective.
std::vector<GlobalIndex> places_on_curve(const Communicator& comm, const Trees& trees);

}  // namespace hexfree::detail
