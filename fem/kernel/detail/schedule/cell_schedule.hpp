#pragma once

// This folder puts cells and their DoF indices in the order of the launches. A cell's index in that order is called its
// place, to tell it from the cell's number in the mesh:
//
//   places  | launch: one phase and one kind of geometry                          | next launch ...
//           | group: color 0                                | group: color 1      |
//           | independent | dependent | irregular | padding | independent ...     |
//           | chunk  | chunk  | chunk  | chunk    |         | chunk  | ...        |
#include <cstdint>
#include <memory>
#include <vector>

#include <hexfree/fem/kernel/detail/schedule/chunk_graph.hpp>
#include <hexfree/fem/kernel/options.hpp>
#include <hexfree/fem/mesh/detail/cells/cell_set.hpp>

namespace hexfree::detail {

/// When a cell runs. Only cells of the middle phase touch ghosts, so messages travel during the other two.
enum class Phase : std::uint8_t { during_update, with_ghosts, during_add };

/// The cells of one phase, geometry and color. They take the places from `first` on: first the independent cells, then
/// those with a DoF that an affine constraint makes dependent, then irregular ones, which have hanging nodes or list a
/// DoF twice, then padding to a whole block.
struct CellGroup {
  Phase phase;
  int color;
  GeometryKind kind;
  LocalIndex first = 0;
  LocalIndex size = 0;
  LocalIndex independent = 0;
  LocalIndex regular = 0;  // The independent and the dependent cells.
  bool repeats_dofs = false;
};

/// The places [first, first + size) within one group.
struct CellBatch {
  int group;
  LocalIndex first;
  LocalIndex size;
};

/// The groups of one phase and geometry, which share a launch. With Scatter::colored it has a ChunkOrder, whose places
/// count from its first group.
struct GroupRange {
  int begin;
  int end;
  ChunkOrder order{};
};

/// All that the order must know of the fields on the cells. Each array is empty if no cell would have it set.
struct CellNeeds {
  bool exchanges_ghosts = false;  // This rank sends or receives.
  Buffer<bool> touches_ghost{};
  Buffer<bool> has_dependent{};
  bool warp_order = false;  // The DoFs are numbered for the order of warp_order.hpp, and the kernel profits by it.

  bool any() const { return exchanges_ghosts || !has_dependent.empty() || warp_order; }
};

/// The cells in the order of their launches. It depends on neither the precision nor the DoF indices.
struct CellSchedule {
  /// The value of write_order at a place that only pads a block.
  static constexpr std::uint32_t padding = ~std::uint32_t{0};

  CellSchedule(std::shared_ptr<const CellSet> cell_set, const CellNeeds& needs, const MatrixFreeOptions& options,
               const OrderTuning& tuning);

  /// Whether it serves for these arguments, given the same CellNeeds. The spacing of the chunks affects only speed, so
  /// it may differ.
  bool suits(const MatrixFreeOptions& options, const OrderTuning& tuning) const;

  std::shared_ptr<const CellSet> cells;
  bool follows_needs;  // If not, it serves every field whose CellNeeds are empty.
  bool colored;
  bool ordered;  // The launches have a ChunkOrder.
  Geometry geometry;
  bool overlap;
  int block;
  int chunk_size;
  int colors = 0;
  bool shared_dofs;  // Several threads may add to one entry at a time.
  std::vector<CellGroup> groups;
  std::vector<GroupRange> launches;

  Buffer<LocalIndex> cell_ids;  // [place]. Padding repeats the group's last cell.
  Buffer<int> material_ids;
  Buffer<HangingCode> hanging_codes;  // Empty if no cell is irregular.
  /// [place]: twice a number that is higher for cells that write later, plus 1 if the cell lists a DoF twice.
  Buffer<std::uint32_t> write_order;

  const Context& context() const { return cells->context; }
  LocalIndex places() const { return static_cast<LocalIndex>(cell_ids.size()); }
  LocalIndex padded(LocalIndex count) const { return (count + block - 1) / block * block; }
  /// Of the arrays that an apply reads.
  std::size_t launch_bytes() const;

  /// All cells, each once and in the order of their places, at most `most` to a batch.
  std::vector<CellBatch> batches(LocalIndex most) const;
  /// Appends the cells [begin, end) of a group to `batches`, at most `most` to each.
  void split(int group, LocalIndex begin, LocalIndex end, LocalIndex most, std::vector<CellBatch>& batches) const;
};

}  // namespace hexfree::detail
