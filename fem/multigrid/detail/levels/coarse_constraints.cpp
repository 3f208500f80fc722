#include <hexfree/fem/multigrid/detail/levels/coarse_constraints.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/element/detail/basis_matrices.hpp>
#include <hexfree/fem/element/detail/hanging_nodes.hpp>
#include <hexfree/fem/multigrid/detail/levels/coarse_cover.hpp>
#include <hexfree/fem/multigrid/detail/levels/coarse_formulas.hpp>
#include <hexfree/fem/space/detail/dof_flags.hpp>
#include <hexfree/fem/space/detail/served_dofs.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* derive_function = "make_multigrid";
constexpr const char* derive_label = "hexfree::Multigrid::constraints";

/// The prolongation, one row at a time. A position is cell * entries + entry, on the fine level.
struct Interpolation {
  Element fine;
  Element coarse;
  const double* matrices;       // [the same cell, its lower half, its upper half][fine node][coarse node]
  const double* to_lower_half;  // At the coarse degree.
  const LocalIndex* coarse_dofs;
  const HangingCode* codes;
  const std::int8_t* child;

  /// Calls use(DoF in the cover's layout, weight) for each term. A DoF may come several times.
  template <class Use>
  KOKKOS_FUNCTION void for_each_term(std::int64_t position, const Use& use) const {
    const std::int64_t array = position / fine.nodes_per_cell();
    const auto cell = static_cast<LocalIndex>(array / fine.components);
    const int n = fine.degree + 1;
    const int m = coarse.degree + 1;
    for (int node = 0; node < coarse.nodes_per_cell(); ++node) {
      double weight = 1;
      for (int d = 0, i = static_cast<int>(position % fine.nodes_per_cell()), j = node; d < fine.dim;
           ++d, i /= n, j /= m)
        weight *= matrices[((child[cell] < 0 ? 0 : 1 + (child[cell] >> d & 1)) * n + i % n) * m + j % m];
      if (std::fabs(weight) < 1e-12) continue;
      for_each_term_of_node(coarse, to_lower_half, code_or_zero(codes, cell), node, [&](int listed, double share) {
        use(coarse_dofs[array * coarse.nodes_per_cell() + listed], weight * share);
      });
    }
  }

  /// Of two that are as near, it takes the first.
  KOKKOS_FUNCTION LocalIndex nearest(std::int64_t position) const {
    LocalIndex best = 0;
    double greatest = 0;
    for_each_term(position, [&](LocalIndex dof, double weight) {
      if (weight < greatest + 1e-9) return;
      best = dof;
      greatest = weight;
    });
    return best;
  }
};

void flag_nearest_to_dirichlet(const Context& context, const Interpolation& interpolation, const ServedDofs& served,
                               const DofRoles& roles, const DofFlags& flags) {
  const LocalIndex* dofs = served.of_cells.data();
  std::uint8_t* flag = flags.data();
  for_each_index(
      context, derive_label, served.of_cells.size(), KOKKOS_LAMBDA(std::int64_t position) {
        if (dofs[position] >= 0 && roles.is_dirichlet(dofs[position])) flag[interpolation.nearest(position)] = 1;
      });
}

Buffer<LocalIndex> list_flagged(const Context& context, const DofFlags& flags, LocalIndex size) {
  const std::uint8_t* flag = flags.data();
  return select(
      context, derive_label, size, KOKKOS_LAMBDA(std::int64_t dof) { return flag[dof]; });
}

/// The formulas of the owned dependent DoFs, without their Dirichlet terms, and with each DoF itself on the same side.
std::vector<SparseEntry> fine_equations(const Context& context, const LocalConstraints& constraints) {
  const Partitioner& layout = *constraints.partitioner;
  const SparseRows<double> rows = constraints.on_free_dofs<double>(context, constraints.formulas);
  const std::vector<LocalIndex> targets = to_host(context, rows.targets);
  const std::vector<LocalIndex> starts = to_host(context, rows.starts);
  const std::vector<LocalIndex> columns = to_host(context, rows.columns);
  const std::vector<double> weights = to_host(context, rows.weights);
  std::vector<SparseEntry> entries;
  for (std::size_t row = 0; row < targets.size() && targets[row] < layout.owned_size(); ++row) {
    const GlobalIndex dependent = layout.local_to_global(targets[row]);
    entries.push_back({dependent, dependent, -1});
    for (LocalIndex k = starts[row]; k < starts[row + 1]; ++k)
      entries.push_back({dependent, layout.local_to_global(columns[k]), weights[k]});
  }
  return entries;
}

