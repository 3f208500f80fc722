#pragma once

// Every choice that affects only speed and the order of sums. They were measured on an H100. CellShape lowers the
// resident teams to what another GPU can hold.
#include <algorithm>

#include <hexfree/core/detail/gpu_limits.hpp>
#include <hexfree/core/detail/lanes.hpp>
#include <hexfree/fem/element/lagrange.hpp>
#include <hexfree/fem/kernel/detail/cell/cell_run.hpp>

namespace hexfree::detail::tuning {

/// Level-0 scratch that every Kokkos backend grants a team, less what Kokkos keeps for itself in a small team.
inline constexpr int team_scratch_bytes = 46 * 1024;

/// Whether a thread can keep a whole cell in registers. `width` is the larger of nodes and points per direction.
constexpr bool fits_one_thread(int dim, int width, int components) { return power(width, dim) * components <= 27; }

/// A system always has a thread for each line. Its cells are ordered as those of a field with so many components.
constexpr int components_of_system(int dim, int width) {
  int components = 3;
  while (fits_one_thread(dim, width, components)) ++components;
  return components;
}

/// Beside a cell of a vector field in 3D, a GPU's thread has no registers left for the dual numbers of a tangent.
constexpr bool tangent_needs_lines(int dim, int components, KernelForm form = native_form) {
  return form != KernelForm::host && dim == 3 && components > 1;
}

/// Per-cell arrays interleave this many cells, so that neighbouring threads or SIMD lanes read neighbouring entries.
constexpr int block_size(int dim, int width, int components, KernelForm form = native_form) {
  if (form == KernelForm::host) return lane_count<float, KernelForm::host>;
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
  bool values;
  bool gradients;
  bool light_system = false;  // Of several fields, without per-point data.
};

constexpr Team team_with(int cells, int threads, int registers) {
  return {cells, std::clamp(65536 / (registers * ((threads + 31) / 32 * 32)), 1, 16)};
}

constexpr Team per_cell_team(const Load& load) {
  const bool tiny = power(load.width, load.dim) * load.fields <= 9;
  return team_with(64, 64, load.single_precision ? (tiny ? 128 : 168) : (tiny ? 168 : 255));
}

/// The cells of a team with a thread for each line, where scratch allows so many.
constexpr int wanted_cells(int dim, int width) {
  constexpr int cells_in_3d[] = {0, 128, 32, 14, 4, 5, 4, 3, 2};  // [width]
  return dim == 3 && width <= 8 ? cells_in_3d[width] : std::max(1, 128 / power(width, dim - 1));
}

/// The registers are the fewest with which straight-sided cells do not spill. Quadratic ones spill a little.
constexpr Team per_line_team(const Load& load, int cell_scratch_bytes) {
  const int lines = power(load.width, load.dim - 1);
  const int cells = std::max(1, std::min(wanted_cells(load.dim, load.width), team_scratch_bytes / cell_scratch_bytes));
  const int size = load.width <= 4 ? 0 : load.width <= 7 ? 1 : load.width <= 10 ? 2 : 3;
  constexpr int registers[4][4] = {{64, 56, 96, 128},    // Values alone, by size.
                                   {64, 48, 96, 128},    // Float.
                                   {80, 80, 128, 168},   // Gradients alone.
                                   {96, 96, 128, 168}};  // Both.
  const int kind = !load.gradients ? 0 : load.single_precision ? 1 : load.values ? 3 : 2;
  const bool lean = load.width == 2 || (load.width == 3 && load.light_system);
  const int for_several_fields = load.fields > 3 || size > 1 ? 255 : lean ? 128 : 168;
  return team_with(cells, cells * lines, load.fields > 1 ? for_several_fields : registers[kind][size]);
}

/// The cells of one color that wait for others as one: whole blocks, and whole teams of the usual kernel.
constexpr int cells_per_run(int dim, int width, int components, KernelForm form = native_form) {
  const int block = block_size(dim, width, components, form);
  return form == KernelForm::host ? 2 * block : block > 1 ? 64 : 2 * wanted_cells(dim, width);
}

/// Shorter distances make teams wait, and longer ones overflow the cache. Both follow from the runs under way at once.
constexpr RunSpacing run_spacing(int dim, int width, int components, int concurrency, KernelForm form = native_form) {
  if (form == KernelForm::host) return {2 * concurrency, concurrency - 1};
  const bool per_cell = fits_one_thread(dim, width, components);
  const Load load{dim, width, components, false, true, true};
  const Team team = per_cell ? per_cell_team(load) : per_line_team(load, 1);
  const int at_once = std::max(1, concurrency / built_multiprocessor.threads) * team.resident * team.cells /
                      cells_per_run(dim, width, components, form);
  return {at_once * (per_cell ? 15 : 24) / 20, at_once * 11 / 20};
}

/// A group with fewer cells than this joins one with more general geometry, which saves a launch.
inline constexpr int least_cells_per_launch = 4096;

/// Multigrid levels with fewer cell entries than this scatter in two passes, where waits cost more than bytes.
inline constexpr int most_entries_for_two_passes = runs_on_host ? 0 : 1 << 21;

/// Set-up and post-processing work through the cells in batches of about this many points.
inline constexpr int points_per_batch = runs_on_host ? 1 << 13 : 1 << 21;

}  // namespace hexfree::detail::tuning
