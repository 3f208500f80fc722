#pragma once

#include <memory>

#include <hexfree/fem/space/detail/local_constraints.hpp>

namespace hexfree::detail {

/// Brings constraints on single DoFs to the next coarser level, so that a point stays a point and a face a face.
///
/// Each fine DoF has a nearest coarse one: that of the greatest weight in its interpolation. A Dirichlet DoF fixes it.
/// An affine constraint is written in coarse DoFs, and there it replaces that one, unless another constraint has done
/// so. Keeping all of them would lock a curved or a non-matching boundary.
///
/// The result has the `boundaries` too. Collective.
std::shared_ptr<const LocalConstraints> coarse_constraints(const ConstrainedDofs& fine, const DofMap& coarse,
                                                           const Constraints& boundaries);

}  // namespace hexfree::detail
