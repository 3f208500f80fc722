#pragma once

// A cheap stand-in for an operator of high order: a spring between each two neighbouring nodes of a cell, as linear
// elements with vertex quadrature would give on the cell's Gauss-Lobatto grid. Each component has its own springs.
// Terms that mix directions or components are left out, so that no stiffness is negative.
#include <cstdint>

#include <hexfree/fem/element/detail/hanging_nodes.hpp>
#include <hexfree/fem/operators/detail/operator_terms.hpp>

namespace hexfree::detail {

/// The springs as a kernel sees them.
template <Real Number>
struct SpringPointers {
  /// In place of a DoF at the other end of a spring.
  static constexpr LocalIndex ground = -1;

  Element element;
  CellDofs dofs;
  DofRoles roles;
  const Number* stiffness;       // [cell][component][node][mass, then the spring to the next node in each direction]
  const Number* boundary_terms;  // [DoF]: their diagonal on this rank, or null.
  RowPointers<float> positions;  // For each DoF, the cell entries that hold it or depend on it.

  /// A DoF that an affine constraint makes equal to another counts as that one.
  KOKKOS_FUNCTION LocalIndex dof_at(LocalIndex cell, int entry) const {
    const LocalIndex dof = dofs(cell, entry);
    const LocalIndex row = roles.formula_of(dof);
    if (row < 0 || roles.formulas.length(row) != 1) return dof;
    const LocalIndex term = roles.formulas.starts[row];
    return fabs(roles.formulas.weight(term) - 1) < 1e-9 ? roles.formulas.columns[term] : dof;
  }

  /// Calls use(other DoF, stiffness) for each spring of a free DoF in this rank's cells. Cells that share a spring each
  /// give their part.
  template <class Use>
  KOKKOS_FUNCTION void for_each_spring(LocalIndex dof, const Use& use) const {
    const int parts = 1 + element.dim;
    const int n = element.degree + 1;
    if (boundary_terms != nullptr) use(ground, fmax(static_cast<double>(boundary_terms[dof]), 0.0));
    for (LocalIndex k = positions.starts[dof]; k < positions.starts[dof + 1]; ++k) {
      const LocalIndex position = positions.columns[k];
      const LocalIndex cell = position / dofs.entries();
      const int entry = position % dofs.entries();
      const Number* own = stiffness + std::int64_t{position} * parts;
      // The springs of a DoF that depends on this one only hold it to the ground.
      const bool depends = dof_at(cell, entry) != dof;
      const double share = positions.weight(k) * positions.weight(k);
      use(ground, share * own[0]);
      for (int d = 0, stride = 1; d < element.dim; ++d, stride *= n)
        for (int way = -1; way <= 1; way += 2) {
          const int next = entry / stride % n + way;
          if (next < 0 || next == n) continue;
          const LocalIndex other = depends ? LocalIndex{ground} : dof_at(cell, entry + way * stride);
          if (other != dof) use(other, share * own[(way < 0 ? -stride * parts : 0) + 1 + d]);
        }
    }
  }
};

template <Real Number>
class Springs {
 public:
  /// The operator has degree + 1 points in each direction. Does not communicate.
  explicit Springs(const OperatorTerms<Number>& A);

  SpringPointers<Number> pointers;

 private:
  Buffer<Number> stiffness_;
  Buffer<Number> boundary_terms_;
  SparseRows<float> positions_;
};

}  // namespace hexfree::detail
