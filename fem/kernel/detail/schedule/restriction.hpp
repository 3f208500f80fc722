#pragma once

#include <memory>

#include <hexfree/fem/kernel/detail/cell/launch.hpp>
#include <hexfree/fem/kernel/detail/schedule/cell_schedule.hpp>
#include <hexfree/fem/space/detail/local_constraints.hpp>

namespace hexfree::detail {

/// One field as the cell kernel gathers and scatters it: its marked DoF indices, in the order of a schedule.
/// It does not depend on the precision.
struct Restriction {
  Restriction(const ConstrainedDofs& field, std::shared_ptr<const CellSchedule> cell_schedule);

  /// A restriction of the field that suits the options. It is `reusable` itself where that will do, and else it shares
  /// that one's schedule where it can. Does not communicate.
  static std::shared_ptr<const Restriction> of(const ConstrainedDofs& field, const MatrixFreeOptions& options,
                                               const OrderTuning& tuning, std::shared_ptr<const Restriction> reusable);

  std::shared_ptr<const DofMap> dofs;
  std::shared_ptr<const LocalConstraints> constraints;
  std::shared_ptr<const CellSchedule> schedule;
  Buffer<MarkedIndex> indices;  // [place][component][node], interleaved

  // The entries that no cell overwrites: those below unmarked_end, and the listed ones.
  LocalIndex unmarked_end = 0;
  Buffer<LocalIndex> unmarked;

  ConstrainedDofs field() const { return {dofs, constraints}; }
  const Context& context() const { return dofs->context(); }
  const Element& element() const { return dofs->element; }
  int entries_per_cell() const { return dofs->of_cells.entries(); }
  std::size_t bytes() const { return indices.bytes() + unmarked.bytes(); }
};

/// The marked indices of a batch's cells.
struct BatchIndices {
  const MarkedIndex* indices;
  LocalIndex first;
  int entries;
  int block;

  BatchIndices(const Restriction& restriction, const CellBatch& batch)
      : indices(restriction.indices.data()),
        first(batch.first),
        entries(restriction.entries_per_cell()),
        block(restriction.schedule->block) {}

  /// Entry e of the batch's cell number `cell`.
  KOKKOS_FUNCTION MarkedIndex operator()(int cell, int e) const {
    return indices[interleaved_start(first + cell, entries, block) + e * block];
  }
};

}  // namespace hexfree::detail
