#include <hexfree/fem/multigrid/detail/levels/transfer.hpp>

#include <cstdint>

#include <hexfree/fem/element/detail/basis_matrices.hpp>
#include <hexfree/fem/element/detail/hanging_nodes.hpp>
#include <hexfree/fem/multigrid/detail/levels/coarse_cover.hpp>
#include <hexfree/fem/space/detail/dof_flags.hpp>
#include <hexfree/fem/space/detail/served_dofs.hpp>

namespace hexfree::detail {
namespace {

void drop_constrained(const Context& context, const DofRoles& roles, const Buffer<LocalIndex>& served) {
  LocalIndex* dofs = served.data();
  for_each_index(
      context, "hexfree::transfer::fine_dofs", served.size(), KOKKOS_LAMBDA(std::int64_t k) {
        if (dofs[k] >= 0 && !roles.is_free(dofs[k])) dofs[k] = -1;
      });
}

template <class Number>
void zero_entries(const Context& context, const Buffer<LocalIndex>& list, Number* vector) {
  const LocalIndex* dofs = list.data();
  for_each_index(
      context, "hexfree::transfer::dependents", list.size(), KOKKOS_LAMBDA(LocalIndex k) { vector[dofs[k]] = 0; });
}

/// Flags the owned Dirichlet entries of the cover's layout.
DofFlags flag_constrained(const ConstrainedDofs& coarse, const Partitioner& layout) {
  const DofRoles roles = coarse.constraints->roles();
  const LocalIndex owned = layout.owned_size();
  return tabulate<std::uint8_t>(
      coarse.dofs->context(), "hexfree::transfer::constrained", layout.local_size(),
      KOKKOS_LAMBDA(LocalIndex dof) { return std::uint8_t{dof < owned && roles.is_dirichlet(dof)}; });
}

/// A row for each entry of the cover, with its value in the coarse DoFs that are not flagged.
template <class Number>
SparseRows<Number> coarse_node_rows(const Context& context, const Element& element, const CoarseCover& cover,
                                    const DofFlags& flags) {
  constexpr const char* label = "hexfree::transfer::gather";
  const bool hangs = !cover.hanging_codes.empty();
  const Buffer<double> halves =
      hangs ? to_device(context, label, half_cell_values(element.degree, element.degree)) : Buffer<double>();
  const double* to_lower_half = halves.data();
  const HangingCode* codes = cover.hanging_codes.data();
  const LocalIndex* dofs = cover.dof_indices.data();
  const std::uint8_t* constrained = flags.data();
  const int nodes = element.nodes_per_cell();
  return build_rows<Number>(
      context, label, cover.dof_indices.size(), hangs, KOKKOS_LAMBDA(LocalIndex row, RowWriter<Number> & add) {
        const HangingCode code = hangs ? codes[row / (nodes * element.components)] : HangingCode{0};
        const int node = code != 0 ? row % nodes : 0;
        for_each_term_of_node(element, to_lower_half, code, node, [&](int listed, double weight) {
          const LocalIndex dof = dofs[row - node + listed];
          if (constrained[dof] == 0) add(dof, weight);
        });
      });
}

}  // namespace

template <Real Number>
Transfer<Number>::Transfer(const ConstrainedDofs& fine, const ConstrainedDofs& coarse)
    : context_(fine.dofs->context()),
      components_(fine.dofs->element.components),
      prolongate_(transfer_kernel<Number>(fine.dofs->element.dim, fine.dofs->element.degree, false)),
      restrict_(transfer_kernel<Number>(fine.dofs->element.dim, fine.dofs->element.degree, true)) {
  constexpr const char* function = "make_multigrid";
  const Region region("hexfree::Transfer");
  const CoarseCover cover = coarse_cover(*fine.dofs, *coarse.dofs);
  DofFlags constrained;
  context_.communicator().fail_together(function, [&] { constrained = flag_constrained(coarse, *cover.partitioner); });
  if (context_.ranks() > 1) {
    copy_flags_to_ghosts(function, context_, *cover.partitioner, constrained);
    covering_.reinit(context_, cover.partitioner);
    covering_.update_ghost_values();  // The first exchange allocates.
  }
  const ServedDofs served(*fine.dofs);
  serves_ghosts_ = served.has_ghosts;
  has_dependents_ = coarse.constraints->has_dependents;
  context_.communicator().fail_together(function, [&] {
    fine_dofs_ = served.of_cells;
    drop_constrained(context_, fine.constraints->roles(), fine_dofs_);
    to_dependents_ = coarse.constraints->on_free_dofs<Number>(context_, coarse.constraints->formulas);
    from_dependents_ =
        transposed(context_, to_dependents_, coarse.constraints->partitioner->local_size(), EmptyRows::drop);
    child_ = cover.child;
    gather_ = coarse_node_rows<Number>(context_, coarse.dofs->element, cover, constrained);
    scatter_ = transposed(context_, gather_, cover.partitioner->local_size(), EmptyRows::drop);
    coarse_nodes_ = {context_, "hexfree::transfer::coarse_nodes", cover.dof_indices.size()};
  });
}

template <Real Number>
TransferArguments<Number> Transfer<Number>::arguments() const {
  return {static_cast<LocalIndex>(child_.size()) * components_, components_, fine_dofs_.data(), child_.data(),
          gather_.pointers()};
}

template <Real Number>
void Transfer<Number>::prolongate_add(Vector<Number>& coarse, Vector<Number>& fine) const {
  if (has_dependents_) {
    coarse.update_ghost_values();
    multiply(context_, to_dependents_, coarse.data(), coarse.data());
  }
  if (context_.ranks() > 1) {
    covering_ = coarse;
    covering_.update_ghost_values();
  }
  TransferArguments<Number> work = arguments();
  work.coarse = context_.ranks() > 1 ? covering_.data() : coarse.data();
  work.fine = fine.data();
  if (serves_ghosts_) fine.zero_out_ghosts();
  prolongate_(context_.execution_space(), work);
  if (serves_ghosts_) fine.compress();
}

template <Real Number>
void Transfer<Number>::restrict_difference(const Vector<Number>& b, const Vector<Number>& product,
                                           Vector<Number>& coarse) const {
  TransferArguments<Number> work = arguments();
  if (serves_ghosts_) {
    b.update_ghost_values();
    product.update_ghost_values();
  }
  work.b = b.data();
  work.product = product.data();
  work.coarse_nodes = coarse_nodes_.data();
  restrict_(context_.execution_space(), work);
  if (context_.ranks() == 1) {
    multiply(context_, scatter_, coarse_nodes_.data(), coarse.data());
  } else {
    covering_ = 0;
    covering_.zero_out_ghosts();
    multiply(context_, scatter_, coarse_nodes_.data(), covering_.data());
    covering_.compress();
    coarse = covering_;
  }
  if (!has_dependents_) return;
  coarse.zero_out_ghosts();
  multiply(context_, from_dependents_, coarse.data(), coarse.data(), true);
  zero_entries(context_, to_dependents_.targets, coarse.data());
  coarse.compress();
}

template <Real Number>
std::size_t Transfer<Number>::bytes() const {
  return fine_dofs_.bytes() + child_.bytes() + gather_.bytes() + scatter_.bytes() + coarse_nodes_.bytes() +
         covering_.memory_consumption() + to_dependents_.bytes() + from_dependents_.bytes();
}

template class Transfer<float>;
template class Transfer<double>;

}  // namespace hexfree::detail
