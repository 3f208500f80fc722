#include <hexfree/fem/space/detail/local_constraints.hpp>

#include <string_view>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/space/detail/affine_formulas.hpp>
#include <hexfree/fem/space/detail/dof_flags.hpp>

namespace hexfree::detail {
namespace {

/// Flags the dependent DoFs too.
void add_formulas(const Context& context, const AffineFormulas& given, const DofFlags& flags,
                  LocalConstraints& result) {
  if (given.targets.empty()) return;
  constexpr const char* label = "hexfree::constraints::formulas";
  result.formulas = {to_device(context, label, given.targets), to_device(context, label, given.starts),
                     to_device(context, label, given.columns), to_device(context, label, given.weights)};
  result.constants = to_device(context, label, given.constants);
  const LocalIndex* targets = result.formulas.targets.data();
  const std::uint8_t* is_dirichlet = flags.data();
  const std::int64_t row = first_where(
      context, label, result.formulas.size(), KOKKOS_LAMBDA(std::int64_t k) { return is_dirichlet[targets[k]] != 0; });
  if (row < result.formulas.size())
    throw Error("MatrixFree", "DoF ", given.partitioner->local_to_global(given.targets[row]),
                " is a Dirichlet DoF and has an affine constraint too. Leave out one of them.");
  flag_listed(context, targets, given.targets.size(), flags);
}

void list_constrained(const Context& context, const DofFlags& flags, LocalConstraints& result) {
  const std::uint8_t* flag = flags.data();
  const auto size = static_cast<LocalIndex>(flags.size());
  result.constrained = select(
      context, "hexfree::constraints::list", result.partitioner->owned_size(),
      KOKKOS_LAMBDA(std::int64_t dof) { return flag[dof]; });
  result.constrained_bits = tabulate<std::uint32_t>(
      context, "hexfree::constraints::bits", size / 32 + 1, KOKKOS_LAMBDA(LocalIndex word) {
        std::uint32_t bits = 0;
        for (int k = 0; k < 32 && 32 * word + k < size; ++k) bits |= std::uint32_t{flag[32 * word + k]} << k;
        return bits;
      });
}

template <class Number>
SparseRows<Number> free_terms(const Context& context, const DofRoles& roles, const SparseRows<double>& rows) {
  const RowPointers<double> given = rows.pointers();
  SparseRows<Number> result = build_rows<Number>(
      context, "hexfree::constraints::free_terms", rows.size(), !rows.weights.empty() || roles.formula_count > 0,
      KOKKOS_LAMBDA(LocalIndex row, RowWriter<Number> & add) {
        for (LocalIndex k = given.starts[row]; k < given.starts[row + 1]; ++k)
          roles.add_free_terms(given.columns[k], given.weight(k), add);
      });
  result.targets = rows.targets;
  return result;
}

}  // namespace

LocalConstraints::LocalConstraints(const DofMap& dofs, const Constraints& constraints,
                                   const DeviceView<const LocalIndex>& fixed) {
  constexpr std::string_view function = "MatrixFree";
  const Region region("hexfree::constraints");
  const Context& context = dofs.context();
  const Communicator& comm = context.communicator();
  // An application's own Views come here with no Space that has compared their element.
  require_same_on_all_ranks(comm, function,
                            {{"degree", dofs.element.degree},
                             {"components", dofs.element.components},
                             {"the number of Dirichlet boundaries", constraints.boundaries.size()}});
  const AffineFormulas affine(dofs.partitioner, constraints);
  partitioner = affine.partitioner;
  has_dependents = affine.on_any_rank;

  DofFlags flags;
  comm.fail_together(function, [&] {
    flags = filled<std::uint8_t>(context, "hexfree::constraints::flags", partitioner->local_size(), 0);
    flag_listed(context, fixed.data(), fixed.size(), flags);
  });
  for (const DirichletBoundary& boundary : constraints.boundaries) flag_boundary(function, dofs, boundary, flags);
  flag_at_owners(function, context, *partitioner, flags, constraints.dirichlet_dofs);
  copy_flags_to_ghosts(function, context, *partitioner, flags);
  comm.fail_together(function, [&] {
    add_formulas(context, affine, flags, *this);
    list_constrained(context, flags, *this);
  });
}

LocalConstraints::LocalConstraints(const Context& context, const AffineFormulas& affine,
                                   const DofFlags& dirichlet_flags)
    : partitioner(affine.partitioner), has_dependents(affine.on_any_rank) {
  add_formulas(context, affine, dirichlet_flags, *this);
  list_constrained(context, dirichlet_flags, *this);
}

LocalConstraints LocalConstraints::without_dirichlet(const Context& context) const {
  const DofFlags flags = filled<std::uint8_t>(context, "hexfree::constraints::flags", partitioner->local_size(), 0);
  flag_listed(context, formulas.targets.data(), formulas.targets.size(), flags);
  LocalConstraints result = *this;
  list_constrained(context, flags, result);
  return result;
}

template <Real Number>
SparseRows<Number> LocalConstraints::on_free_dofs(const Context& context, const SparseRows<double>& rows) const {
  return free_terms<Number>(context, roles(), rows);
}

template SparseRows<float> LocalConstraints::on_free_dofs(const Context&, const SparseRows<double>&) const;
template SparseRows<double> LocalConstraints::on_free_dofs(const Context&, const SparseRows<double>&) const;

}  // namespace hexfree::detail
