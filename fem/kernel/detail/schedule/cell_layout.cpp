#include <hexfree/fem/kernel/detail/schedule/cell_layout.hpp>

#include <algorithm>
#include <array>

#include <hexfree/fem/kernel/detail/cell/tuning.hpp>
#include <hexfree/fem/mesh/detail/cells/coloring.hpp>
#include <hexfree/fem/space/detail/cell_nodes.hpp>
#include <hexfree/fem/space/detail/warp_order.hpp>

namespace hexfree::detail {
namespace {

constexpr int geometry_kinds = 4;

/// Rising values need more care, and come later in a group.
enum class CellCare : std::uint8_t { plain, dependent, hanging, repeating };

/// [cell][corner], of the first component.
std::vector<LocalIndex> corner_dofs(const CellLayout& layout) {
  const LocalCells& cells = *layout.cells;
  std::vector<int> corners{0};
  for (int d = 0; d < cells.dim; ++d)
    for (int k = 0; k < 1 << d; ++k) corners.push_back(corners[k] + cells.degree * power(cells.degree + 1, d));
  std::vector<LocalIndex> dofs(std::size_t(cells.size) * corners.size());
  auto next = dofs.begin();
  for (LocalIndex cell = 0; cell < cells.size; ++cell) {
    const LocalIndex* own = layout.dofs_of(cell);
    for (const int corner : corners) *next++ = own[corner];
  }
  return dofs;
}

std::vector<CellCare> care_of_cells(const CellLayout& layout, const CellDofs& shared) {
  const LocalCells& cells = *layout.cells;
  const std::vector<DofRole>& roles = layout.constraints->roles;
  const auto is_dependent = [&](LocalIndex dof) { return roles[dof] == DofRole::dependent; };
  std::vector<CellCare> care(cells.size, CellCare::plain);
  std::vector<LocalIndex> last_cell(roles.size(), -1);
  for (LocalIndex cell = 0; cell < cells.size; ++cell) {
    if (layout.constraints->has_dependents &&
        std::any_of(layout.dofs_of(cell), layout.dofs_of(cell) + layout.entries_per_cell(), is_dependent))
      care[cell] = CellCare::dependent;
    if (hanging_code_of(cells, cell) != 0) care[cell] = CellCare::hanging;
    for (int k = 0; k < shared.per_cell; ++k)
      if (std::exchange(last_cell[shared.dofs[std::size_t(cell) * shared.per_cell + k]], cell) == cell)
        care[cell] = CellCare::repeating;
  }
  return care;
}

std::vector<Phase> phases_of_cells(const CellLayout& layout) {
  const Partitioner& partitioner = *layout.constraints->partitioner;
  std::vector<Phase> phases(layout.cells->size, Phase::with_ghosts);
  if (!layout.overlap || (partitioner.ghost_size() == 0 && partitioner.shared_entries().empty())) return phases;
  std::vector<LocalIndex> interior;
  for (LocalIndex cell = 0; cell < layout.cells->size; ++cell)
    if (*std::max_element(layout.dofs_of(cell), layout.dofs_of(cell) + layout.entries_per_cell()) <
        partitioner.owned_size())
      interior.push_back(cell);
  for (std::size_t k = 0; k < interior.size(); ++k)
    phases[interior[k]] = 2 * k < interior.size() ? Phase::during_update : Phase::during_add;
  return phases;
}

/// The kind that each kind of cell runs as.
std::array<GeometryKind, geometry_kinds> launch_kinds(const CellLayout& layout) {
  std::array<GlobalIndex, geometry_kinds> counts{};
  for (const GeometryKind kind : layout.maps->kinds) ++counts[static_cast<int>(kind)];
  std::array<GeometryKind, geometry_kinds> result{};
  int target = layout.geometry == Geometry::stored ? geometry_kinds - 1 : -1;
  for (int kind = geometry_kinds - 1; kind >= 0; --kind) {
    const bool worth_a_launch = counts[kind] >= tuning::least_cells_per_launch;
    if (counts[kind] > 0 && (target < 0 || (worth_a_launch && layout.geometry != Geometry::stored))) target = kind;
    result[kind] = static_cast<GeometryKind>(std::max(target, kind));
  }
  return result;
}

/// Fills in the groups and cell_at, by a counting sort that keeps the cells' order.
void arrange_cells(CellLayout& layout, const std::vector<int>& colors, const std::vector<CellCare>& care) {
  constexpr int cares = 4;
  const std::vector<Phase> phases = phases_of_cells(layout);
  const auto kinds = launch_kinds(layout);
  const auto key = [&](LocalIndex cell) {
    const int kind = static_cast<int>(kinds[static_cast<int>(layout.maps->kinds[cell])]);
    return ((static_cast<int>(phases[cell]) * geometry_kinds + kind) * layout.colors + colors[cell]) * cares +
           static_cast<int>(care[cell]);
  };
  std::vector<LocalIndex> next(3 * layout.colors * geometry_kinds * cares);
  for (LocalIndex cell = 0; cell < layout.cells->size; ++cell) ++next[key(cell)];

  LocalIndex places = 0;
  for (int g = 0; g < 3 * layout.colors * geometry_kinds; ++g) {
    LocalIndex* count = &next[g * cares];
    const CellGroup group{.phase = static_cast<Phase>(g / geometry_kinds / layout.colors),
                          .color = g % layout.colors,
                          .kind = static_cast<GeometryKind>(g / layout.colors % geometry_kinds),
                          .first = places,
                          .size = count[0] + count[1] + count[2] + count[3],
                          .plain = count[0],
                          .regular = count[0] + count[1],
                          .repeats_dofs = count[3] > 0};
    for (int c = 0; c < cares; ++c) places += std::exchange(count[c], places);
    places = layout.padded(places);
    if (group.size > 0) layout.groups.push_back(group);
  }
  layout.cell_at.resize(places);
  const auto place = [&](LocalIndex cell) { layout.cell_at[next[key(cell)]++] = cell; };
  // In 3D a color has that order by itself.
  if (!runs_on_host && !layout.colored && layout.corners_decide && numbered_for_threads(layout.cells->degree))
    for (LocalIndex begin = 0; begin < layout.cells->size; begin += cells_per_warp_block)
      in_warp_order(begin, layout.cells->size, place);
  else
    for (LocalIndex cell = 0; cell < layout.cells->size; ++cell) place(cell);
  for (const CellGroup& group : layout.groups) {
    LocalIndex* end = layout.cell_at.data() + group.first + group.size;
    std::fill_n(end, layout.padded(group.size) - group.size, end[-1]);
  }
}

/// Fills in the launches, and returns the runs of all in the order in which they add to the result.
std::vector<CellRun> plan_launches(CellLayout& layout, const CellDofs& shared, const OrderTuning& tuned) {
  const std::vector<CellGroup>& groups = layout.groups;
  std::vector<CellRun> all;
  for (int begin = 0, end = 0; begin < static_cast<int>(groups.size()); begin = end) {
    const LocalIndex start = groups[begin].first;
    std::vector<CellRun> runs;
    for (; end < static_cast<int>(groups.size()) && groups[end].phase == groups[begin].phase &&
           groups[end].kind == groups[begin].kind;
         ++end)
      for (LocalIndex k = 0; k < groups[end].size; k += layout.run_size)
        runs.push_back({groups[end].first - start + k, std::min(layout.run_size, groups[end].size - k),
                        groups[end].regular - k, groups[end].color});
    GroupRange& launch = layout.launches.emplace_back(GroupRange{begin, end});
    if (layout.colored) {
      const RunOrder order = order_runs(runs, std::span(layout.cell_at).subspan(start), shared,
                                        static_cast<LocalIndex>(layout.constraints->roles.size()), tuned.spacing);
      launch.runs = to_device(layout.context, "hexfree::cells::runs", order.runs);
      if (tuned.concurrent)  // One thread keeps the order by itself.
        launch.predecessors = to_device(layout.context, "hexfree::cells::predecessors", order.predecessors);
      runs = order.runs;
    }
    for (CellRun run : runs) {
      run.first += start;
      all.push_back(run);
    }
  }
  return all;
}

constexpr LocalIndex no_cell_writes = -1;
constexpr LocalIndex all_cells_add = -2;
constexpr LocalIndex never_written = -3;

/// [DoF]: the place of the cell that may store and need not add, or one of the values above. With colors that is the
/// first to write. With atomics it is one that has the DoF to itself.
std::vector<LocalIndex> storing_places(const CellLayout& layout, const std::vector<CellRun>& runs,
                                       const std::vector<CellCare>& care) {
  const std::vector<DofRole>& roles = layout.constraints->roles;
  std::vector<LocalIndex> places(roles.size());
  std::transform(roles.begin(), roles.end(), places.begin(),
                 [](DofRole role) { return role == DofRole::dirichlet ? never_written : no_cell_writes; });
  const int entries = layout.entries_per_cell();
  for (const CellRun& run : runs)
    for (LocalIndex place = run.first; place < run.first + run.size; ++place) {
      const LocalIndex cell = layout.cell_at[place];
      // The order of the writes within a cell is not fixed.
      const LocalIndex if_first = care[cell] == CellCare::repeating ? all_cells_add : place;
      for (const LocalIndex dof : std::span(layout.dofs_of(cell), entries))
        if (places[dof] == no_cell_writes)
          places[dof] = if_first;
        else if (!layout.colored && places[dof] >= 0)
          places[dof] = all_cells_add;
    }
  return places;
}

/// Fills in dof_indices, and the entries that are left unmarked.
void mark_indices(CellLayout& layout, const std::vector<LocalIndex>& stores) {
  const int entries = layout.entries_per_cell();
  layout.dof_indices = {layout.context, "hexfree::cells::dof_indices", layout.cell_at.size() * entries};
  std::vector<MarkedIndex> marked;
  for (const CellBatch& batch : layout.batches(layout.padded((1 << 20) / entries + 1))) {
    marked.resize(std::size_t(layout.padded(batch.size)) * entries);
    for (LocalIndex k = 0; k < layout.padded(batch.size); ++k) {
      const LocalIndex place = batch.first + k;
      const LocalIndex* dofs = layout.dofs_of(layout.cell_at[place]);
      MarkedIndex* out = &marked[interleaved_start(k, entries, layout.block)];
      const MarkedIndex otherwise = k < batch.size ? 0 : read_only_marks;
      for (int e = 0; e < entries; ++e, out += layout.block) {
        const LocalIndex store = stores[dofs[e]];
        *out = dofs[e] | (store == never_written ? dirichlet_mark : store == place ? first_write_mark : otherwise);
      }
    }
    copy_to_device<MarkedIndex>(layout.context, marked, layout.dof_indices.data() + std::size_t(batch.first) * entries);
  }

  const auto is_unmarked = [&](LocalIndex dof) { return stores[dof] < 0; };
  if (!layout.colored) {
    layout.unmarked_end = layout.constraints->partitioner->owned_size();
    while (layout.unmarked_end > 0 && !is_unmarked(layout.unmarked_end - 1)) --layout.unmarked_end;
  }
  std::vector<LocalIndex> unmarked;
  for (LocalIndex dof = layout.unmarked_end; dof < static_cast<LocalIndex>(stores.size()); ++dof)
    if (is_unmarked(dof)) unmarked.push_back(dof);
  layout.unmarked = to_device(layout.context, "hexfree::cells::unmarked", unmarked);
}

void list_constrained(CellLayout& layout) {
  const std::vector<DofRole>& roles = layout.constraints->roles;
  std::vector<LocalIndex> list;
  std::vector<std::uint32_t> bits(roles.size() / 32 + 1);
  const LocalIndex owned = layout.constraints->partitioner->owned_size();
  for (LocalIndex dof = 0; dof < owned; ++dof) {
    if (roles[dof] == DofRole::free) continue;
    list.push_back(dof);
    bits[dof / 32] |= 1U << dof % 32;
  }
  layout.constrained = to_device(layout.context, "hexfree::cells::constrained", list);
  layout.constrained_bits = to_device(layout.context, "hexfree::cells::constrained_bits", bits);
}

template <class T>
Buffer<T> by_place(const CellLayout& layout, const char* label, const std::vector<T>& by_cell) {
  std::vector<T> values(layout.cell_at.size());
  for (std::size_t place = 0; place < values.size() && !by_cell.empty(); ++place)
    values[place] = by_cell[layout.cell_at[place]];
  return to_device(layout.context, label, values);
}

}  // namespace

CellLayout::CellLayout(const CellSource& source, const MatrixFreeOptions& options, const OrderTuning& order)
    : CellSource(source),
      colored(options.scatter != Scatter::atomic),
      geometry(options.geometry),
      overlap(options.overlap),
      block(order.block),
      run_size(order.run_size),
      shared_dofs(!colored && order.concurrent) {
  const int per_cell = corners_decide ? 1 << cells->dim : entries_per_cell();
  const auto dof_count = static_cast<LocalIndex>(constraints->roles.size());
  require_host_bytes("MatrixFree", "ordering the cells", (16.0 * per_cell + 24) * cells->size + 10.0 * dof_count);
  const std::vector<LocalIndex> corners = corner_dofs(*this);
  const CellDofs shared{corners_decide ? corners : cells->dof_indices, per_cell};
  const std::vector<int> cell_colors =
      colored ? color_cells(shared, {corners, 1 << cells->dim}, dof_count) : std::vector<int>(cells->size);
  if (cells->size > 0) colors = 1 + *std::max_element(cell_colors.begin(), cell_colors.end());
  const std::vector<CellCare> care = care_of_cells(*this, shared);

  arrange_cells(*this, cell_colors, care);
  mark_indices(*this, storing_places(*this, plan_launches(*this, shared, order), care));
  list_constrained(*this);
  cell_ids = to_device(context, "hexfree::cells::ids", cell_at);
  material_ids = by_place(*this, "hexfree::cells::material_ids", cells->material_ids);
  if (std::any_of(groups.begin(), groups.end(), [](const CellGroup& group) { return group.regular < group.size; }))
    hanging_codes = by_place(*this, "hexfree::cells::hanging_codes", cells->hanging_codes);
}

std::size_t CellLayout::bytes() const {
  std::size_t of_order = 0;
  for (const GroupRange& launch : launches) of_order += launch.runs.bytes() + launch.predecessors.bytes();
  return of_order + maps->bytes() + dof_indices.bytes() + cell_ids.bytes() + material_ids.bytes() +
         hanging_codes.bytes() + unmarked.bytes() + constrained.bytes() + constrained_bits.bytes();
}

std::vector<CellBatch> CellLayout::batches(LocalIndex most) const {
  std::vector<CellBatch> result;
  for (int g = 0; g < static_cast<int>(groups.size()); ++g) split(g, 0, groups[g].size, most, result);
  return result;
}

void CellLayout::split(int group, LocalIndex begin, LocalIndex end, LocalIndex most,
                       std::vector<CellBatch>& batches) const {
  for (LocalIndex first = begin; first < end; first += most)
    batches.push_back({group, groups[group].first + first, std::min(most, end - first)});
}

}  // namespace hexfree::detail
