#pragma once

#include <hexfree/fem/mesh/detail/cells/cell_set.hpp>
#include <hexfree/linalg/chebyshev.hpp>

// A cell that is s times as long as it is thin has errors that vary only along its length. The next level cannot
// represent them, and their eigenvalues lie s^2 times lower than in a cube. k Chebyshev steps reach k^2 times further
// down the spectrum, so steps in proportion to s keep the rate of a cycle.

namespace hexfree::detail {

/// The Chebyshev steps that the shapes of a mesh's cells need, whatever the partition. Cubes need 4. Collective.
int smoothing_steps(const CellSet& cells);

/// Fits options that suit well-shaped cells to a mesh that needs so many smoothing_steps.
ChebyshevOptions smoother_for(int steps_needed, ChebyshevOptions options);

}  // namespace hexfree::detail
