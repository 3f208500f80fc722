#pragma once

#include <memory>
#include <vector>

#include <hexfree/comm/partitioner.hpp>
#include <hexfree/fem/space/constraints.hpp>

namespace hexfree::detail {

/// The affine constraints of the DoFs that one rank holds, in local indices and as the arrays of SparseRows. Users give
/// them on the host, and so their chains are resolved there.
struct AffineFormulas {
  AffineFormulas() = default;
  /// Collective. Throws Error on all ranks for an unknown index, a cycle, or two different constraints on one DoF.
  AffineFormulas(const std::shared_ptr<const Partitioner>& layout, const Constraints& constraints);

  std::shared_ptr<const Partitioner> partitioner;  // The layout, and the further ghosts that the terms need.
  bool on_any_rank = false;
  std::vector<LocalIndex> targets;
  std::vector<LocalIndex> starts{0};
  std::vector<LocalIndex> columns;
  std::vector<double> weights;
  std::vector<double> constants;
};

}  // namespace hexfree::detail
