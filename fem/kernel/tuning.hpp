#pragma once

// Every choice that affects speed alone. The rules count registers and scratch, so they hold on other GPUs too.
#include <algorithm>

#include <hexfree/core/lanes.hpp>
#include <hexfree/fem/element/lagrange.hpp>

namespace hexfree::detail::tuning {

/// Level-0 scratch that every Kokkos backend grants a team, less what Kokkos keeps for itself in a small team.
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

/// What a thread has to hold.
struct Load {
  int dim;
  int width;
  int fields;  // Components count too.
  bool single_precision;
  bool gradients;
};

constexpr Team team_with(int cells, int threads, int registers) {
  return {cells, std::clamp(65536 / (registers * ((threads + 31) / 32 * 32)), 1, 16)};
}

constexpr Team per_cell_team(const Load& load) {
  const bool tiny = power(load.width, load.dim) * load.fields <= 9;
  return team_with(64, 64, load.single_precision ? (tiny ? 128 : 168) : (tiny ? 168 : 255));
}

/// The registers are the fewest with which straight-sided cells do not spill. Curved ones may spill a little.
constexpr Team per_line_team(const Load& load, int cell_scratch_bytes) {
  constexpr int cells_in_3d[] = {0, 128, 32, 14, 4, 5, 4, 3, 2};  // [width]
  const int lines = power(load.width, load.dim - 1);
  const int wanted = load.dim == 3 && load.width <= 8 ? cells_in_3d[load.width] : 128 / lines;
  const int cells = std::max(1, std::min(wanted, team_scratch_bytes / cell_scratch_bytes));
  const int size = load.width <= 7 ? 0 : load.width <= 10 ? 1 : 2;
  constexpr int registers[2][3] = {{96, 128, 168}, {64, 96, 128}};  // For a heavy and a light kernel, by size.
  return team_with(cells, cells * lines,
                   load.fields > 1 ? 255 : registers[load.single_precision || !load.gradients ? 1 : 0][size]);
}

/// A group with fewer cells than this joins one with more general geometry, which saves a launch.
inline constexpr int least_cells_per_launch = 4096;

/// Multigrid levels with fewer cell entries than this scatter in two passes, where launches cost more than bytes.
inline constexpr int most_entries_for_two_passes = runs_on_host ? 0 : 1 << 23;

/// Set-up and post-processing work through the cells in batches of about this many points.
inline constexpr int points_per_batch = runs_on_host ? 1 << 13 : 1 << 21;

}  // namespace hexfree::detail::tuning
