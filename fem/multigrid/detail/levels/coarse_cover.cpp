#include <hexfree/fem/multigrid/detail/levels/coarse_cover.hpp>

#include <algorithm>
#include <memory>
#include <utility>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/mesh/detail/cells/merging.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* cover_function = "make_multigrid";
constexpr const char* cover_label = "hexfree::transfer::cover";
constexpr const char* mismatch = "coarse lies neither on fine's mesh nor on the next coarser one.";

/// Tells of the fine cells which were merged into their parents.
struct Merging {
  const Cell* boxes;
  const bool* merges;  // Null if none was.

  KOKKOS_FUNCTION bool is_merged(std::int64_t cell) const { return merges != nullptr && merges[cell]; }
  /// Whether a new coarse cell begins with this one.
  KOKKOS_FUNCTION bool operator()(std::int64_t cell) const {
    return !is_merged(cell) || boxes[cell].child_number() == 0;
  }
};

/// The coarse cells that this rank needs and others hold, by rising number. They lie at the ends of its run of cells.
struct FetchedCells {
  std::shared_ptr<const Partitioner> partitioner;
  Buffer<Cell> boxes{};
  Buffer<HangingCode> codes{};
  Buffer<LocalIndex> dofs{};
};

std::vector<LocalIndex> dofs_of_listed(const DofMap& map, const std::vector<LocalIndex>& cells) {
  const Buffer<LocalIndex> list = readable_on_device(map.context(), cover_label, cells);
  const LocalIndex* cell = list.data();
  const CellDofs dofs = map.of_cells;
  const auto dof = KOKKOS_LAMBDA(std::int64_t k) {
    return dofs(cell[k / dofs.entries()], static_cast<int>(k % dofs.entries()));
  };
  return to_host(map.context(), tabulate<LocalIndex>(map.context(), cover_label, list.size() * dofs.entries(), dof));
}

/// Collective.
FetchedCells fetch_cells(const DofMap& coarse, const CoarseCells& found) {
  const Context& context = coarse.context();
  const Communicator& comm = context.communicator();
  const Partitioner& layout = *coarse.partitioner;
  if (comm.max(static_cast<GlobalIndex>(found.remote.size())) == 0) return {coarse.partitioner};

  const MeshData& mesh = *coarse.cells->mesh;
  const Routing routing(comm, found.holders);
  const std::vector<GlobalIndex> arrived = routing.send(found.remote);
  std::vector<Cell> boxes;
  std::vector<HangingCode> codes(arrived.size());
  std::vector<GlobalIndex> globals;
  comm.fail_together(cover_function, [&] {
    std::vector<LocalIndex> cells;
    for (const GlobalIndex cell : arrived) {
      cells.push_back(static_cast<LocalIndex>(cell - mesh.first_cell));
      boxes.push_back(mesh.cells[cells.back()]);
    }
    if (!coarse.cells->hanging_codes.empty()) codes = entries_at(context, coarse.cells->hanging_codes.data(), cells);
    for (const LocalIndex dof : dofs_of_listed(coarse, cells)) globals.push_back(layout.local_to_global(dof));
  });
  boxes = routing.reply(boxes);
  codes = routing.reply(codes);
  globals = routing.reply(globals, coarse.element.entries_per_cell());

  std::vector<GlobalIndex> ghosts;
  comm.fail_together(cover_function, [&] {
    for (const GlobalIndex global : globals)
      if (!layout.holds(global)) ghosts.push_back(global);
    ghosts = sorted_distinct(std::move(ghosts));
    ghosts.insert(ghosts.begin(), layout.ghosts().begin(), layout.ghosts().end());
  });
  FetchedCells fetched{std::make_shared<const Partitioner>(comm, layout.owned_size(), std::move(ghosts))};
  comm.fail_together(cover_function, [&] {
    std::vector<LocalIndex> dofs;
    dofs.reserve(globals.size());
    for (const GlobalIndex global : globals) dofs.push_back(fetched.partitioner->global_to_local(global));
    fetched.boxes = to_device(context, cover_label, boxes);
    fetched.codes = to_device(context, cover_label, codes);
    fetched.dofs = to_device(context, cover_label, dofs);
  });
  return fetched;
}

/// [fine cell]: the local number of its coarse cell, or -1 - k if that is number k of the fetched ones.
Buffer<LocalIndex> find_sources(const CellSet& fine, const Merging& merging, IndexRange wanted, IndexRange held) {
  Buffer<LocalIndex> sources(fine.context, cover_label, fine.size);
  LocalIndex* source = sources.data();
  const GlobalIndex held_and_wanted =
      std::max<GlobalIndex>(0, std::min(wanted.end, held.end) - std::max(wanted.begin, held.begin));
  scan(
      fine.context, cover_label, fine.size, merging,
      KOKKOS_LAMBDA(std::int64_t cell, std::int64_t before, std::int64_t own) {
        const GlobalIndex k = before + own - (merging(0) ? 1 : 0);
        const GlobalIndex global = wanted.begin + k;
        source[cell] = static_cast<LocalIndex>(global < held.begin ? -1 - k
                                               : global < held.end ? global - held.begin
                                                                   : -1 - (k - held_and_wanted));
      });
  return sources;
}

