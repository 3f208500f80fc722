#include <hexfree/fem/kernel/detail/schedule/cell_schedule.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/kernel/detail/cell/tuning.hpp>
#include <hexfree/fem/space/detail/warp_order.hpp>

namespace hexfree::detail {
namespace {

/// The order of the cells within a group.
enum CellPart { independent_cells, dependent_cells, hanging_cells, repeating_cells, parts_of_group };

constexpr int phase_count = 3;

/// The cells that touch no ghost are split between the first and the last phase.
Buffer<Phase> phases_of_cells(const CellSet& cells, const CellNeeds& needs) {
  constexpr const char* label = "hexfree::schedule::phases";
  if (!needs.exchanges_ghosts) return {};
  const bool* touches_ghost = needs.touches_ghost.data();
  const auto is_interior = KOKKOS_LAMBDA(std::int64_t cell) {
    return touches_ghost == nullptr || !touches_ghost[cell];
  };
  const std::int64_t interior = sum_of(cells.context, label, cells.size, is_interior);
  Buffer<Phase> phases(cells.context, label, cells.size);
  Phase* phase = phases.data();
  scan(
      cells.context, label, cells.size, is_interior,
      KOKKOS_LAMBDA(std::int64_t cell, std::int64_t before, std::int64_t own) {
        phase[cell] = own == 0 ? Phase::with_ghosts : 2 * before < interior ? Phase::during_update : Phase::during_add;
      });
  return phases;
}

/// The kind that each kind of cell runs as, in two bits each.
unsigned launch_kinds(const CellSchedule& schedule) {
  const auto& counts = schedule.cells->maps().cells_of_kind;
  const bool all_stored = schedule.geometry == Geometry::stored;
  unsigned result = 0;
  int target = all_stored ? geometry_kinds - 1 : -1;
  for (int kind = geometry_kinds - 1; kind >= 0; --kind) {
    const bool worth_a_launch =
        counts[kind] >= tuning::least_cells_per_launch(static_cast<GeometryKind>(kind), schedule.cells->size);
    if (counts[kind] > 0 && (target < 0 || (worth_a_launch && !all_stored))) target = kind;
    result |= std::max(target, kind) << 2 * kind;
  }
  return result;
}

/// [cell]: its phase, kind, color and part as the digits of one number.
Buffer<int> sort_keys(const CellSchedule& schedule, const CellNeeds& needs) {
  const CellSet& cells = *schedule.cells;
  const Buffer<Phase> phase_buffer = phases_of_cells(cells, needs);
  const Phase* phases = phase_buffer.data();
  const GeometryKind* kinds = cells.maps().kinds.data();
  const unsigned runs_as = launch_kinds(schedule);
  const int* colors = schedule.colored ? cells.coloring().colors.data() : nullptr;
  const int color_count = schedule.colors;
  const bool* has_dependent = needs.has_dependent.data();
  const HangingCode* codes = cells.hanging_codes.data();
  const bool* repeats = cells.repeats_contacts.data();
  return tabulate<int>(
      cells.context, "hexfree::schedule::keys", cells.size, KOKKOS_LAMBDA(LocalIndex cell) {
        const auto phase = static_cast<int>(phases != nullptr ? phases[cell] : Phase::with_ghosts);
        const auto kind = static_cast<int>(runs_as >> 2 * static_cast<int>(kinds[cell]) & 3);
        const int part = repeats[cell]                                     ? repeating_cells
                         : code_or_zero(codes, cell) != 0                  ? hanging_cells
                         : has_dependent != nullptr && has_dependent[cell] ? dependent_cells
                                                                           : independent_cells;
        return ((phase * geometry_kinds + kind) * color_count + (colors != nullptr ? colors[cell] : 0)) *
                   parts_of_group +
               part;
      });
}

/// Fills in the groups from each key's first position among the sorted cells. Returns how far padding shifts each key.
std::vector<LocalIndex> form_groups(CellSchedule& schedule, const std::vector<LocalIndex>& starts) {
  std::vector<LocalIndex> shifts;
  LocalIndex places = 0;
  for (int g = 0; g < phase_count * geometry_kinds * schedule.colors; ++g) {
    const LocalIndex* start = &starts[g * parts_of_group];
    const CellGroup group{.phase = static_cast<Phase>(g / geometry_kinds / schedule.colors),
                          .color = g % schedule.colors,
                          .kind = static_cast<GeometryKind>(g / schedule.colors % geometry_kinds),
                          .first = places,
                          .size = start[parts_of_group] - start[0],
                          .independent = start[dependent_cells] - start[0],
                          .regular = start[hanging_cells] - start[0],
                          .repeats_dofs = start[parts_of_group] > start[repeating_cells]};
    shifts.push_back(places - start[0]);
    places += schedule.padded(group.size);
    if (group.size > 0) schedule.groups.push_back(group);
  }
  return shifts;
}

Buffer<LocalIndex> cells_in_warp_order(const Context& context, LocalIndex cells) {
  Buffer<LocalIndex> order(context, "hexfree::schedule::warp_order", cells);
  LocalIndex* cell_at = order.data();
  for_each_index(
      context, "hexfree::schedule::warp_order", cells, KOKKOS_LAMBDA(LocalIndex cell) {
        const WarpBlock block(cell, cells);
        cell_at[block.begin + block.position_of(cell)] = cell;
      });
  return order;
}

/// Fills in the groups and cell_ids, by a counting sort that keeps the cells' order. A thread takes a chunk of cells,
/// and has a counter of its own for each key.
void sort_cells(CellSchedule& schedule, const CellNeeds& needs) {
  constexpr const char* label = "hexfree::schedule::sort";
  const Context& context = schedule.context();
  const LocalIndex cells = schedule.cells->size;
  const Buffer<int> key_buffer = sort_keys(schedule, needs);
  const Buffer<LocalIndex> order = needs.warp_order ? cells_in_warp_order(context, cells) : Buffer<LocalIndex>();
  const int* keys = key_buffer.data();
  const LocalIndex* cell_at = order.data();
  const int key_count = phase_count * geometry_kinds * schedule.colors * parts_of_group;
  const LocalIndex chunk_size = std::max(128, runs_on_host ? 4 * key_count : key_count);
  const LocalIndex chunks = (cells + chunk_size - 1) / chunk_size;

  const Buffer<LocalIndex> counter_buffer = filled<LocalIndex>(context, label, std::int64_t{key_count} * chunks + 1, 0);
  LocalIndex* counters = counter_buffer.data();  // [key][chunk]
  for_each_index(
      context, label, chunks, KOKKOS_LAMBDA(LocalIndex chunk) {
        for (LocalIndex k = chunk * chunk_size; k < (chunk + 1) * chunk_size && k < cells; ++k)
          ++counters[keys[cell_at != nullptr ? cell_at[k] : k] * chunks + chunk];
      });
  counts_to_starts(context, counter_buffer);
  const auto start_of_key = KOKKOS_LAMBDA(int key) { return counters[key * chunks]; };
  const Buffer<LocalIndex> shift_buffer = to_device(
      context, label,
      form_groups(schedule, to_host(context, tabulate<LocalIndex>(context, label, key_count + 1, start_of_key))));

  const CellGroup& last = schedule.groups.back();
  schedule.cell_ids = {context, "hexfree::schedule::cell_ids", std::size_t(last.first) + schedule.padded(last.size)};
  LocalIndex* cell_ids = schedule.cell_ids.data();
  const LocalIndex* shifts = shift_buffer.data();
  for_each_index(
      context, label, chunks, KOKKOS_LAMBDA(LocalIndex chunk) {
        for (LocalIndex k = chunk * chunk_size; k < (chunk + 1) * chunk_size && k < cells; ++k) {
          const LocalIndex cell = cell_at != nullptr ? cell_at[k] : k;
          cell_ids[shifts[keys[cell] / parts_of_group] + counters[keys[cell] * chunks + chunk]++] = cell;
        }
      });
}

/// Also sets write_order as it is without chunks, where the groups write one after another.
void pad_groups(CellSchedule& schedule) {
  constexpr const char* label = "hexfree::schedule::write_order";
  std::vector<LocalIndex> ends;
  ends.reserve(schedule.groups.size());
  for (const CellGroup& group : schedule.groups) ends.push_back(group.first + group.size);
  const Buffer<LocalIndex> end_buffer = readable_on_device(schedule.context(), label, ends);
  const LocalIndex* end = end_buffer.data();
  const auto groups = static_cast<int>(ends.size());
  const int block = schedule.block;
  LocalIndex* cell_ids = schedule.cell_ids.data();
  const bool* repeats = schedule.cells->repeats_contacts.data();
  schedule.write_order = tabulate<std::uint32_t>(
      schedule.context(), label, schedule.places(), KOKKOS_LAMBDA(LocalIndex place) {
        // A block belongs to one group, and starts with a cell.
        const int group = first_not_below(end, groups, place - place % block + 1);
        if (place < end[group]) return 2U * group + (repeats[cell_ids[place]] ? 1 : 0);
        cell_ids[place] = cell_ids[end[group] - 1];
        return std::uint32_t{CellSchedule::padding};
      });
}

void follow_chunks(const CellSchedule& schedule, const ChunkOrder& order, LocalIndex first_place,
                   std::uint32_t first_position) {
  const CellChunk* chunks = order.chunks.data();
  std::uint32_t* write_order = schedule.write_order.data() + first_place;
  for_each_entry(
      schedule.context(), "hexfree::schedule::write_order", static_cast<LocalIndex>(order.chunks.size()),
      schedule.chunk_size, KOKKOS_LAMBDA(LocalIndex position, int k) {
        if (k >= chunks[position].size) return;
        std::uint32_t& entry = write_order[chunks[position].first + k];
        entry = 2 * (first_position + position) + entry % 2;
      });
}

void plan_launches(CellSchedule& schedule, const OrderTuning& tuning) {
  const std::vector<CellGroup>& groups = schedule.groups;
  std::uint32_t chunks_before = 0;
  for (int begin = 0, end = 0; begin < std::ssize(groups); begin = end) {
    while (end < std::ssize(groups) && groups[end].phase == groups[begin].phase &&
           groups[end].kind == groups[begin].kind)
      ++end;
    GroupRange& launch = schedule.launches.emplace_back(GroupRange{begin, end});
    if (!schedule.ordered) continue;
    const LocalIndex start = groups[begin].first;
    std::vector<CellChunk> chunks;
    for (const CellGroup& group : std::span(groups).subspan(begin, end - begin))
      for (LocalIndex k = 0; k < group.size; k += schedule.chunk_size)
        chunks.push_back(
            {group.first - start + k, std::min(schedule.chunk_size, group.size - k), group.regular - k, group.color});
    launch.order =
        plan_chunks(schedule.context(), chunks, schedule.cell_ids.data() + start, schedule.cells->contacts, tuning);
    follow_chunks(schedule, launch.order, start, chunks_before);
    chunks_before += chunks.size();
  }
}

/// Zeros if `by_cell` is empty.
template <class T>
Buffer<T> by_place(const CellSchedule& schedule, const char* label, const Buffer<T>& by_cell) {
  const T* values = by_cell.data();
  const LocalIndex* cell_ids = schedule.cell_ids.data();
  return tabulate<T>(
      schedule.context(), label, schedule.places(),
      KOKKOS_LAMBDA(LocalIndex place) { return values != nullptr ? values[cell_ids[place]] : T{0}; });
}

}  // namespace

CellSchedule::CellSchedule(std::shared_ptr<const CellSet> cell_set, const CellNeeds& needs,
                           const MatrixFreeOptions& options, const OrderTuning& tuning)
    : cells(std::move(cell_set)),
      follows_needs(needs.any()),
      colored(options.scatter != Scatter::atomic),
      ordered(options.scatter == Scatter::colored),
      geometry(options.geometry),
      overlap(options.overlap),
      block(tuning.block),
      chunk_size(tuning.chunk_size),
      shared_dofs(!colored && tuning.concurrent) {
  if (cells->size == 0) return;
  colors = colored ? cells->coloring().count : 1;
  cells->maps();

  const Region region("hexfree::CellSchedule");
  sort_cells(*this, needs);
  pad_groups(*this);
  plan_launches(*this, tuning);
  material_ids = by_place(*this, "hexfree::schedule::material_ids", cells->material_ids);
  if (std::any_of(groups.begin(), groups.end(), [](const CellGroup& group) { return group.regular < group.size; }))
    hanging_codes = by_place(*this, "hexfree::schedule::hanging_codes", cells->hanging_codes);
}

bool CellSchedule::suits(const MatrixFreeOptions& options, const OrderTuning& tuning) const {
  const bool scatters_so = options.scatter == Scatter::colored ? ordered && chunk_size == tuning.chunk_size
                                                               : colored == (options.scatter == Scatter::two_pass);
  return scatters_so && geometry == options.geometry && overlap == options.overlap && block == tuning.block;
}

std::size_t CellSchedule::launch_bytes() const {
  std::size_t bytes = cell_ids.bytes() + material_ids.bytes() + hanging_codes.bytes();
  for (const GroupRange& launch : launches) bytes += launch.order.chunks.bytes() + launch.order.predecessors.bytes();
  return bytes;
}

std::vector<CellBatch> CellSchedule::batches(LocalIndex most) const {
  std::vector<CellBatch> result;
  for (int g = 0; g < static_cast<int>(groups.size()); ++g) split(g, 0, groups[g].size, most, result);
  return result;
}

void CellSchedule::split(int group, LocalIndex begin, LocalIndex end, LocalIndex most,
                         std::vector<CellBatch>& batches) const {
  for (LocalIndex first = begin; first < end; first += most)
    batches.push_back({group, groups[group].first + first, std::min(most, end - first)});
}

}  // namespace hexfree::detail
