#pragma once

#include <cstdint>

#include <hexfree/fem/multigrid/detail/levels/transfer_kernel.hpp>
#include <hexfree/fem/space/detail/local_constraints.hpp>
#include <hexfree/linalg/vector.hpp>

namespace hexfree::detail {

/// The embedding P of a coarse space in a fine one, on their free DoFs, and its transpose.
/// Each fine DoF takes its value from one cell, so no weights are needed, and every run gives the same bits.
template <Real Number>
class Transfer {
 public:
  /// The coarse degree is half the fine one, rounded down, on the same mesh, or both are 1 and the mesh is
  /// coarsened. Collective.
  Transfer(const ConstrainedDofs& fine, const ConstrainedDofs& coarse);

  /// fine += P coarse. It first sets the dependent entries of `coarse` from the others. Collective.
  void prolongate_add(Vector<Number>& coarse, Vector<Number>& fine) const;
  /// coarse = P^T (b - product). The constrained entries of `coarse` must be zero, and stay so. Collective.
  void restrict_difference(const Vector<Number>& b, const Vector<Number>& product, Vector<Number>& coarse) const;

  std::size_t bytes() const;

 private:
  TransferArguments<Number> arguments() const;

  Context context_;
  int components_;
  TransferKernel<Number> prolongate_;
  TransferKernel<Number> restrict_;
  Buffer<LocalIndex> fine_dofs_;
  Buffer<std::int8_t> child_;
  SparseRows<Number> gather_;  // The coarse cells' nodes, with hanging ones resolved.
  SparseRows<Number> scatter_;
  Buffer<Number> coarse_nodes_;
  bool serves_ghosts_ = false;   // See ServedDofs.
  bool has_dependents_ = false;  // Of the coarse field, on any rank.
  SparseRows<Number> to_dependents_;
  SparseRows<Number> from_dependents_;
  mutable Vector<Number> covering_;  // With the ghosts that the fine cells need. Empty on one rank.
};

}  // namespace hexfree::detail
