#include <hexfree/fem/kernel/detail/schedule/restriction.hpp>

#include <bit>
#include <cstdint>
#include <memory>
#include <utility>

#include <hexfree/fem/space/detail/warp_order.hpp>

namespace hexfree::detail {
namespace {

/// [cell]: whether one of its DoFs passes the test.
template <class Test>
Buffer<bool> cells_with(const DofMap& map, const Test& test) {
  constexpr const char* label = "hexfree::schedule::needs";
  Buffer<bool> flags = filled<bool>(map.context(), label, map.cells->size, false);
  bool* flag = flags.data();
  const CellDofs dofs = map.of_cells;
  for_each_entry(
      map.context(), label, map.cells->size, dofs.entries(), KOKKOS_LAMBDA(LocalIndex cell, int entry) {
        if (test(dofs(cell, entry))) flag[cell] = true;
      });
  return flags;
}

struct IsGhost {
  LocalIndex owned;
  KOKKOS_FUNCTION bool operator()(LocalIndex dof) const { return dof >= owned; }
};

struct IsDependent {
  DofRoles roles;
  KOKKOS_FUNCTION bool operator()(LocalIndex dof) const { return roles.formula_of(dof) >= 0; }
};

CellNeeds needs_of(const ConstrainedDofs& field, const MatrixFreeOptions& options) {
  const DofMap& dofs = *field.dofs;
  const Partitioner& partitioner = *field.constraints->partitioner;
  CellNeeds needs;
  needs.exchanges_ghosts = options.overlap && (partitioner.ghost_size() > 0 || !partitioner.shared_entries().empty());
  if (needs.exchanges_ghosts && partitioner.ghost_size() > 0)
    needs.touches_ghost = cells_with(dofs, IsGhost{partitioner.owned_size()});
  if (field.constraints->formulas.size() > 0)
    needs.has_dependent = cells_with(dofs, IsDependent{field.constraints->roles()});
  // Colors need no such order: in 3D, the cells of one color are every eighth cell already.
  needs.warp_order = !runs_on_host && options.scatter == Scatter::atomic && dofs.cells->mesh &&
                     numbered_for_threads(dofs.element.degree);
  return needs;
}

/// Which cell may store an entry of the result, and need not add to it. With colors that is the first to write, and
/// with atomics one that has the DoF to itself. A cell that lists a DoF twice never may: its own writes have no order.
struct StoringCells {
  std::uint32_t* record;  // [DoF]: the least write_order of its cells with colors, and else a count of their writes.
  bool colored;
  DofRoles roles;

  KOKKOS_FUNCTION void note(LocalIndex dof, std::uint32_t write_order) const {
    if (colored)
      atomic_lower(record + dof, write_order);
    else
      atomic_count(record + dof, 1 + write_order % 2);
  }
  KOKKOS_FUNCTION bool has_one(LocalIndex dof) const {
    return (colored ? record[dof] % 2 == 0 : record[dof] == 1) && !roles.is_dirichlet(dof);
  }
  KOKKOS_FUNCTION MarkedIndex marks(LocalIndex dof, std::uint32_t write_order) const {
    if (roles.is_dirichlet(dof)) return dirichlet_mark;
    if (write_order == CellSchedule::padding) return read_only_marks;
    const bool stores = colored ? record[dof] == write_order && write_order % 2 == 0 : record[dof] == 1;
    return stores ? first_write_mark : 0;
  }
};

void mark_indices(Restriction& restriction, const StoringCells& storing) {
  constexpr const char* label = "hexfree::restriction::indices";
  const CellSchedule& schedule = *restriction.schedule;
  const CellDofs dofs = restriction.dofs->of_cells;
  const int entries = dofs.entries();
  const unsigned block = schedule.block;
  const int shift = std::countr_zero(block);
  const LocalIndex blocks = schedule.places() >> shift;
  restriction.indices = {schedule.context(), label, std::size_t(schedule.places()) * entries};
  MarkedIndex* indices = restriction.indices.data();
  const LocalIndex* cell_ids = schedule.cell_ids.data();
  const std::uint32_t* write_order = schedule.write_order.data();
  // Both passes go through the interleaved array as it lies in memory.
  for_each_entry(
      schedule.context(), label, blocks, entries << shift, KOKKOS_LAMBDA(LocalIndex row, int k) {
        const LocalIndex place = (row << shift) + (k & (block - 1));
        const LocalIndex dof = dofs(cell_ids[place], k >> shift);
        indices[(std::int64_t{row} * entries << shift) + k] = dof;
        if (write_order[place] != CellSchedule::padding) storing.note(dof, write_order[place]);
      });
  for_each_entry(
      schedule.context(), label, blocks, entries << shift, KOKKOS_LAMBDA(LocalIndex row, int k) {
        MarkedIndex& index = indices[(std::int64_t{row} * entries << shift) + k];
        index |= storing.marks(static_cast<LocalIndex>(index), write_order[(row << shift) + (k & (block - 1))]);
      });
}

void list_unmarked(Restriction& restriction, const StoringCells& storing) {
  constexpr const char* label = "hexfree::restriction::unmarked";
  const Context& context = restriction.context();
  const Partitioner& partitioner = *restriction.constraints->partitioner;
  // With atomics, most entries before the cells' interiors are unmarked. Zeroing them all is quicker than a list.
  if (!storing.colored && partitioner.owned_size() > 0)
    restriction.unmarked_end = greatest<LocalIndex>(
        context, label, partitioner.owned_size(),
        KOKKOS_LAMBDA(LocalIndex dof) { return storing.has_one(dof) ? 0 : dof + 1; });
  const LocalIndex end = restriction.unmarked_end;
  restriction.unmarked = select(
      context, label, partitioner.local_size(),
      KOKKOS_LAMBDA(LocalIndex dof) { return dof >= end && !storing.has_one(dof); });
}

}  // namespace

Restriction::Restriction(const ConstrainedDofs& field, std::shared_ptr<const CellSchedule> cell_schedule)
    : dofs(field.dofs), constraints(field.constraints), schedule(std::move(cell_schedule)) {
  const Region region("hexfree::Restriction");
  const Buffer<std::uint32_t> record =
      filled<std::uint32_t>(context(), "hexfree::restriction::writers", constraints->partitioner->local_size(),
                            schedule->colored ? CellSchedule::padding : 0);
  const StoringCells storing{record.data(), schedule->colored, constraints->roles()};
  mark_indices(*this, storing);
  list_unmarked(*this, storing);
}

std::shared_ptr<const Restriction> Restriction::of(const ConstrainedDofs& field, const MatrixFreeOptions& options,
                                                   const OrderTuning& tuning,
                                                   std::shared_ptr<const Restriction> reusable) {
  const bool suits =
      reusable && reusable->dofs->cells == field.dofs->cells && reusable->schedule->suits(options, tuning);
  if (suits && reusable->dofs == field.dofs && reusable->constraints == field.constraints) return reusable;
  const CellNeeds needs = needs_of(field, options);
  if (suits && !needs.any() && !reusable->schedule->follows_needs)
    return std::make_shared<Restriction>(field, reusable->schedule);
  return std::make_shared<Restriction>(field,
                                       std::make_shared<CellSchedule>(field.dofs->cells, needs, options, tuning));
}

}  // namespace hexfree::detail
