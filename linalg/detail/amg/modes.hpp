#pragma once

// The vectors of low energy that every level must represent, and their way to the next level.

#include <cstdint>
#include <vector>

#include <hexfree/linalg/detail/amg/product.hpp>

namespace hexfree::detail {

/// Modes as a kernel sees them.
struct ModePointers {
  int components, count;
  double* values;
  const LocalIndex* node;
  const LocalIndex* node_starts;

  KOKKOS_FUNCTION double* at(LocalIndex row) const { return values + std::int64_t{row} * count; }
  KOKKOS_FUNCTION bool only_constants() const { return count == components; }
};

/// The modes on one level, and the nodes that its rows belong to.
struct Modes {
  int components = 1;  ///< The first modes are the constants of the components.
  int count = 1;
  Buffer<double> values{};           ///< values[row * count + mode]
  Buffer<LocalIndex> node{};         ///< Of each row.
  Buffer<LocalIndex> node_starts{};  ///< Node n has the rows node_starts[n] to node_starts[n + 1].

  LocalIndex nodes() const { return static_cast<LocalIndex>(node_starts.size() - 1); }
  ModePointers pointers() const { return {components, count, values.data(), node.data(), node_starts.data()}; }
};

/// The constant of each component, then the given vectors.
Modes fine_modes(const Context& context, LocalIndex rows, int components, const std::vector<Buffer<double>>& more);

/// The prolongation before smoothing. Its columns are the modes on one aggregate, made orthonormal. A mode that
/// depends on earlier ones there gets no column.
struct Tentative {
  SparseRows<double> prolongation;
  Modes coarse;             ///< Its nodes are the aggregates.
  Buffer<int> mode_of_row;  ///< The mode that each coarse row comes from.
};

/// Rows whose aggregate is no_index stay empty. Overwrites the values of `modes`.
Tentative tentative_prolongation(const Context& context, const Buffer<LocalIndex>& aggregate_of_row,
                                 LocalIndex aggregates, const Modes& modes);

}  // namespace hexfree::detail
