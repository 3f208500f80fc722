#pragma once

// Matrix entries found by probing: the kernel that applies an operator runs on one unit vector for each element at
// once. So the diagonal and the assembled matrix are those of the apply, whatever the functor and the constraints.

#include <cstdint>
#include <functional>

#include <hexfree/fem/kernel/detail/engine/engine.hpp>

namespace hexfree::detail {

/// Cells or faces, each with a dense matrix. Entry e of element k lies at interleaved_start(k, entries, block) + e *
/// block.
template <Real Number>
struct ElementMatrices {
  int entries;
  int block;
  LocalIndex dofs;               // Owned and ghost.
  SparseRows<Number> expansion;  // Each entry as a sum over free DoFs.
  std::function<void(const Number* in, Number* out)> multiply;
};

/// The cells from place `begin` of a batch on. The batch starts at a whole block.
template <Real Number>
ElementMatrices<Number> cell_matrices(const Engine<Number>& engine, const CellWork<Number>& work,
                                      const CellBatch& batch, LocalIndex begin = 0);

/// How many cells one ElementMatrices should hold.
inline LocalIndex cells_per_probe(const Restriction& restriction) {
  return restriction.schedule->padded((1 << 23) / restriction.entries_per_cell() + 1);
}

/// Where the entries go: to a CSR matrix with sorted columns, or to its diagonal if `row_starts` is null.
template <Real Number>
struct MatrixTarget {
  const std::int64_t* row_starts;
  const LocalIndex* columns;
  Number* values;
};

/// Adds the elements' entries, in the same order in every run.
template <Real Number>
void add_entries(const Context& context, const ElementMatrices<Number>& elements, const MatrixTarget<Number>& target);

}  // namespace hexfree::detail
