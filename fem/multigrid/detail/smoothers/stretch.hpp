#pragma once

#include <algorithm>

#include <hexfree/fem/mesh/detail/cells/cell_set.hpp>
#include <hexfree/linalg/chebyshev.hpp>

// A cell that is s times as long as it is thin has errors that vary only along its length. The next level cannot
// represent them, and their eigenvalues lie s^2 times lower than in a cube. k Chebyshev steps reach k^2 times further
// down the spectrum, so steps in proportion to s keep the rate of a cycle.

namespace hexfree::detail {

/// What cubes need. A level's smoothing_range and lanczos_iterations are given for this many steps.
inline constexpr int fewest_smoothing_steps = 4;
/// Bounds the waste where the shape misleads, as it does under a large mass term.
inline constexpr int most_smoothing_steps = 16;
/// Work to solution hardly depends on this: more steps take as many fewer iterations, down to about 5.
inline constexpr double steps_per_stretch = 1.75;
/// The cells that may get too few steps: CG removes a few errors for less than it costs to smooth all cells more.
/// Many would cost iterations, so their number is bounded.
constexpr GlobalIndex outliers_among(GlobalIndex cells) { return std::min<GlobalIndex>(cells / 1000, 32); }

/// The Chebyshev steps that the shapes of a mesh's cells need, whatever the partition. Cubes need 4. Collective.
int smoothing_steps(const CellSet& cells);

/// Fits options that suit well-shaped cells to a mesh that needs so many smoothing_steps.
ChebyshevOptions smoother_for(int steps_needed, ChebyshevOptions options);

}  // namespace hexfree::detail
