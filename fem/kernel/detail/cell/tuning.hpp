#pragma once

// Every choice that affects only speed and the order of sums. They were measured on an H100 and an H200. CellShape
// lowers the resident teams to what another GPU can hold.
#include <algorithm>
#include <bit>

#include <hexfree/core/detail/gpu_limits.hpp>
#include <hexfree/core/detail/lanes.hpp>
#include <hexfree/fem/element/detail/geometry_kind.hpp>
#include <hexfree/fem/element/lagrange.hpp>
#include <hexfree/fem/kernel/detail/cell/cell_chunk.hpp>
#include <hexfree/fem/kernel/options.hpp>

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

/// All that the order of the cells depends on, so that every kernel on one MatrixFree can follow it.
struct CellSize {
  int dim;
  int nodes;  // In one direction.
  int width;  // The larger of that and the points in one direction.
  int components;
};

/// Per-cell arrays interleave this many cells, so that neighbouring threads or SIMD lanes read neighbouring entries.
/// Up to degree 2 a node has its vertex, edge or face to itself, so only the same node of the next cell lies near it.
constexpr int block_size(const CellSize& cell, KernelForm form = native_form) {
  if (form == KernelForm::host) return lane_count<float, KernelForm::host>;
  const bool low_degree = cell.dim == 3 && cell.nodes <= 3 && cell.width <= 4;
  return low_degree || fits_one_thread(cell.dim, cell.width, cell.components) ? 32 : 1;
}

/// Without gradients a thread holds one array and not two, so it can take a larger cell.
constexpr bool values_fit_one_thread(const CellSize& cell, int fields, bool uses_gradients) {
  return !uses_gradients && block_size(cell, KernelForm::gpu) > 1 && cell.components * fields == 1;
}

/// Whether a cell's own geometry would be most of what a kernel reads, so that cells share theirs where they can.
constexpr bool shares_geometry(const CellSize& cell, KernelForm form = native_form) {
  return form != KernelForm::host && cell.dim == 3 && block_size(cell, form) > 1;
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
  bool collocated = false;
  bool light = false;  // The functor is no tangent, whose dual numbers take registers.
};

constexpr Team team_with(int cells, int threads, int registers) {
  return {cells, std::clamp(65536 / (registers * ((threads + 31) / 32 * 32)), 1, 16)};
}

/// The cells of a team with a thread for each cell.
constexpr int whole_cells(int dim, int width) { return dim == 3 && width == 3 ? 128 : 64; }

constexpr Team per_cell_team(const Load& load) {
  const bool tiny = power(load.width, load.dim) * load.fields <= 9;
  const int in_float = !tiny ? 168 : load.dim == 3 ? 80 : 128;
  const int cells = whole_cells(load.dim, load.width);
  return team_with(cells, cells, load.single_precision ? in_float : tiny ? 168 : 255);
}

/// The cells of a team with a thread for each line, where scratch allows so many.
constexpr int wanted_cells(int dim, int width) {
  constexpr int cells_in_3d[] = {0, 128, 32, 14, 4, 5, 4, 3, 2};  // [width]
  return dim == 3 && width <= 8 ? cells_in_3d[width] : std::max(1, 128 / power(width, dim - 1));
}

/// The registers of a thread with one line of a scalar field. More teams hide more waits, so these are about the fewest
/// with which straight-sided cells do not spill. Quadratic cells do spill.
constexpr int registers_of_line(const Load& load) {
  // clang-format off
  //                          width: 4   5   6   7   8    9   10  more
  constexpr int registers[5][8] = {{64, 56, 56, 56, 64,  80,  80, 128},   // Values alone.
                                   {40, 48, 48, 48, 48,  64,  96, 128},   // Gradients in float.
                                   {80, 80, 80, 80, 96,  96,  96, 168},   // Gradients.
                                   {80, 80, 80, 96, 96, 112, 128, 168},   // Gradients at the nodes.
                                   {96, 96, 96, 96, 96, 128, 128, 168}};  // Values and gradients.
  // clang-format on
  const int kind = !load.gradients ? 0 : load.single_precision ? 1 : load.values ? 4 : load.collocated ? 3 : 2;
  return registers[kind][std::clamp(load.width - 4, 0, 7)];
}

