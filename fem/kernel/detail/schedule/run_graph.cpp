#include <hexfree/fem/kernel/detail/schedule/run_graph.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/core/detail/mix_bits.hpp>
#include <hexfree/core/detail/sparse_rows.hpp>

namespace hexfree::detail {
namespace {

using Pattern = SparseRows<float>;  // Without weights.

/// The contacts of the cells of each run.
struct RunCells {
  const CellRun* runs;
  const LocalIndex* cell_ids;
  const LocalIndex* contacts;
  int per_cell;
  LocalIndex count;
  int run_size;

  /// Calls use(contact) for cell k of a run, if it has so many.
  template <class Use>
  KOKKOS_FUNCTION void for_each_contact(LocalIndex run, int k, Use& use) const {
    if (k >= runs[run].size) return;
    const LocalIndex* own = contacts + std::int64_t{cell_ids[runs[run].first + k]} * per_cell;
    for (int c = 0; c < per_cell; ++c) use(own[c]);
  }
};

/// A row for each contact, with the runs that have it.
Pattern runs_at_contacts(const Context& context, const RunCells& cells, LocalIndex contacts) {
  constexpr const char* label = "hexfree::schedule::runs_at_contacts";
  const std::int64_t rows = std::int64_t{cells.count} * cells.run_size;
  Pattern by_cell = build_rows<float>(
      context, label, rows, false, KOKKOS_LAMBDA(LocalIndex row, RowWriter<float> & add) {
        cells.for_each_contact(row / cells.run_size, row % cells.run_size, add);
      });
  by_cell.targets = tabulate<LocalIndex>(
      context, label, rows, KOKKOS_LAMBDA(LocalIndex row) { return row / cells.run_size; });
  return transposed(context, by_cell, contacts, EmptyRows::keep);
}

/// A hash set of numbers for each run, in slots[starts[run]] to slots[starts[run + 1]]: a power of two.
struct RunSets {
  static constexpr LocalIndex vacant = -1;
  static constexpr unsigned most_probes = 32;

  const std::int64_t* starts;
  LocalIndex* slots;
  bool* overflows;

  KOKKOS_FUNCTION void insert(LocalIndex run, LocalIndex number) const {
    const auto mask = static_cast<unsigned>(starts[run + 1] - starts[run] - 1);
    const auto home = static_cast<unsigned>(static_cast<std::uint64_t>(number) * golden_ratio >> 32);
    for (unsigned probe = 0; probe < most_probes; ++probe) {
      LocalIndex* slot = slots + starts[run] + ((home + probe) & mask);
      // Most numbers are there already, and on a GPU a plain load finds that out far sooner than an atomic.
      if (!runs_on_host && *slot == number) return;
      const LocalIndex before = atomic_claim(slot, vacant, number);
      if (before == vacant || before == number) return;
    }
    overflows[run] = true;
  }
};

/// Hands a run's set the other runs at a contact.
struct AllNeighbours {
  RowPointers<float> runs_at;

  KOKKOS_FUNCTION void operator()(const RunSets& sets, LocalIndex run, LocalIndex contact) const {
    for (LocalIndex k = runs_at.starts[contact]; k < runs_at.starts[contact + 1]; ++k)
      if (runs_at.columns[k] != run) sets.insert(run, runs_at.columns[k]);
  }
};

/// Hands it the position of the last run before it at a contact. That is enough, since it has waited for the others.
struct LastWriter {
  RowPointers<float> runs_at;
  const LocalIndex* positions;

