#include <hexfree/fem/space/detail/system_dofs.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <hexfree/fem/element/detail/basis_matrices.hpp>
#include <hexfree/fem/space/detail/affine_formulas.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* system_label = "hexfree::System::indices";

/// From the local indices of a field to those of the system.
struct FieldShift {
  LocalIndex owned;
  LocalIndex first_owned;
  LocalIndex first_ghost;

  KOKKOS_FUNCTION LocalIndex operator()(LocalIndex dof) const {
    return dof < owned ? first_owned + dof : first_ghost + (dof - owned);
  }
};

std::shared_ptr<const Partitioner> joined_partitioner(const Communicator& comm,
                                                      const std::vector<ConstrainedDofs>& fields) {
  GlobalIndex owned = 0;
  std::vector<std::vector<IndexRange>> ranges;  // [field][rank]
  for (const ConstrainedDofs& field : fields) {
    owned += field.constraints->partitioner->owned_size();
    ranges.push_back(comm.all_gather(field.constraints->partitioner->owned_range()));
  }
  std::vector<GlobalIndex> ghosts;
  comm.fail_together("System", [&] {
    for (std::size_t f = 0; f < fields.size(); ++f)
      for (const GlobalIndex ghost : fields[f].constraints->partitioner->ghosts()) {
        // Before it lie the entries of the lower ranks, and on its owner those of the earlier fields.
        const int owner = fields[f].constraints->partitioner->owner(ghost);
        GlobalIndex joined = ghost;
        for (std::size_t other = 0; other < fields.size(); ++other)
          if (other != f) joined += other < f ? ranges[other][owner].end : ranges[other][owner].begin;
        ghosts.push_back(joined);
      }
  });
  return std::make_shared<const Partitioner>(comm, owned, std::move(ghosts));
}

void copy_indices(const DofMap& field, const FieldShift& shift, LocalIndex* joined, int joined_entries) {
  const CellDofs dofs = field.of_cells;
  for_each_entry(
      field.context(), system_label, field.cells->size, dofs.entries(), KOKKOS_LAMBDA(LocalIndex cell, int entry) {
        joined[std::int64_t{cell} * joined_entries + entry] = shift(dofs(cell, entry));
      });
}

void flag_dirichlet_dofs(const Context& context, const LocalConstraints& field, const FieldShift& shift,
                         std::uint8_t* flags) {
  const DofRoles roles = field.roles();
  for_each_index(
      context, system_label, field.partitioner->local_size(),
      KOKKOS_LAMBDA(LocalIndex dof) { flags[shift(dof)] = roles.is_dirichlet(dof) ? 1 : 0; });
}

/// They are few, so the host sorts them.
AffineFormulas joined_formulas(const Context& context, const std::vector<ConstrainedDofs>& fields,
                               const std::vector<FieldShift>& shifts, std::shared_ptr<const Partitioner> partitioner) {
  std::map<LocalIndex, AffineConstraint> by_target;
  AffineFormulas result;
  result.partitioner = std::move(partitioner);
  for (std::size_t f = 0; f < fields.size(); ++f) {
    const LocalConstraints& field = *fields[f].constraints;
    result.on_any_rank = result.on_any_rank || field.has_dependents;
    const std::vector<LocalIndex> targets = to_host(context, field.formulas.targets);
    const std::vector<LocalIndex> starts = to_host(context, field.formulas.starts);
    const std::vector<LocalIndex> columns = to_host(context, field.formulas.columns);
    const std::vector<double> weights = to_host(context, field.formulas.weights);
    const std::vector<double> constants = to_host(context, field.constants);
    for (std::size_t row = 0; row < targets.size(); ++row) {
      AffineConstraint& formula = by_target[shifts[f](targets[row])];
      formula.constant = constants[row];
      for (LocalIndex k = starts[row]; k < starts[row + 1]; ++k)
        formula.terms.emplace_back(shifts[f](columns[k]), weights[k]);
    }
  }
  for (const auto& [target, formula] : by_target) {
    result.targets.push_back(target);
    result.constants.push_back(formula.constant);
    for (const auto& [column, weight] : formula.terms) {
      result.columns.push_back(static_cast<LocalIndex>(column));
      result.weights.push_back(weight);
    }
    result.starts.push_back(static_cast<LocalIndex>(result.columns.size()));
  }
  return result;
}

}  // namespace

ConstrainedDofs join_fields(const std::vector<ConstrainedDofs>& fields) {
  const Region region("hexfree::System::join");
  const std::shared_ptr<const CellSet>& cells = fields.front().dofs->cells;
  const Context& context = cells->context;
  const std::shared_ptr<const Partitioner> partitioner = joined_partitioner(context.communicator(), fields);
  std::vector<std::shared_ptr<const DofMap>> maps;
  std::vector<FieldShift> shifts;
  int entries = 0;
  FieldShift next{0, 0, partitioner->owned_size()};
  for (const ConstrainedDofs& field : fields) {
    next.owned = field.constraints->partitioner->owned_size();
    shifts.push_back(next);
    next.first_owned += next.owned;
    next.first_ghost += field.constraints->partitioner->ghost_size();
    maps.push_back(field.dofs);
    entries += field.dofs->of_cells.entries();
  }

  ConstrainedDofs result;
  context.communicator().fail_together("System", [&] {
    const Buffer<LocalIndex> indices(context, system_label, std::size_t(cells->size) * entries);
    const Buffer<std::uint8_t> flags(context, system_label, partitioner->local_size());
    for (std::size_t f = 0, first = 0; f < fields.size(); first += fields[f++].dofs->of_cells.entries()) {
      copy_indices(*fields[f].dofs, shifts[f], indices.data() + first, entries);
      flag_dirichlet_dofs(context, *fields[f].constraints, shifts[f], flags.data());
    }
    result = {std::make_shared<const DofMap>(cells, maps, partitioner, indices),
              std::make_shared<const LocalConstraints>(context, joined_formulas(context, fields, shifts, partitioner),
                                                       flags)};
  });
  return result;
}

NodalValues::NodalValues(const DofMap& dofs) : has_weights(!dofs.cells->hanging_codes.empty()) {
  constexpr const char* label = "hexfree::nodal_values";
  const Context& context = dofs.context();
  std::vector<Source> sources;
  int first_entry = 0;
  for (const Element& field : dofs.fields.empty() ? std::vector{dofs.element} : dofs.fields) {
    const auto keep = [&](const std::vector<double>& matrix) {
      return matrices_.emplace_back(to_device(context, label, matrix)).data();
    };
    const double* halves = keep(half_cell_values(field.degree, field.degree));
    const double* to_highest =
        keep(lagrange_values(lagrange_nodes(field.degree), lagrange_nodes(dofs.element.degree)).entries);
    for (int c = 0; c < field.components; ++c, first_entry += field.nodes_per_cell())
      sources.push_back({field, first_entry, halves, to_highest});
    has_weights = has_weights || field.degree < dofs.element.degree;
  }
  sources_ = to_device(context, label, sources);
  terms = {dofs.of_cells, dofs.cells->hanging_codes.data(), sources_.data(), dofs.element.degree};
}

}  // namespace hexfree::detail
