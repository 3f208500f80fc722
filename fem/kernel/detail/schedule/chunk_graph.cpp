#include <hexfree/fem/kernel/detail/schedule/chunk_graph.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/core/detail/mix_bits.hpp>
#include <hexfree/core/detail/sparse_rows.hpp>

namespace hexfree::detail {
namespace {

using Pattern = SparseRows<float>;  // Without weights.

/// The contacts of the cells of each chunk.
struct ChunkCells {
  const CellChunk* chunks;
  const LocalIndex* cell_ids;
  const LocalIndex* contacts;
  int per_cell;
  LocalIndex count;
  int chunk_size;

  /// Calls use(contact) for cell k of a chunk, if it has so many.
  template <class Use>
  KOKKOS_FUNCTION void for_each_contact(LocalIndex chunk, int k, Use& use) const {
    if (k >= chunks[chunk].size) return;
    const LocalIndex* own = contacts + std::int64_t{cell_ids[chunks[chunk].first + k]} * per_cell;
    for (int c = 0; c < per_cell; ++c) use(own[c]);
  }
};

/// A row for each contact, with the chunks that have it.
Pattern chunks_at_contacts(const Context& context, const ChunkCells& cells, LocalIndex contacts) {
  constexpr const char* label = "hexfree::schedule::chunks_at_contacts";
  const std::int64_t rows = std::int64_t{cells.count} * cells.chunk_size;
  Pattern by_cell = build_rows<float>(
      context, label, rows, false, KOKKOS_LAMBDA(LocalIndex row, RowWriter<float> & add) {
        cells.for_each_contact(row / cells.chunk_size, row % cells.chunk_size, add);
      });
  by_cell.targets = tabulate<LocalIndex>(
      context, label, rows, KOKKOS_LAMBDA(LocalIndex row) { return row / cells.chunk_size; });
  return transposed(context, by_cell, contacts, EmptyRows::keep);
}

/// A hash set of numbers for each chunk, in slots[starts[chunk]] to slots[starts[chunk + 1]]: a power of two.
struct ChunkSets {
  static constexpr LocalIndex vacant = -1;
  static constexpr unsigned most_probes = 32;

  const std::int64_t* starts;
  LocalIndex* slots;
  bool* overflows;

  KOKKOS_FUNCTION void insert(LocalIndex chunk, LocalIndex number) const {
    const auto mask = static_cast<unsigned>(starts[chunk + 1] - starts[chunk] - 1);
    const auto home = static_cast<unsigned>(static_cast<std::uint64_t>(number) * golden_ratio >> 32);
    for (unsigned probe = 0; probe < most_probes; ++probe) {
      LocalIndex* slot = slots + starts[chunk] + ((home + probe) & mask);
      // Most numbers are there already, and on a GPU a plain load finds that out far sooner than an atomic.
      if (!runs_on_host && *slot == number) return;
      const LocalIndex before = atomic_claim(slot, vacant, number);
      if (before == vacant || before == number) return;
    }
    overflows[chunk] = true;
  }
};

/// Hands a chunk's set the other chunks at a contact.
struct AllNeighbours {
  RowPointers<float> chunks_at;

  KOKKOS_FUNCTION void operator()(const ChunkSets& sets, LocalIndex chunk, LocalIndex contact) const {
    for (LocalIndex k = chunks_at.starts[contact]; k < chunks_at.starts[contact + 1]; ++k)
      if (chunks_at.columns[k] != chunk) sets.insert(chunk, chunks_at.columns[k]);
  }
};

/// Hands it the position of the last chunk before it at a contact. That is enough, since it has waited for the others.
struct LastWriter {
  RowPointers<float> chunks_at;
  const LocalIndex* positions;