  KOKKOS_FUNCTION void operator()(const RunSets& sets, LocalIndex run, LocalIndex contact) const {
    LocalIndex last = -1;
    for (LocalIndex k = runs_at.starts[contact]; k < runs_at.starts[contact + 1]; ++k) {
      const LocalIndex position = positions[runs_at.columns[k]];
      if (position < positions[run] && position > last) last = position;
    }
    if (last >= 0) sets.insert(run, last);
  }
};

/// A row for each run, in any order, with the distinct numbers that `offer` gives at the contacts of its cells.
/// A set that overflows gets four times the room, and all are filled again.
template <class Offer>
Pattern collect_by_run(const Context& context, const RunCells& cells, const Offer& offer) {
  constexpr const char* label = "hexfree::schedule::run_sets";
  constexpr std::int64_t first_room = 128;  // A run on a grid has about 50 neighbours.
  const LocalIndex runs = cells.count;
  const Buffer<std::int64_t> rooms = filled<std::int64_t>(context, label, runs, first_room);
  const Buffer<bool> overflows = filled<bool>(context, label, runs, false);
  std::int64_t* room = rooms.data();
  for (;;) {
    const Buffer<std::int64_t> starts = tabulate<std::int64_t>(
        context, label, runs + 1, KOKKOS_LAMBDA(LocalIndex run) { return run < runs ? room[run] : 0; });
    const Buffer<LocalIndex> slots =
        filled<LocalIndex>(context, label, counts_to_starts(context, starts), RunSets::vacant);
    const RunSets sets{starts.data(), slots.data(), overflows.data()};
    for_each_entry(
        context, label, runs, cells.run_size, KOKKOS_LAMBDA(LocalIndex run, int k) {
          const auto use = [&](LocalIndex contact) { offer(sets, run, contact); };
          cells.for_each_contact(run, k, use);
        });
    const auto enlarge = KOKKOS_LAMBDA(std::int64_t run) {
      if (!sets.overflows[run]) return 0;
      sets.overflows[run] = false;
      room[run] *= 4;
      return 1;
    };
    if (sum_of(context, label, runs, enlarge) > 0) continue;
    return build_rows<float>(
        context, label, runs, false, KOKKOS_LAMBDA(LocalIndex run, RowWriter<float> & add) {
          for (std::int64_t k = sets.starts[run]; k < sets.starts[run + 1]; ++k)
            if (sets.slots[k] != RunSets::vacant) add(sets.slots[k]);
        });
  }
}

/// `order` has the run at each position.
void find_predecessors(const Context& context, const RunCells& cells, const Pattern& runs_at,
                       const Buffer<LocalIndex>& order, RunOrder& result) {
  constexpr const char* label = "hexfree::schedule::predecessors";
  const LocalIndex* run_at = order.data();
  const Buffer<LocalIndex> position_buffer(context, label, order.size());
  LocalIndex* positions = position_buffer.data();
  for_each_index(
      context, label, cells.count, KOKKOS_LAMBDA(LocalIndex position) { positions[run_at[position]] = position; });
  const Pattern by_run = collect_by_run(context, cells, LastWriter{runs_at.pointers(), positions});
  sort_rows(context, by_run);
  const RowPointers<float> rows = by_run.pointers();
  const int width = greatest<int>(
      context, label, cells.count, KOKKOS_LAMBDA(LocalIndex run) { return rows.length(run); });
  result.width = width;
  result.predecessors = {context, label, std::size_t(cells.count) * width};
  LocalIndex* predecessors = result.predecessors.data();
  for_each_entry(
      context, label, cells.count, width, KOKKOS_LAMBDA(LocalIndex position, int k) {
        const LocalIndex run = run_at[position];
        predecessors[std::int64_t{position} * width + k] =
            k < rows.length(run) ? rows.columns[rows.starts[run + 1] - 1 - k] : -1;
      });
}

}  // namespace

RunOrder plan_runs(const Context& context, const std::vector<CellRun>& runs, const LocalIndex* cell_ids,
                   const Contacts& contacts, const OrderTuning& tuning) {
  const Region region("hexfree::CellSchedule::runs");
  constexpr const char* label = "hexfree::schedule::runs";
  const Buffer<CellRun> given = readable_on_device(context, label, runs);
  const RunCells cells{
      given.data(),   cell_ids, contacts.numbers.data(), contacts.per_cell(), static_cast<LocalIndex>(runs.size()),
      tuning.run_size};
  std::optional<Pattern> known;
  const auto runs_at = [&]() -> const Pattern& {
    return known ? *known : known.emplace(runs_at_contacts(context, cells, contacts.count));
  };

  std::vector<LocalIndex> middles;
  middles.reserve(runs.size());
  for (const CellRun& run : runs) middles.push_back(run.first + run.size / 2);
  const std::vector<LocalIndex> order = order_runs(runs, entries_at(context, cell_ids, middles), tuning.spacing, [&] {
    const Pattern neighbours = collect_by_run(context, cells, AllNeighbours{runs_at().pointers()});
    return RunNeighbours{to_host(context, neighbours.starts), to_host(context, neighbours.columns)};
  });

  std::vector<CellRun> ordered;
  ordered.reserve(runs.size());
  for (const LocalIndex run : order) ordered.push_back(runs[run]);
  RunOrder result{to_device(context, label, ordered)};
  // One thread keeps the order by itself.
  if (tuning.concurrent)
    find_predecessors(context, cells, runs_at(), readable_on_device(context, label, order), result);
  return result;
}

}  // namespace hexfree::detail
