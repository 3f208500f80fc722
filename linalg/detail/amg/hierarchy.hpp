#pragma once

#include <vector>

#include <hexfree/comm/partitioner.hpp>
#include <hexfree/linalg/detail/amg/aggregation.hpp>

namespace hexfree::detail {

/// A level with a smoother, and the way to the next one.
struct HostLevel {
  HostMatrix matrix;
  std::vector<double> inverse_diagonal;  ///< Zero in a row with no entry.
  double eigenvalue_bound;
  HostMatrix prolongation;
  HostMatrix restriction;
};

/// The levels from fine to coarse, and the inverse of the matrix below the last.
struct HostHierarchy {
  std::vector<HostLevel> levels;
  HostMatrix inverse;
};

/// On rank 0 the sum of all ranks' parts, in global indices and without zeros. Collective.
HostMatrix gather_matrix(const Partitioner& partitioner, HostMatrix part);

/// On rank 0 the values of all ranks, one after another. Collective.
std::vector<double> gather_values(const Communicator& communicator, std::vector<double> values);

/// The constant of each component, then the given vectors.
Modes fine_modes(LocalIndex rows, int components, const std::vector<std::vector<double>>& more);

/// Coarsens until at most `dense_rows` rows couple to others. Throws Error if the matrix proves not to be positive
/// definite, or semidefinite if `singular`.
HostHierarchy build_hierarchy(HostMatrix matrix, Modes modes, bool singular, int dense_rows);

}  // namespace hexfree::detail
