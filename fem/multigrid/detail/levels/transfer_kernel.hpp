#pragma once

#include <cstdint>
#include <functional>

#include <hexfree/core/detail/sparse_rows.hpp>

namespace hexfree::detail {

/// An array is one component of one fine cell.
template <class Number>
struct TransferArguments {
  LocalIndex arrays;
  int components;
  const LocalIndex* fine_dofs;  // [array][fine node], or -1 where this cell does not serve the node.
  const std::int8_t* child;     // [cell], as in CoarseCover
  RowPointers<Number> gather;   // [array][coarse node]
  // Prolongation reads `coarse` through `gather` and adds to `fine`.
  const Number* coarse = nullptr;
  Number* fine = nullptr;
  // Restriction reads b - product and writes [array][coarse node].
  const Number* b = nullptr;
  const Number* product = nullptr;
  Number* coarse_nodes = nullptr;
};

template <class Number>
using TransferKernel = std::function<void(const ExecutionSpace&, const TransferArguments<Number>&)>;

/// From the degree max(1, fine_degree / 2), or back to it if `transposed`.
template <Real Number>
TransferKernel<Number> transfer_kernel(int dim, int fine_degree, bool transposed);

}  // namespace hexfree::detail