Buffer<std::int8_t> child_numbers(const CellSet& fine, const Merging& merging) {
  return tabulate<std::int8_t>(
      fine.context, "hexfree::transfer::child", fine.size, KOKKOS_LAMBDA(std::int64_t cell) {
        return static_cast<std::int8_t>(merging.is_merged(cell) ? merging.boxes[cell].child_number() : -1);
      });
}

/// Collective.
Merging merging_of(const CellSet& fine, const CellSet& coarse) {
  return {fine.boxes.data(), &coarse != &fine && coarse.mesh->finest_level < fine.mesh->finest_level
                                 ? merging_cells(fine).data()
                                 : nullptr};
}

CoarseCover cover_of_sources(const CellSet& fine, const Merging& merging, const DofMap& coarse,
                             const FetchedCells& fetched, const CoarseCells& cells) {
  const Context& context = fine.context;
  const LocalIndex* source = cells.sources.data();
  const Cell* boxes = coarse.cells->boxes.data();
  const Cell* fetched_boxes = fetched.boxes.data();
  const auto differs = KOKKOS_LAMBDA(std::int64_t cell) {
    const Cell& found = source[cell] >= 0 ? boxes[source[cell]] : fetched_boxes[-1 - source[cell]];
    return !(found == (merging.is_merged(cell) ? merging.boxes[cell].parent() : merging.boxes[cell]));
  };
  if (&fine != coarse.cells.get() && first_where(context, cover_label, fine.size, differs) < fine.size)
    throw Error(cover_function, mismatch);

  CoarseCover cover{fetched.partitioner};
  cover.child = cells.child;
  const HangingCode* codes = coarse.cells->hanging_codes.data();
  const HangingCode* fetched_codes = fetched.codes.data();
  if (codes != nullptr || fetched_codes != nullptr)
    cover.hanging_codes = tabulate<HangingCode>(
        context, cover_label, fine.size, KOKKOS_LAMBDA(std::int64_t cell) {
          return source[cell] >= 0 ? code_or_zero(codes, source[cell]) : fetched_codes[-1 - source[cell]];
        });
  const CellDofs dofs = coarse.of_cells;
  const int entries = dofs.entries();
  cover.dof_indices = {context, cover_label, std::size_t(fine.size) * entries};
  LocalIndex* indices = cover.dof_indices.data();
  const LocalIndex* fetched_dofs = fetched.dofs.data();
  for_each_entry(
      context, cover_label, fine.size, entries, KOKKOS_LAMBDA(LocalIndex cell, int e) {
        const std::int64_t from = source[cell];
        indices[std::int64_t{cell} * entries + e] =
            from >= 0 ? dofs(source[cell], e) : fetched_dofs[(-1 - from) * entries + e];
      });
  return cover;
}

}  // namespace

CoarseCells find_coarse_cells(const CellSet& fine, const CellSet& coarse) {
  const Communicator& comm = fine.context.communicator();
  const Merging merging = merging_of(fine, coarse);
  CoarseCells found;
  if (&fine == &coarse) {
    comm.fail_together(cover_function, [&] {
      found.sources = find_sources(fine, merging, {0, fine.size}, {0, fine.size});
      found.child = child_numbers(fine, merging);
    });
    return found;
  }
  GlobalIndex starts = 0;
  bool begins_within_parent = false;
  comm.fail_together(cover_function, [&] {
    starts = sum_of(fine.context, cover_label, fine.size, merging);
    begins_within_parent = fine.size > 0 && sum_of(fine.context, cover_label, 1, merging) == 0;
  });
  IndexRange wanted = consecutive_range(comm, starts);
  if (comm.max(wanted.end) != coarse.mesh->global_cells) throw Error(cover_function, mismatch);
  if (begins_within_parent) --wanted.begin;

  const IndexRange held = coarse.mesh->range();
  const std::vector<GlobalIndex> ends = comm.all_gather(held.end);
  comm.fail_together(cover_function, [&] {
    found.sources = find_sources(fine, merging, wanted, held);
    found.child = child_numbers(fine, merging);
    for (GlobalIndex cell = wanted.begin; cell < std::min(wanted.end, held.begin); ++cell) found.remote.push_back(cell);
    for (GlobalIndex cell = std::max(wanted.begin, held.end); cell < wanted.end; ++cell) found.remote.push_back(cell);
    for (const GlobalIndex cell : found.remote)
      found.holders.push_back(static_cast<int>(std::upper_bound(ends.begin(), ends.end(), cell) - ends.begin()));
  });
  return found;
}

CoarseCover coarse_cover(const DofMap& fine, const DofMap& coarse) {
  const Region region("hexfree::CoarseCover");
  if (fine.element.components != coarse.element.components)
    throw Error(cover_function, "fine has ", fine.element.components, " components, but coarse has ",
                coarse.element.components, ".");
  const CellSet& cells = *fine.cells;
  const CoarseCells found = find_coarse_cells(cells, *coarse.cells);
  const FetchedCells fetched = fetch_cells(coarse, found);
  const Merging merging = merging_of(cells, *coarse.cells);
  CoarseCover cover;
  cells.context.communicator().fail_together(cover_function,
                                             [&] { cover = cover_of_sources(cells, merging, coarse, fetched, found); });
  return cover;
}

}  // namespace hexfree::detail
