#pragma once

// Sparse algebra for the set-up of the algebraic multigrid. In all its matrices the columns of a row rise, and no row
// is left out.

#include <cstdint>

#include <hexfree/core/detail/sparse_rows.hpp>

namespace hexfree::detail {

/// In place of the index of a row, a node or an aggregate.
inline constexpr LocalIndex no_index = -1;

/// The weight in that row and column, or zero.
KOKKOS_INLINE_FUNCTION double entry_at(const RowPointers<double>& matrix, LocalIndex row, LocalIndex column) {
  const LocalIndex begin = matrix.starts[row];
  const LocalIndex end = matrix.starts[row + 1];
  const LocalIndex k = begin + first_not_below(matrix.columns + begin, end - begin, column);
  return k < end && matrix.columns[k] == column ? matrix.weights[k] : 0;
}

/// Throws Error if a matrix of the hierarchy cannot have so many entries.
void check_level_entries(std::int64_t entries);

/// As rows_of_lengths with weights. Its Error does not advise more ranks, which would not help here.
SparseRows<double> level_rows_of_lengths(const Context& context, const char* label, const Buffer<LocalIndex>& lengths);

/// How a product finds its entries. Both ways add the terms of an entry in the order of the left matrix's columns.
enum class ProductMethod {
  accumulate,  ///< Each thread has an array as long as a row of the product. It suits the few threads of a host.
  merge        ///< The lanes of a row search the rows of the right matrix. It needs no memory, which suits a GPU.
};

/// left * right, where `right` has weights, and columns below `width`. Entries that cancel stay, as zeros.
SparseRows<double> sparse_product(const Context& context, const SparseRows<double>& left,
                                  const SparseRows<double>& right, LocalIndex width,
                                  ProductMethod method = runs_on_host ? ProductMethod::accumulate
                                                                      : ProductMethod::merge);

/// The matrix whose row g has a one in each column i with group[i] = g. A group may be no_index.
SparseRows<double> members_of(const Context& context, const Buffer<LocalIndex>& group, LocalIndex groups);

}  // namespace hexfree::detail