  KOKKOS_FUNCTION void operator()(const ChunkSets& sets, LocalIndex chunk, LocalIndex contact) const {
    LocalIndex last = -1;
    for (LocalIndex k = chunks_at.starts[contact]; k < chunks_at.starts[contact + 1]; ++k) {
      const LocalIndex position = positions[chunks_at.columns[k]];
      if (position < positions[chunk] && position > last) last = position;
    }
    if (last >= 0) sets.insert(chunk, last);
  }
};

/// A row for each chunk, in any order, with the distinct numbers that `offer` gives at the contacts of its cells.
/// A set that overflows gets four times the room, and all are filled again.
template <class Offer>
Pattern collect_by_chunk(const Context& context, const ChunkCells& cells, const Offer& offer) {
  constexpr const char* label = "hexfree::schedule::chunk_sets";
  constexpr std::int64_t first_room = 128;  // A chunk on a grid has about 50 neighbours.
  const LocalIndex chunks = cells.count;
  const Buffer<std::int64_t> rooms = filled<std::int64_t>(context, label, chunks, first_room);
  const Buffer<bool> overflows = filled<bool>(context, label, chunks, false);
  std::int64_t* room = rooms.data();
  for (;;) {
    const Buffer<std::int64_t> starts = tabulate<std::int64_t>(
        context, label, chunks + 1, KOKKOS_LAMBDA(LocalIndex chunk) { return chunk < chunks ? room[chunk] : 0; });
    const Buffer<LocalIndex> slots =
        filled<LocalIndex>(context, label, counts_to_starts(context, starts), ChunkSets::vacant);
    const ChunkSets sets{starts.data(), slots.data(), overflows.data()};
    for_each_entry(
        context, label, chunks, cells.chunk_size, KOKKOS_LAMBDA(LocalIndex chunk, int k) {
          const auto use = [&](LocalIndex contact) { offer(sets, chunk, contact); };
          cells.for_each_contact(chunk, k, use);
        });
    const auto enlarge = KOKKOS_LAMBDA(std::int64_t chunk) {
      if (!sets.overflows[chunk]) return 0;
      sets.overflows[chunk] = false;
      room[chunk] *= 4;
      return 1;
    };
    if (sum_of(context, label, chunks, enlarge) > 0) continue;
    return build_rows<float>(
        context, label, chunks, false, KOKKOS_LAMBDA(LocalIndex chunk, RowWriter<float> & add) {
          for (std::int64_t k = sets.starts[chunk]; k < sets.starts[chunk + 1]; ++k)
            if (sets.slots[k] != ChunkSets::vacant) add(sets.slots[k]);
        });
  }
}

/// `order` has the chunk at each position.
void find_predecessors(const Context& context, const ChunkCells& cells, const Pattern& chunks_at,
                       const Buffer<LocalIndex>& order, ChunkOrder& result) {
  constexpr const char* label = "hexfree::schedule::predecessors";
  const LocalIndex* chunk_at = order.data();
  const Buffer<LocalIndex> position_buffer(context, label, order.size());
  LocalIndex* positions = position_buffer.data();
  for_each_index(
      context, label, cells.count, KOKKOS_LAMBDA(LocalIndex position) { positions[chunk_at[position]] = position; });
  const Pattern by_chunk = collect_by_chunk(context, cells, LastWriter{chunks_at.pointers(), positions});
  sort_rows(context, by_chunk);
  const RowPointers<float> rows = by_chunk.pointers();
  const int width = greatest<int>(
      context, label, cells.count, KOKKOS_LAMBDA(LocalIndex chunk) { return rows.length(chunk); });
  result.width = width;
  result.predecessors = {context, label, std::size_t(cells.count) * width};
  LocalIndex* predecessors = result.predecessors.data();
  for_each_entry(
      context, label, cells.count, width, KOKKOS_LAMBDA(LocalIndex position, int k) {
        const LocalIndex chunk = chunk_at[position];
        predecessors[std::int64_t{position} * width + k] =
            k < rows.length(chunk) ? rows.columns[rows.starts[chunk + 1] - 1 - k] : -1;
      });
}

}  // namespace

ChunkOrder plan_chunks(const Context& context, const std::vector<CellChunk>& chunks, const LocalIndex* cell_ids,
                       const Contacts& contacts, const OrderTuning& tuning) {
  const Region region("hexfree::CellSchedule::chunks");
  constexpr const char* label = "hexfree::schedule::chunks";
  const Buffer<CellChunk> given = readable_on_device(context, label, chunks);
  const ChunkCells cells{
      given.data(),     cell_ids, contacts.numbers.data(), contacts.per_cell(), static_cast<LocalIndex>(chunks.size()),
      tuning.chunk_size};
  std::optional<Pattern> known;
  const auto chunks_at = [&]() -> const Pattern& {
    return known ? *known : known.emplace(chunks_at_contacts(context, cells, contacts.count));
  };

  std::vector<LocalIndex> middles;
  middles.reserve(chunks.size());
  for (const CellChunk& chunk : chunks) middles.push_back(chunk.first + chunk.size / 2);
  const std::vector<LocalIndex> order =
      order_chunks(chunks, entries_at(context, cell_ids, middles), tuning.spacing, [&] {
        const Pattern neighbours = collect_by_chunk(context, cells, AllNeighbours{chunks_at().pointers()});
        return ChunkNeighbours{to_host(context, neighbours.starts), to_host(context, neighbours.columns)};
      });

  std::vector<CellChunk> ordered;
  ordered.reserve(chunks.size());
  for (const LocalIndex chunk : order) ordered.push_back(chunks[chunk]);
  ChunkOrder result{to_device(context, label, ordered)};
  // One thread keeps the order by itself.
  if (tuning.concurrent)
    find_predecessors(context, cells, chunks_at(), readable_on_device(context, label, order), result);
  return result;
}

}  // namespace hexfree::detail
