#pragma once

#include <hexfree/linalg/detail/amg/modes.hpp>

namespace hexfree::detail {

// On stretched trilinear cells the pulls across the strong direction reach 0.25 of the largest, and 0.35 beside a
// boundary. On cubes the least that counts is 0.5.
inline constexpr double strong_share = 0.4;
inline constexpr double influential_share = 0.3;

/// A NodeGraph as a kernel sees it.
struct PullPointers : RowPointers<double> {
  const double* strongest;

  /// Whether entry k of the node's row is strong for this node, whatever it is for the other.
  KOKKOS_FUNCTION bool is_influential(LocalIndex node, LocalIndex k) const {
    return weights[k] > influential_share * strongest[node];
  }
};

/// How strongly nodes pull each other: minus the energy between their constants, summed over the components.
struct NodeGraph {
  SparseRows<double> pulls;
  Buffer<double> strongest;  ///< Each node's largest pull, or zero.
  bool all_strong;           ///< Dropping couplings would spoil other modes than the constants.

  PullPointers pointers() const { return {pulls.pointers(), strongest.data()}; }
};

NodeGraph node_graph(const Context& context, const SparseRows<double>& matrix, const Modes& modes);

/// The neighbours whose pull is strong for both nodes, which keeps aggregates within one material.
/// This graph is symmetric, even where rounding has left the matrix not quite so.
SparseRows<double> strong_neighbours(const Context& context, const NodeGraph& graph);

}  // namespace hexfree::detail
