#pragma once

#include <hexfree/fem/kernel/detail/data/finest_point_arrays.hpp>
#include <hexfree/fem/mesh/detail/cells/cell_set.hpp>

namespace hexfree::detail {

/// For a level with this rule on the finest cells. Each point takes the nearest point of the finest rule.
FinestPointArrays origins_on_finest_cells(const CellSet& cells, const Quadrature& finest_rule, const Quadrature& rule);

/// For the next coarser mesh, from those of the finer one. Both have two points in each direction. Point j of a parent
/// takes point j of child j, or of the last child that this rank holds. Collective.
FinestPointArrays origins_on_coarser_cells(const FinestPointArrays& finer, const CellSet& fine, const CellSet& coarse);

}  // namespace hexfree::detail