/// The rows of the prolongation for the flagged fine DoFs that this rank serves.
std::vector<SparseEntry> prolongation_rows(const DofMap& fine, const Interpolation& interpolation,
                                           const ServedDofs& served, const DofFlags& wanted,
                                           const Partitioner& cover_layout) {
  const Context& context = fine.context();
  const LocalIndex* dofs = served.of_cells.data();
  const std::uint8_t* is_wanted = wanted.data();
  const Buffer<std::int64_t> positions = select<std::int64_t>(
      context, derive_label, served.of_cells.size(),
      KOKKOS_LAMBDA(std::int64_t k) { return dofs[k] >= 0 && is_wanted[dofs[k]] != 0; });
  const std::int64_t* position = positions.data();
  const SparseRows<double> rows = build_rows<double>(
      context, derive_label, positions.size(), true, KOKKOS_LAMBDA(LocalIndex row, RowWriter<double> & add) {
        interpolation.for_each_term(position[row], [&](LocalIndex dof, double weight) { add(dof, weight); });
      });
  const auto dof_of_row = KOKKOS_LAMBDA(std::int64_t row) { return dofs[position[row]]; };
  const auto targets = to_host(context, tabulate<LocalIndex>(context, derive_label, positions.size(), dof_of_row));
  const std::vector<LocalIndex> starts = to_host(context, rows.starts);
  const std::vector<LocalIndex> columns = to_host(context, rows.columns);
  const std::vector<double> weights = to_host(context, rows.weights);
  std::vector<SparseEntry> entries;
  for (std::size_t row = 0; row < targets.size(); ++row)
    for (LocalIndex k = starts[row]; k < starts[row + 1]; ++k)
      entries.push_back(
          {fine.partitioner->local_to_global(targets[row]), cover_layout.local_to_global(columns[k]), weights[k]});
  return entries;
}

template <class T>
std::vector<T> on_first_rank(const Communicator& comm, const std::vector<T>& own) {
  return Routing(comm, std::vector<int>(own.size(), 0)).send(own);
}

/// The coarse level's affine constraints, all on rank 0. `fixed` has its Dirichlet DoFs. Collective.
std::vector<AffineConstraint> coarse_affine(const ConstrainedDofs& fine, const Interpolation& interpolation,
                                            const ServedDofs& served, const CoarseCover& cover,
                                            const LocalConstraints& fixed) {
  const Context& context = fine.dofs->context();
  const Communicator& comm = context.communicator();
  const Partitioner& layout = *fine.dofs->partitioner;
  std::vector<SparseEntry> equations;
  std::vector<GlobalIndex> occurring;
  DofFlags wanted;
  comm.fail_together(derive_function, [&] {
    equations = fine_equations(context, *fine.constraints);
    for (const SparseEntry& entry : equations) occurring.push_back(entry.column);
    wanted = filled<std::uint8_t>(context, derive_label, layout.local_size(), 0);
  });
  flag_at_owners(derive_function, context, layout, wanted, occurring);
  copy_flags_to_ghosts(derive_function, context, layout, wanted);
  std::vector<SparseEntry> prolongation;
  std::vector<GlobalIndex> dirichlet;
  comm.fail_together(derive_function, [&] {
    prolongation = prolongation_rows(*fine.dofs, interpolation, served, wanted, *cover.partitioner);
    for (const LocalIndex dof : to_host(context, fixed.constrained))
      dirichlet.push_back(fixed.partitioner->local_to_global(dof));
  });
  equations = on_first_rank(comm, equations);
  prolongation = on_first_rank(comm, prolongation);
  dirichlet = on_first_rank(comm, dirichlet);
  std::vector<AffineConstraint> result;
  comm.fail_together(derive_function, [&] { result = coarse_formulas(equations, prolongation, dirichlet); });
  return result;
}

}  // namespace

std::shared_ptr<const LocalConstraints> coarse_constraints(const ConstrainedDofs& fine, const DofMap& coarse,
                                                           const Constraints& boundaries) {
  const Region region(derive_label);
  const Context& context = coarse.context();
  const Communicator& comm = context.communicator();
  const CoarseCover cover = coarse_cover(*fine.dofs, coarse);
  const ServedDofs served(*fine.dofs);
  const int degree = coarse.element.degree;
  Buffer<double> matrices;
  Buffer<double> halves;
  DofFlags flags;
  Interpolation interpolation{};
  comm.fail_together(derive_function, [&] {
    matrices = to_device(context, derive_label, prolongation_matrices(degree, fine.dofs->element.degree));
    halves = to_device(context, derive_label, half_cell_values(degree, degree));
    interpolation = {fine.dofs->element, coarse.element,           matrices.data(),
                     halves.data(),      cover.dof_indices.data(), cover.hanging_codes.data(),
                     cover.child.data()};
    flags = filled<std::uint8_t>(context, derive_label, cover.partitioner->local_size(), 0);
    flag_nearest_to_dirichlet(context, interpolation, served, fine.constraints->roles(), flags);
  });
  flag_at_owners(derive_function, context, *cover.partitioner, flags);
  Buffer<LocalIndex> fixed;
  comm.fail_together(derive_function, [&] { fixed = list_flagged(context, flags, coarse.partitioner->owned_size()); });
  auto dirichlet = std::make_shared<const LocalConstraints>(coarse, boundaries, fixed.view());
  if (!fine.constraints->has_dependents) return dirichlet;
  const Constraints all{.boundaries = boundaries.boundaries,
                        .affine = coarse_affine(fine, interpolation, served, cover, *dirichlet)};
  return std::make_shared<const LocalConstraints>(coarse, all, fixed.view());
}

}  // namespace hexfree::detail
