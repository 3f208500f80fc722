#pragma once

// Every choice that affects speed alone. The rules count registers and scratch, so they hold on other GPUs too.
#include <algorithm>

#include <hexfree/core/lanes.hpp>
#include <hexfree/fem/element/lagrange.hpp>

namespace hexfree::detail::tuning {

/// Level-0 scratch that every Kokkos backend grants a team, less what Kokkos keeps for itself.
inline constexpr int team_scratch_bytes = 46 * 1024;

/// Whether a thread can keep a whole cell in registers. `width` is the larger of nodes and points per direction.
constexpr bool fits_one_thread(int dim, int width, int components) { return power(width, dim) * components <= 27; }

/// Per-cell arrays interleave this many cells, so that neighbouring threads or SIMD lanes read neighbouring entries.
constexpr int block_size(int dim, int width, int components) {
  if (runs_on_host) return lane_count<float>;
  return fits_one_thread(dim, width, components) ? 32 : 1;
}

struct Team {
  int cells;     // Cells that a team takes.
  int resident;  // Teams that a multiprocessor should hold at once. This caps the registers of a thread.
};

constexpr Team per_cell_team(int /*points*/, int /*number_bytes*/) { return {64, 1}; }

constexpr Team per_line_team(int dim, int width, int fields, int number_bytes, int cell_scratch_bytes) {
  const int lines = power(width, dim - 1);
  const int cells = std::max(1, std::min(128 / lines, team_scratch_bytes / cell_scratch_bytes));
  const int registers = fields > 1 ? 255 : number_bytes == 4 ? 80 : 128;
  const int threads = (cells * lines + 31) / 32 * 32;
  return {cells, std::clamp(65536 / (registers * threads), 1, 8)};
}

/// A group with fewer cells than this joins one with more general geometry, which saves a launch.
inline constexpr int least_cells_per_launch = 4096;

/// Multigrid levels with fewer cell entries than this scatter in two passes, where launches cost more than bytes.
inline constexpr int most_entries_for_two_passes = runs_on_host ? 0 : 1 << 23;

/// Set-up and post-processing work through the cells in batches of about this many points.
inline constexpr int points_per_batch = runs_on_host ? 1 << 13 : 1 << 21;

}  // namespace hexfree::detail::tuning
