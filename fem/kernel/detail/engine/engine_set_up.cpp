#include <hexfree/fem/kernel/detail/engine/engine.hpp>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/kernel/detail/cell/tuning.hpp>
#include <hexfree/fem/kernel/detail/engine/singular_maps.hpp>
#include <hexfree/fem/kernel/detail/sampling/dirichlet_nodes.hpp>

namespace hexfree::detail {
namespace {

/// With the size of the rule filled in. Collective.
template <class Number>
MatrixFreeOptions agreed_options(MatrixFreeOptions options, const DofMap& dofs) {
  if (options.quadrature.size == 0) options.quadrature.size = dofs.element.degree + 1;
  require_same_on_all_ranks(dofs.context().communicator(), "MatrixFree",
                            {{"the bytes of a number", sizeof(Number)},
                             {"the degree", dofs.element.degree},
                             {"the number of components", dofs.element.components},
                             {"the size of the rule", options.quadrature.size},
                             {"the kind of the rule", static_cast<int>(options.quadrature.family)},
                             {"scatter", static_cast<int>(options.scatter)},
                             {"needs", options.needs}});
  return options;
}

/// CUDA does not promise that blocks start in the order of their indices. It has been tried on the H100 and the H200,
/// where tickets would cost several percent.
bool teams_draw_tickets(const Context& context) {
  const char* variable = std::getenv("HEXFREE_TICKETS");
  const std::string_view choice = variable != nullptr ? variable : "";
  if (!choice.empty() && choice != "always")
    throw Error("MatrixFree", "HEXFREE_TICKETS is '", choice, "'. Set it to always, or unset it.");
  return choice == "always" || card_of(context.execution_space()).capability != 90;
}

OrderTuning tuning_for(const DofMap& dofs, const Quadrature& rule) {
  const int dim = dofs.element.dim;
  const int width = std::max(dofs.element.degree + 1, rule.size);
  const int components = dofs.fields.empty() ? dofs.element.components : tuning::components_of_system(dim, width);
  const int concurrency = dofs.context().execution_space().concurrency();
  const tuning::CellSize size{dim, dofs.element.degree + 1, width, components};
  return {tuning::block_size(size), tuning::cells_per_chunk(size), tuning::chunk_spacing(size, concurrency),
          concurrency > 1, tuning::shares_geometry(size)};
}

/// The sum over the cells' results: a row for each DoF but the Dirichlet DoFs, with its positions among the indices.
template <class Number>
SparseRows<Number> positions_of_dofs(const Restriction& restriction) {
  const MarkedIndex* indices = restriction.indices.data();
  const SparseRows<Number> by_position = build_rows<Number>(
      restriction.context(), "hexfree::cells::sum_of_results", restriction.indices.size(), false,
      KOKKOS_LAMBDA(LocalIndex k, RowWriter<Number> & add) {
        if ((indices[k] & dirichlet_mark) == 0) add(static_cast<LocalIndex>(indices[k] & index_bits));
      });
  return transposed(restriction.context(), by_position, restriction.constraints->partitioner->local_size(),
                    EmptyRows::drop);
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
Engine<Number>::Engine(const ConstrainedDofs& field, const MatrixFreeOptions& options,
                       const std::shared_ptr<const Restriction>& reusable, const OrderTuning* tuning)
    : options_(agreed_options<Number>(options, *field.dofs)),
      basis_(field.dofs->element.degree, options_.quadrature),
      exchange_(field.dofs->context(), field.constraints->partitioner) {
  const Region region("hexfree::MatrixFree");
  field.dofs->context().communicator().fail_together("MatrixFree", [&] {
    const OrderTuning chosen = tuning != nullptr ? *tuning : tuning_for(*field.dofs, options_.quadrature);
    restriction_ = Restriction::of(field, options_, chosen, reusable);
    geometry_ = {*restriction_, options_, chosen.shares_geometry};
    plan_launches(chosen);
    to_dependents_ = constraints().template on_free_dofs<Number>(context(), constraints().formulas);
    from_dependents_ = transposed(context(), to_dependents_, partitioner()->local_size(), EmptyRows::drop);
  });
  singular_map_ = find_singular_map(*restriction_, options_.quadrature, std::is_same_v<Number, float> ? 1e-5 : 1e-9);
  if (constraints().has_dependents) {
    resolved_src_.reinit(context(), partitioner());
    added_dst_.reinit(context(), partitioner());
  }
}

template <Real Number>
void Engine<Number>::accept_blocks(const std::shared_ptr<const Partitioner>& layout) {
  block_layout_ = layout;
  if (layout == partitioner()) return;
  staged_src_.reinit(context(), partitioner());
  staged_dst_.reinit(context(), partitioner());
}

template <Real Number>
void Engine<Number>::require_invertible_maps(std::string_view function) const {
  if (!singular_map_.empty()) throw Error(function, singular_map_);
}

template <Real Number>
Launch<Number> Engine<Number>::launch(const CellBatch& batch) const {
  const CellSchedule& schedule = this->schedule();
  const Buffer<MarkedIndex>& indices = restriction_->indices;
  const CellGroup& group = schedule.groups[batch.group];
  const LocalIndex offset = batch.first - group.first;
  Launch<Number> launch;
  launch.size = batch.size;
  launch.first_irregular = std::max(0, group.regular - offset);
  launch.repeats_dofs = group.repeats_dofs;
  launch.shared_dofs = schedule.shared_dofs;
  launch.dof_indices = indices.data() + std::size_t(batch.first) * restriction_->entries_per_cell();
  launch.result_indices = launch.dof_indices;
  geometry_.describe(schedule, batch, launch);
  launch.cell_ids = schedule.cell_ids.data() + batch.first;
  launch.material_ids = schedule.material_ids.data() + batch.first;
  launch.hanging_codes = schedule.hanging_codes.empty() ? nullptr : schedule.hanging_codes.data() + batch.first;
  return launch;
}

template <Real Number>
void Engine<Number>::plan_launches(const OrderTuning& tuning) {
  const CellSchedule& schedule = this->schedule();
  const Buffer<MarkedIndex>& indices = restriction_->indices;
  const bool two_pass = options_.scatter == Scatter::two_pass;
  if (two_pass) {
    result_indices_ = own_entries(context(), indices.size());
    cell_results_ = {context(), "hexfree::cells::results", indices.size()};
    sum_of_results_ = positions_of_dofs<Number>(*restriction_);
  }
  const bool ordered = options_.scatter == Scatter::colored;
  std::size_t counters = 0;
  for (const GroupRange& range : schedule.launches) counters += ordered ? 1 + range.order.chunks.size() : 0;
  team_counters_ = {context(), "hexfree::cells::team_counters", counters};

  const bool tickets = teams_draw_tickets(context());
  unsigned* counter = team_counters_.data();
  for (const GroupRange& range : schedule.launches) {
    // The colors follow one another in every array, so one launch can take them all.
    const CellGroup& first = schedule.groups[range.begin];
    const CellGroup& last = schedule.groups[range.end - 1];
    Launch<Number> all = launch({range.begin, first.first, last.first + last.size - first.first});
    all.first_irregular = all.size;
    for (const CellGroup& group : std::span(&first, &last + 1)) {
      if (group.regular < group.size)
        all.first_irregular = std::min(all.first_irregular, group.first + group.regular - first.first);
      all.repeats_dofs = !two_pass && (all.repeats_dofs || group.repeats_dofs);
    }
    // The gap spans about half of the teams under way. With an order, each color has its share of them.
    const LocalIndex half = tuning.spacing.gap * tuning.chunk_size;
    all.prefetch_distance = schedule.padded(ordered ? 2 * half / (range.end - range.begin) : half);
    if (two_pass) all.result_indices = result_indices_.data() + (all.dof_indices - indices.data());
    if (ordered) {
      const auto chunks = static_cast<LocalIndex>(range.order.chunks.size());
      all.order = {
          range.order.chunks.data(), range.order.predecessors.data(), tickets ? counter : nullptr, counter + 1, chunks,
          range.order.width};
      counter += 1 + chunks;
    }
    launches_.emplace_back(first.phase, all);
  }
}

template <Real Number>
std::size_t Engine<Number>::apply_bytes() const {
  return restriction_->bytes() + schedule().launch_bytes() + constraints().bytes() + geometry_.bytes() +
         exchange_.memory_consumption() + team_counters_.bytes() + cell_results_.bytes() + result_indices_.bytes() +
         sum_of_results_.bytes() + to_dependents_.bytes() + from_dependents_.bytes() +
         resolved_src_.memory_consumption() + added_dst_.memory_consumption();
}

template <Real Number>
std::size_t Engine<Number>::bytes() const {
  // A Space counts these itself.
  const std::size_t of_views = cells().mesh && dofs().fields.empty() ? 0 : dofs().bytes() + cells().topology_bytes();
  return apply_bytes() + schedule().write_order.bytes() + cells().map_bytes() + of_views +
         2 * staged_src_.memory_consumption() + (dirichlet_nodes_ ? dirichlet_nodes_->bytes() : 0);
}

template <Real Number>
const DirichletNodes& Engine<Number>::dirichlet_nodes(std::string_view function) const {
  if (dirichlet_nodes_) return *dirichlet_nodes_;
  std::shared_ptr<const DirichletNodes> nodes;
  context().communicator().fail_together(function,
                                         [&] { nodes = std::make_shared<const DirichletNodes>(*restriction_); });
  dirichlet_nodes_ = nodes;
  return *nodes;
}

#define HEXFREE_INSTANTIATE(Number)                                                               \
  template Engine<Number>::Engine(const ConstrainedDofs&, const MatrixFreeOptions&,               \
                                  const std::shared_ptr<const Restriction>&, const OrderTuning*); \
  template void Engine<Number>::accept_blocks(const std::shared_ptr<const Partitioner>&);         \
  template void Engine<Number>::require_invertible_maps(std::string_view) const;                  \
  template Launch<Number> Engine<Number>::launch(const CellBatch&) const;                         \
  template const DirichletNodes& Engine<Number>::dirichlet_nodes(std::string_view) const;         \
  template std::size_t Engine<Number>::apply_bytes() const;                                       \
  template std::size_t Engine<Number>::bytes() const;
HEXFREE_INSTANTIATE(float)
HEXFREE_INSTANTIATE(double)
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree::detail
