#pragma once

#include <vector>

#include <hexfree/fem/space/detail/local_constraints.hpp>
#include <hexfree/linalg/vector.hpp>

namespace hexfree::detail {

/// The rotations of a displacement field about the mean of its nodes. Other fields have none. The field has degree 1,
/// and its components are interleaved. Collective.
std::vector<Vector<double>> rotations_of(const ConstrainedDofs& field);

}  // namespace hexfree::detail
