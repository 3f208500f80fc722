#pragma once

#include <span>
#include <vector>

#include <hexfree/core/context.hpp>
#include <hexfree/fem/mesh/detail/adapt/selection.hpp>
#include <hexfree/fem/mesh/mark.hpp>

namespace hexfree {

/// @addtogroup meshes
/// @{

/// Returns a Mark for each local cell. Of the cells of all ranks, the fraction `refine_fraction` with the largest
/// indicators is refined, and the fraction `coarsen_fraction` with the smallest is coarsened. Takes one finite
/// indicator, not negative, for each local cell. Among equal indicators the earlier cell is taken first, so the result
/// does not depend on the number of ranks. Collective.
inline std::vector<Mark> mark_by_cell_fraction(const Context& context, std::span<const double> indicators,
                                               double refine_fraction, double coarsen_fraction = 0) {
  return detail::mark_by_fraction(context.communicator(), detail::Measure::cells, indicators, refine_fraction,
                                  coarsen_fraction);
}

/// Returns a Mark for each local cell, by shares of the sum of the squared indicators of all ranks. Refines the fewest
/// cells that make up at least `refine_fraction` of that sum, and coarsens the most that make up at most
/// `coarsen_fraction`. The indicators are as for mark_by_cell_fraction(). Collective.
inline std::vector<Mark> mark_by_error_fraction(const Context& context, std::span<const double> indicators,
                                                double refine_fraction, double coarsen_fraction = 0) {
  return detail::mark_by_fraction(context.communicator(), detail::Measure::squared_error, indicators, refine_fraction,
                                  coarsen_fraction);
}

/// @}

}  // namespace hexfree
