#pragma once

#include <vector>

#include <hexfree/fem/space/constraints.hpp>

namespace hexfree::detail {

/// With global indices. Entries at the same place add up.
struct SparseEntry {
  GlobalIndex row;
  GlobalIndex column;
  double value;
};

/// The affine constraints of a coarse level, as coarse_constraints describes them. They form no cycle.
/// Each row of `equations` is that of a dependent fine DoF, and sums to zero over the fine DoFs. `prolongation` has a
/// row for each DoF that occurs there. `dirichlet` lists the fixed coarse DoFs, rising.
std::vector<AffineConstraint> coarse_formulas(const std::vector<SparseEntry>& equations,
                                              const std::vector<SparseEntry>& prolongation,
                                              const std::vector<GlobalIndex>& dirichlet);

}  // namespace hexfree::detail
