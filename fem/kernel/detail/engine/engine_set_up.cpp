#include <hexfree/fem/kernel/detail/engine/engine.hpp>

#include <cmath>

#include <hexfree/fem/kernel/detail/cell/tuning.hpp>
#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>

namespace hexfree::detail {
namespace {

MatrixFreeOptions with_default_rule(MatrixFreeOptions options, int degree) {
  if (options.quadrature.size == 0) options.quadrature.size = degree + 1;
  return options;
}

std::shared_ptr<const CellLayout> layout_for(const CellSource& source, const MatrixFreeOptions& options,
                                             std::shared_ptr<const CellLayout> layout, const OrderTuning* given) {
  const LocalCells& cells = *source.cells;
  const int width = std::max(cells.degree + 1, options.quadrature.size);
  const int concurrency = source.context.execution_space().concurrency();
  const OrderTuning native{tuning::block_size(cells.dim, width, cells.components),
                           tuning::cells_per_run(cells.dim, width, cells.components),
                           tuning::run_spacing(cells.dim, width, cells.components, concurrency), concurrency > 1};
  const OrderTuning& order = given != nullptr ? *given : native;
  if (layout && layout->suits(options, order)) return layout;
  source.context.communicator().fail_together("MatrixFree",
                                              [&] { layout = std::make_shared<CellLayout>(source, options, order); });
  return layout;
}

/// Determinants are kept as numbers, so they must lie well inside the range of float.
void require_float_range(const DeviceMaps& maps) {
  for (const double size : {maps.least_size, maps.greatest_size})
    if (std::abs(maps.dim * std::log10(size)) > 35)
      throw Error("MatrixFree", "a cell of size ", size, " has a volume past the range of float. ",
                  "Use double, or scale the mesh.");
}

/// Where the parts of stored geometry go.
template <class Number>
struct StoredTarget {
  Number* geometry;
  LocalIndex first;  // The batch's place in its group.
  int entries;
  int block;
  Flags needs;
  int coordinates_entry;
};

template <int dim, class Number>
void write_stored(const Context& context, const Samples& samples, const StoredTarget<Number>& target) {
  Kokkos::parallel_for(
      "hexfree::geometry::write_stored", index_range(context.execution_space(), samples.size()),
      KOKKOS_LAMBDA(int item) {
        const Metric<Number, dim> metric = samples.site<dim, Number>(item).metric;
        const int points = samples.points;
        Number* cell = target.geometry + interleaved_start(target.first + item / points, target.entries, target.block);
        const auto write = [&](int entry, Number value) { cell[(entry + item % points) * target.block] = value; };
        if (target.coordinates_entry > 0) write(0, metric.det);
        for (int r = 0; r < dim; ++r) {
          if ((target.needs & coordinates) != 0) write(target.coordinates_entry + r * points, metric.coordinates[r]);
          for (int c = 0; c < dim && (target.needs & gradients) != 0; ++c)
            write((1 + r * dim + c) * points, metric.adjugate[r][c]);
        }
      });
}

/// Row k is the DoF at position k of the layout's interleaved indices, unless that is a Dirichlet DoF.
HostRows dofs_by_position(const CellLayout& layout) {
  HostRows rows;
  rows.reserve(layout.dof_indices.size());
  for (const MarkedIndex index : to_host(layout.context, layout.dof_indices.data(), layout.dof_indices.size())) {
    if ((index & dirichlet_mark) == 0) rows.add(static_cast<LocalIndex>(index & index_bits), 1);
    rows.end_row();
  }
  return rows;
}

}  // namespace

Buffer<MarkedIndex> own_entries(const Context& context, std::size_t count) {
  if (count > max_local_size)
    throw Error("MatrixFree", count, " cell entries pass the limit of ", max_local_size,
                " for Scatter::two_pass. Use Scatter::colored, or more ranks.");
  Buffer<MarkedIndex> buffer(context, "hexfree::cells::own_entries", count);
  MarkedIndex* indices = buffer.data();
  Kokkos::parallel_for(
      "hexfree::cells::own_entries", index_range(context.execution_space(), count),
      KOKKOS_LAMBDA(MarkedIndex k) { indices[k] = k | first_write_mark; });
  return buffer;
}

template <Real Number>
Engine<Number>::Engine(const CellSource& source, const MatrixFreeOptions& options,
                       std::shared_ptr<const CellLayout> reusable, const OrderTuning* order)
    : options_(with_default_rule(options, source.cells->degree)),
      basis_(source.cells->degree, options_.quadrature),
      layout_(layout_for(source, options_, std::move(reusable), order)),
      exchange_(context(), partitioner()) {
  context().communicator().fail_together("MatrixFree", [&] {
    if (std::is_same_v<Number, float>) require_float_range(*layout_->maps);
    fill_geometry();
    plan_launches();
    HostRows to_dependents = constraints().on_free_dofs(constraints().dependents);
    to_dependents_ = {context(), to_dependents};
    from_dependents_ = {context(), to_dependents.transposed()};
  });
  if (constraints().has_dependents) {
    resolved_src_.reinit(context(), partitioner());
    added_dst_.reinit(context(), partitioner());
  }
}

template <Real Number>
int Engine<Number>::coordinates_entry() const {
  const int dim = cells().dim;
  const int numbers = (options_.needs & gradients) != 0 ? 1 + dim * dim : (options_.needs & values) != 0 ? 1 : 0;
  return numbers * power(options_.quadrature.size, dim);
}

template <Real Number>
int Engine<Number>::geometry_entries(GeometryKind kind) const {
  const int dim = cells().dim;
  if (kind != GeometryKind::stored) return compact_geometry_entries(kind, dim);
  return coordinates_entry() + ((options_.needs & coordinates) != 0 ? dim * power(options_.quadrature.size, dim) : 0);
}

template <Real Number>
void Engine<Number>::fill_geometry() {
  const CellLayout& layout = *layout_;
  std::size_t size = 0;
  // Stored cells come last in a phase, so that only the start of a phase can lose its alignment.
  for (const CellGroup& group : layout.groups) {
    if (group.kind != GeometryKind::stored) size = (size + 3) / 4 * 4;
    geometry_starts_.push_back(size);
    size += std::size_t(layout.padded(group.size)) * geometry_entries(group.kind);
  }
  geometry_ = {context(), "hexfree::cells::geometry", size};

  std::optional<Sampler> sampler;
  for (int g = 0; g < static_cast<int>(layout.groups.size()); ++g) {
    const CellGroup& group = layout.groups[g];
    Number* geometry = geometry_.data() + geometry_starts_[g];
    if (group.kind != GeometryKind::stored) {
      layout.maps->write_compact(context(), group.kind, layout.cell_ids.data() + group.first, layout.padded(group.size),
                                 layout.block, geometry);
      continue;
    }
    if (!sampler) sampler.emplace(layout, options_.quadrature);
    std::vector<CellBatch> batches;
    layout.split(g, 0, layout.padded(group.size), sampler->capacity(), batches);
    for (const CellBatch& batch : batches) {
      const StoredTarget<Number> target{
          geometry,       batch.first - group.first, geometry_entries(group.kind), layout.block,
          options_.needs, coordinates_entry()};
      with_dimension(cells().dim,
                     [&](auto dim) { write_stored<decltype(dim)::value>(context(), sampler->sample(batch), target); });
    }
  }
}

template <Real Number>
Launch<Number> Engine<Number>::launch(const CellBatch& batch) const {
  const CellLayout& layout = *layout_;
  const CellGroup& group = layout.groups[batch.group];
  const LocalIndex offset = batch.first - group.first;
  Launch<Number> launch;
  launch.size = batch.size;
  launch.first_irregular = std::max(0, group.regular - offset);
  launch.geometry_kind = group.kind;
  launch.repeats_dofs = group.repeats_dofs;
  launch.shared_dofs = layout.shared_dofs;
  launch.geometry_entries = geometry_entries(group.kind);
  launch.coordinates_entry = coordinates_entry();
  launch.dof_indices = layout.dof_indices.data() + std::size_t(batch.first) * layout.entries_per_cell();
  launch.result_indices = launch.dof_indices;
  launch.geometry = geometry_.data() + geometry_starts_[batch.group] + std::size_t(offset) * launch.geometry_entries;
  launch.cell_ids = layout.cell_ids.data() + batch.first;
  launch.material_ids = layout.material_ids.data() + batch.first;
  launch.hanging_codes = layout.hanging_codes.empty() ? nullptr : layout.hanging_codes.data() + batch.first;
  return launch;
}

template <Real Number>
void Engine<Number>::plan_launches() {
  const CellLayout& layout = *layout_;
  const bool two_pass = options_.scatter == Scatter::two_pass;
  if (two_pass) {
    result_indices_ = own_entries(context(), layout.dof_indices.size());
    cell_results_ = {context(), "hexfree::cells::results", layout.dof_indices.size()};
    sum_of_results_ = {context(), dofs_by_position(layout).transposed()};
  }
  const bool ordered = options_.scatter == Scatter::colored;
  std::size_t counters = 0;
  for (const GroupRange& range : layout.launches) counters += ordered ? 1 + range.runs.size() : 0;
  team_counters_ = {context(), "hexfree::cells::team_counters", counters};

  unsigned* counter = team_counters_.data();
  for (const GroupRange& range : layout.launches) {
    // The colors follow one another in every array, so one launch can take them all.
    const CellGroup& first = layout.groups[range.begin];
    const CellGroup& last = layout.groups[range.end - 1];
    Launch<Number> all = launch({range.begin, first.first, last.first + last.size - first.first});
    all.first_irregular = all.size;
    for (const CellGroup& group : std::span(&first, &last + 1)) {
      if (group.regular < group.size)
        all.first_irregular = std::min(all.first_irregular, group.first + group.regular - first.first);
      all.repeats_dofs = !two_pass && (all.repeats_dofs || group.repeats_dofs);
    }
    if (two_pass) all.result_indices = result_indices_.data() + (all.dof_indices - layout.dof_indices.data());
    if (ordered) {
      const auto runs = static_cast<LocalIndex>(range.runs.size());
      const auto width = static_cast<int>(range.predecessors.size() / runs);
      all.order = {range.runs.data(), range.predecessors.data(), counter, counter + 1, runs, width};
      counter += 1 + runs;
    }
    launches_.emplace_back(first.phase, all);
  }
}

template <Real Number>
std::size_t Engine<Number>::bytes() const {
  return layout_->bytes() + geometry_.bytes() + exchange_.memory_consumption() + team_counters_.bytes() +
         cell_results_.bytes() + result_indices_.bytes() + sum_of_results_.bytes() + to_dependents_.bytes() +
         from_dependents_.bytes() + resolved_src_.memory_consumption() + added_dst_.memory_consumption();
}

#define HEXFREE_INSTANTIATE(Number)                                                                               \
  template Engine<Number>::Engine(const CellSource&, const MatrixFreeOptions&, std::shared_ptr<const CellLayout>, \
                                  const OrderTuning*);                                                            \
  template Launch<Number> Engine<Number>::launch(const CellBatch&) const;                                         \
  template std::size_t Engine<Number>::bytes() const;
HEXFREE_INSTANTIATE(float)
HEXFREE_INSTANTIATE(double)
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree::detail
