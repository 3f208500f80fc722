#pragma once

#include <vector>

#include <hexfree/linalg/detail/amg/host_matrix.hpp>

namespace hexfree::detail {

/// The vectors of low energy that every level must represent, and the nodes that a level's rows belong to.
struct Modes {
  int components = 1;  ///< The first modes are the constants of the components.
  int count = 1;
  std::vector<double> values = {};    ///< values[row * count + mode]
  std::vector<LocalIndex> node = {};  ///< Of each row.
  LocalIndex nodes = 0;

  const double* at(LocalIndex row) const { return values.data() + static_cast<std::size_t>(row) * count; }
  double* at(LocalIndex row) { return values.data() + static_cast<std::size_t>(row) * count; }
  bool only_constants() const { return count == components; }
};

/// A prolongation, and the modes of the level that it comes from.
struct Coarsening {
  HostMatrix prolongation;
  Modes modes;
};

/// Smoothed aggregation: joins strongly coupled nodes, restricts the modes to each aggregate, and smooths these by one
/// Jacobi step. Rows that couple to no other get no coarse correction. `bound` is that of eigenvalue_bound.
Coarsening aggregate_and_smooth(const HostMatrix& matrix, const std::vector<double>& inverse_diagonal, double bound,
                                const Modes& modes);

}  // namespace hexfree::detail
