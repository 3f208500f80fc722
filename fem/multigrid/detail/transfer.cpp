#include <hexfree/fem/multigrid/detail/transfer.hpp>

#include <cstdint>

#include <hexfree/fem/element/detail/basis_matrices.hpp>
#include <hexfree/fem/element/detail/hanging_nodes.hpp>
#include <hexfree/fem/multigrid/detail/coarse_cover.hpp>
#include <hexfree/fem/space/detail/dof_flags.hpp>
#include <hexfree/fem/space/detail/first_holders.hpp>

namespace hexfree::detail {
namespace {

/// [cell][entry]: each owned free DoF at its first holder, and -1 elsewhere.
Buffer<LocalIndex> served_dofs(const ConstrainedDofs& field) {
  constexpr const char* label = "hexfree::transfer::fine_dofs";
  const DofMap& map = *field.dofs;
  const FirstHolders holders(map);
  const FirstHolders::Test is_first = holders.test();
  const DofRoles roles = field.constraints->roles();
  const CellDofs dofs = map.of_cells;
  Buffer<LocalIndex> served(map.context(), label, std::size_t(map.cells->size) * dofs.entries());
  LocalIndex* out = served.data();
  for_each_entry(
      map.context(), label, map.cells->size, dofs.entries(), KOKKOS_LAMBDA(LocalIndex cell, int entry) {
        const LocalIndex dof = dofs(cell, entry);
        out[std::int64_t{cell} * dofs.entries() + entry] = is_first(dof, cell, entry) && roles.is_free(dof) ? dof : -1;
      });
  return served;
}

/// Flags the owned constrained entries of the cover's layout.
DofFlags flag_constrained(const ConstrainedDofs& coarse, const Partitioner& layout) {
  const DofRoles roles = coarse.constraints->roles();
  const LocalIndex owned = layout.owned_size();
  return tabulate<std::uint8_t>(
      coarse.dofs->context(), "hexfree::transfer::constrained", layout.local_size(),
      KOKKOS_LAMBDA(LocalIndex dof) { return std::uint8_t{dof < owned && !roles.is_free(dof)}; });
}

/// A row for each entry of the cover, with its value in free coarse DoFs.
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
  context_.communicator().fail_together(function, [&] {
    fine_dofs_ = served_dofs(fine);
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
void Transfer<Number>::prolongate_add(const Vector<Number>& coarse, Vector<Number>& fine) const {
  if (context_.ranks() > 1) {
    covering_ = coarse;
    covering_.update_ghost_values();
  }
  TransferArguments<Number> work = arguments();
  work.coarse = context_.ranks() > 1 ? covering_.data() : coarse.data();
  work.fine = fine.data();
  prolongate_(context_.execution_space(), work);
}

template <Real Number>
void Transfer<Number>::restrict_difference(const Vector<Number>& b, const Vector<Number>& product,
                                           Vector<Number>& coarse) const {
  TransferArguments<Number> work = arguments();
  work.b = b.data();
  work.product = product.data();
  work.coarse_nodes = coarse_nodes_.data();
  restrict_(context_.execution_space(), work);
  if (context_.ranks() == 1) return multiply(context_, scatter_, coarse_nodes_.data(), coarse.data());
  covering_ = 0;
  covering_.zero_out_ghosts();
  multiply(context_, scatter_, coarse_nodes_.data(), covering_.data());
  covering_.compress();
  coarse = covering_;
}

template <Real Number>
std::size_t Transfer<Number>::bytes() const {
  return fine_dofs_.bytes() + child_.bytes() + gather_.bytes() + scatter_.bytes() + coarse_nodes_.bytes() +
         covering_.memory_consumption();
}

template class Transfer<float>;
template class Transfer<double>;

}  // namespace hexfree::detail
