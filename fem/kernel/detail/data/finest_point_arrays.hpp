#pragma once

#include <hexfree/core/detail/buffer.hpp>
#include <hexfree/fem/kernel/point.hpp>

namespace hexfree::detail {

/// The arrays behind FinestPoints. All are empty but on the levels of a multigrid.
struct FinestPointArrays {
  Buffer<int> points{};
  Buffer<LocalIndex> cells{};
  Buffer<float> sizes{};
  int points_per_cell = 0;

  FinestPoints pointers() const { return {points.data(), cells.data(), sizes.data(), points_per_cell}; }
};

}  // namespace hexfree::detail
