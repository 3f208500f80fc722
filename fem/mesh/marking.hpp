#pragma once

#include <span>
#include <vector>

#include <hexfree/core/context.hpp>
#include <hexfree/fem/mesh/detail/adapt/selection.hpp>
#include <hexfree/fem/mesh/mark.hpp>

namespace hexfree {

/// Marks those fractions of all ranks' cells: the largest indicators for refining, the smallest for coarsening.
/// Takes one finite indicator, not negative, for each local cell. Among equal ones the earlier cell is taken first,
/// so the result does not depend on the number of ranks. Collective.
inline std::vector<Mark> mark_by_cell_fraction(const Context& context, std::span<const double> indicators,
                                               double refine_fraction, double coarsen_fraction = 0) {
  return detail::mark_by_fraction(context.communicator(), detail::Measure::cells, indicators, refine_fraction,
                                  coarsen_fraction);
}

/// As mark_by_cell_fraction, with fractions of the sum of the squared indicators. Refines the fewest cells that hold
/// at least `refine_fraction` of it, and coarsens the most that hold at most `coarsen_fraction`. Collective.
inline std::vector<Mark> mark_by_error_fraction(const Context& context, std::span<const double> indicators,
                                                double refine_fraction, double coarsen_fraction = 0) {
  return detail::mark_by_fraction(context.communicator(), detail::Measure::squared_error, indicators, refine_fraction,
                                  coarsen_fraction);
}

}  // namespace hexfree
