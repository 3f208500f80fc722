#pragma once

#include <hexfree/fem/element/lagrange.hpp>
#include <hexfree/fem/kernel/detail/schedule/run_order.hpp>
#include <hexfree/fem/kernel/options.hpp>
#include <hexfree/fem/mesh/detail/cells/device_maps.hpp>
#include <hexfree/fem/space/detail/local_constraints.hpp>

namespace hexfree::detail {

/// When a cell runs. Only cells of the middle phase touch ghosts, so messages travel during the other two.
enum class Phase : std::uint8_t { during_update, with_ghosts, during_add };

/// The cells of one phase, geometry and color. They take the places from `first` on: plain cells, then those with a
/// dependent DoF, then irregular ones, then padding to a whole block.
struct CellGroup {
  Phase phase;
  int color;
  GeometryKind kind;
  LocalIndex first = 0;
  LocalIndex size = 0;
  LocalIndex plain = 0;
  LocalIndex regular = 0;
  bool repeats_dofs = false;
};

/// The places [first, first + size) within one group.
struct CellBatch {
  int group;
  LocalIndex first;
  LocalIndex size;
};

/// The groups of one phase and geometry, which share a launch. With colors it has a RunOrder, whose places count from
/// its first group.
struct GroupRange {
  int begin;
  int end;
  Buffer<CellRun> runs{};
  Buffer<LocalIndex> predecessors{};
};

/// What the kernels of one rule expect of the cells' order. tuning.hpp explains each.
struct OrderTuning {
  int block;
  int run_size;
  RunSpacing spacing;
  bool concurrent;  // Several teams may run at once, so they must wait for each other or add atomically.
};

/// What a CellLayout is made from. Layouts with other options share it.
struct CellSource {
  Context context;
  std::shared_ptr<const LocalCells> cells;
  std::shared_ptr<const DeviceMaps> maps;
  std::shared_ptr<const LocalConstraints> constraints;
  bool corners_decide;  // Cells that share a DoF share one at a corner too, as those of a Space do.
};

/// The cells in the order of their launches, with marked indices. It does not depend on the precision.
struct CellLayout : CellSource {
  CellLayout(const CellSource& source, const MatrixFreeOptions& options, const OrderTuning& order);

  /// Whether this layout serves for these arguments. Any spacing does.
  bool suits(const MatrixFreeOptions& options, const OrderTuning& order) const {
    return colored == (options.scatter != Scatter::atomic) && geometry == options.geometry &&
           overlap == options.overlap && block == order.block && (!colored || run_size == order.run_size);
  }

  bool colored;
  Geometry geometry;
  bool overlap;
  int block;
  int run_size;
  int colors = 0;
  bool shared_dofs;  // Several threads may add to one entry at a time.
  std::vector<CellGroup> groups;
  std::vector<GroupRange> launches;
  std::vector<LocalIndex> cell_at;  // [place]. Padding repeats the group's last cell.

  Buffer<MarkedIndex> dof_indices;  // [place][component][node], interleaved
  Buffer<LocalIndex> cell_ids;      // [place]
  Buffer<int> material_ids;
  Buffer<HangingCode> hanging_codes;  // Empty if no cell is irregular.

  // The entries that no cell overwrites: those below unmarked_end, and the listed ones.
  LocalIndex unmarked_end = 0;
  Buffer<LocalIndex> unmarked;
  Buffer<LocalIndex> constrained;          // The owned ones.
  Buffer<std::uint32_t> constrained_bits;  // The same, as a bit for each local DoF.

  int entries_per_cell() const { return cells->components * power(cells->degree + 1, cells->dim); }
  LocalIndex padded(LocalIndex count) const { return (count + block - 1) / block * block; }
  const LocalIndex* dofs_of(LocalIndex cell) const {
    return &cells->dof_indices[std::size_t(cell) * entries_per_cell()];
  }
  std::size_t bytes() const;

  /// All cells, each once and in the order of their places, at most `most` to a batch.
  std::vector<CellBatch> batches(LocalIndex most) const;
  /// Appends the cells [begin, end) of a group to `batches`, at most `most` to each.
  void split(int group, LocalIndex begin, LocalIndex end, LocalIndex most, std::vector<CellBatch>& batches) const;
};

/// The marked index of entry k of a batch's [cell][component][node].
struct BatchIndices {
  const MarkedIndex* indices;
  LocalIndex first;
  int entries;
  int block;

  BatchIndices(const CellLayout& layout, const CellBatch& batch)
      : indices(layout.dof_indices.data()),
        first(batch.first),
        entries(layout.entries_per_cell()),
        block(layout.block) {}

  KOKKOS_FUNCTION MarkedIndex operator[](int k) const {
    return indices[interleaved_start(first + k / entries, entries, block) + k % entries * block];
  }
};

}  // namespace hexfree::detail
