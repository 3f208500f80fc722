#pragma once

#include <cstdint>
#include <memory>

#include <hexfree/core/detail/sparse_rows.hpp>
#include <hexfree/fem/space/constraints.hpp>
#include <hexfree/fem/space/detail/dof_map.hpp>

namespace hexfree::detail {

struct AffineFormulas;

/// What each local DoF is, as a kernel sees it: free, a Dirichlet DoF, or dependent by an affine constraint.
struct DofRoles {
  const std::uint32_t* constrained_bits;
  RowPointers<double> formulas;
  LocalIndex formula_count;

  KOKKOS_FORCEINLINE_FUNCTION bool is_free(LocalIndex dof) const {
    return (constrained_bits[unsigned(dof) / 32] >> unsigned(dof) % 32 & 1) == 0;
  }
  /// The DoF's row of `formulas`, or -1.
  KOKKOS_FORCEINLINE_FUNCTION LocalIndex formula_of(LocalIndex dof) const {
    if (formula_count == 0 || is_free(dof)) return -1;
    const LocalIndex row = first_not_below(formulas.targets, formula_count, dof);
    return row < formula_count && formulas.targets[row] == dof ? row : -1;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool is_dirichlet(LocalIndex dof) const { return !is_free(dof) && formula_of(dof) < 0; }

  /// Hands weight * x[dof] to a RowWriter in free DoFs alone: a Dirichlet DoF is dropped, and a dependent one replaced
  /// by its terms.
  template <class Writer>
  KOKKOS_FUNCTION void add_free_terms(LocalIndex dof, double weight, Writer& add) const {
    if (is_free(dof)) return add(dof, weight);
    const LocalIndex row = formula_of(dof);
    if (row < 0) return;
    for (LocalIndex k = formulas.starts[row]; k < formulas.starts[row + 1]; ++k)
      if (is_free(formulas.columns[k])) add(formulas.columns[k], weight * formulas.weight(k));
  }
};

/// Constraints in one rank's local indices, on the device, with chains resolved.
struct LocalConstraints {
  /// `fixed` lists further Dirichlet DoFs by their local indices. Collective.
  /// Throws Error on all ranks for an unknown id or index, a cycle, or two constraints on one DoF.
  LocalConstraints(const DofMap& dofs, const Constraints& constraints, const DeviceView<const LocalIndex>& fixed = {});

  /// From formulas whose chains are resolved, and a flag for each local Dirichlet DoF. Does not communicate.
  LocalConstraints(const Context& context, const AffineFormulas& affine, const Buffer<std::uint8_t>& dirichlet_flags);

  /// The cells' layout, and as further ghosts the DoFs that the dependent ones on this rank follow from.
  std::shared_ptr<const Partitioner> partitioner;
  Buffer<std::uint32_t> constrained_bits;  // A bit for each local DoF.
  Buffer<LocalIndex> constrained;          // The owned ones, rising.
  bool has_dependents = false;             // On any rank.
  SparseRows<double> formulas;             // Of the dependent DoFs, owned and ghost. No column is dependent.
  Buffer<double> constants;                // [row of formulas]

  DofRoles roles() const { return {constrained_bits.data(), formulas.pointers(), formulas.size()}; }
  std::size_t bytes() const {
    return constrained_bits.bytes() + constrained.bytes() + formulas.bytes() + constants.bytes();
  }

  /// The affine constraints alone, with the same layout. Does not communicate.
  LocalConstraints without_dirichlet(const Context& context) const;

  /// The same rows on free DoFs alone. See DofRoles::add_free_terms.
  template <Real Number>
  SparseRows<Number> on_free_dofs(const Context& context, const SparseRows<double>& rows) const;
};

/// A space's DoFs with their constraints: all that is known of a field before its cells are put in any order.
struct ConstrainedDofs {
  std::shared_ptr<const DofMap> dofs;
  std::shared_ptr<const LocalConstraints> constraints;
};

}  // namespace hexfree::detail