/// The same for several fields or components.
constexpr int registers_of_lines(const Load& load) {
  if (load.fields > 3 || load.width > 7) return load.fields <= 3 && load.width == 8 && load.light ? 168 : 255;
  return load.width <= 3 || (load.light && load.width <= 6) ? 128 : 168;
}

constexpr Team per_line_team(const Load& load, int block, int cell_scratch_bytes) {
  const int lines = power(load.width, load.dim - 1);
  const int most_cells = std::max(1, team_scratch_bytes / cell_scratch_bytes);
  // Teams of two warps would reach the most that a multiprocessor holds before they fill its registers.
  const bool doubles_up = load.dim == 3 && load.width == 4 && load.single_precision && load.fields == 1;
  // Where cells are interleaved, a team takes a part of one block.
  const int cells = block > 1 ? std::min(lines <= 5 ? block : block / 2, int(std::bit_floor(unsigned(most_cells))))
                              : std::min((doubles_up ? 2 : 1) * wanted_cells(load.dim, load.width), most_cells);
  return team_with(cells, cells * lines, load.fields > 1 ? registers_of_lines(load) : registers_of_line(load));
}

/// The cells of one color that wait for others as one: whole blocks, and whole teams of the usual kernel.
constexpr int cells_per_chunk(const CellSize& cell, KernelForm form = native_form) {
  const int block = block_size(cell, form);
  if (form == KernelForm::host) return 2 * block;
  if (block == 1) return 2 * wanted_cells(cell.dim, cell.width);
  return cell.components == 1 || fits_one_thread(cell.dim, cell.width, cell.components)
             ? whole_cells(cell.dim, cell.width)
             : block;
}

/// Shorter distances make teams wait, and longer ones overflow the cache. Both follow from the chunks under way at
/// once.
constexpr ChunkSpacing chunk_spacing(const CellSize& cell, int concurrency, KernelForm form = native_form) {
  if (form == KernelForm::host) return {2 * concurrency, concurrency - 1};
  const bool per_cell = fits_one_thread(cell.dim, cell.width, cell.components);
  const Load load{cell.dim, cell.width, cell.components, false, true, true};
  const Team team = per_cell ? per_cell_team(load) : per_line_team(load, block_size(cell, form), 1);
  const int at_once = std::max(1, concurrency / built_multiprocessor.threads) * team.resident * team.cells /
                      cells_per_chunk(cell, form);
  return {at_once * (per_cell ? 15 : 24) / 20, at_once * 11 / 20};
}

/// A kind with fewer of a rank's cells than this joins one with more general geometry. That saves a launch, and the
/// second pass over the DoFs between the two. Affine cells have the least to lose by it.
constexpr LocalIndex least_cells_per_launch(GeometryKind kind, LocalIndex cells) {
  return std::max(4096, runs_on_host ? 0 : cells / (kind == GeometryKind::affine ? 2 : 32));
}

/// Multigrid levels with fewer cell entries than this scatter in two passes, where waits cost more than bytes.
inline constexpr int most_entries_for_two_passes = runs_on_host ? 0 : 1 << 21;

/// A multigrid in float needs its lower degrees in double only to assemble, for lines around the coarse solver, and
/// where float fails. nvcc compiles a kernel with a thread for each line in a third of the time of one with a thread
/// for each cell.
inline constexpr Threads threads_of_spare_kernels = runs_on_host ? Threads::automatic : Threads::per_line;

/// Set-up and post-processing work through the cells in batches of about this many points.
inline constexpr int points_per_batch = runs_on_host ? 1 << 13 : 1 << 21;

}  // namespace hexfree::detail::tuning
