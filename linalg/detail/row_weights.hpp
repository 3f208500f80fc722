#pragma once

#include <vector>

#include <hexfree/linalg/vector.hpp>

namespace hexfree::detail {

/// The owned rows [begin, end), and what multiplies them in the norm of a residual. That is a power of two, so that it
/// can be undone without a trace. All ranks have the same weights.
struct WeightedRows {
  LocalIndex begin;
  LocalIndex end;
  double weight;
};

using RowWeights = std::vector<WeightedRows>;

/// Multiplies the rows by their weights, or with `undo` divides them.
template <Real Number>
void weigh_rows(const RowWeights& weights, const Vector<Number>& v, bool undo = false);

}  // namespace hexfree::detail
