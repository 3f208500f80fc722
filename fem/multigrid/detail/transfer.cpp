#include <hexfree/fem/multigrid/detail/transfer.hpp>

#include <hexfree/fem/element/detail/hanging_rows.hpp>
#include <hexfree/fem/space/detail/cell_nodes.hpp>

namespace hexfree::detail {
namespace {

/// Each owned free DoF, at the first node that holds it and does not hang.
std::vector<LocalIndex> served_dofs(const CellLayout& layout) {
  const LocalCells& cells = *layout.cells;
  const int n = cells.degree + 1;
  const int nodes = power(n, cells.dim);
  const int entries = layout.entries_per_cell();
  std::vector<DofRole> roles = layout.constraints->roles;
  std::fill(roles.begin() + cells.partitioner->owned_size(), roles.end(), DofRole::dependent);
  std::vector<LocalIndex> dofs = cells.dof_indices;
  for (LocalIndex cell = 0; cell < cells.size; ++cell) {
    const HangingCode code = hanging_code_of(cells, cell);
    for (int e = 0; e < entries; ++e) {
      LocalIndex& dof = dofs[std::size_t(cell) * entries + e];
      const bool hangs =
          code != 0 && node_hangs(code, std::min(cells.dim, 3), cells.degree, node_indices(n, e % nodes).data());
      if (hangs || std::exchange(roles[dof], DofRole::dependent) != DofRole::free) dof = -1;
    }
  }
  return dofs;
}

/// Nonzero for the constrained entries of the cover's layout, ghosts included. Collective.
std::vector<float> constrained_in_cover(const CellLayout& coarse, const CoarseCover& cover) {
  std::vector<float> owned(cover.partitioner->owned_size());
  for (std::size_t dof = 0; dof < owned.size(); ++dof)
    owned[dof] = coarse.constraints->roles[dof] == DofRole::free ? 0 : 1;
  Vector<float> flags(coarse.context, cover.partitioner);
  flags.import_from(owned);
  flags.update_ghost_values();
  return to_host(coarse.context, flags.data(), flags.local_size());
}

HostRows coarse_node_rows(const LocalCells& coarse, const CoarseCover& cover, const std::vector<float>& constrained) {
  const HangingRows hanging(coarse.dim, coarse.degree);
  const int nodes = power(coarse.degree + 1, coarse.dim);
  const auto is_free = [&](LocalIndex dof) { return constrained[dof] == 0; };
  HostRows rows;
  rows.reserve(cover.dof_indices.size());
  for (std::size_t array = 0; array < cover.dof_indices.size() / nodes; ++array) {
    const HangingCode code = cover.hanging_codes.empty() ? 0 : cover.hanging_codes[array / coarse.components];
    for (int node = 0; node < nodes; ++node) hanging.append(code, &cover.dof_indices[array * nodes], node, rows);
  }
  rows.keep_columns(is_free);
  return rows;
}

}  // namespace

template <Real Number>
Transfer<Number>::Transfer(const CellLayout& fine, const CellLayout& coarse, const CoarseCover& cover)
    : context_(fine.context),
      components_(fine.cells->components),
      prolongate_(transfer_kernel<Number>(fine.cells->dim, fine.cells->degree, false)),
      restrict_(transfer_kernel<Number>(fine.cells->dim, fine.cells->degree, true)) {
  const std::vector<float> constrained = constrained_in_cover(coarse, cover);
  if (context_.ranks() > 1) {
    covering_.reinit(context_, cover.partitioner);
    covering_.update_ghost_values();  // The first exchange allocates.
  }
  context_.communicator().fail_together("make_multigrid", [&] {
    fine_dofs_ = to_device(context_, "hexfree::transfer::fine_dofs", served_dofs(fine));
    child_ = to_device(context_, "hexfree::transfer::child", cover.child);
    const HostRows rows = coarse_node_rows(*coarse.cells, cover, constrained);
    gather_ = {context_, rows};
    scatter_ = {context_, rows.transposed()};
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
  if (context_.ranks() == 1) return scatter_.multiply(context_, coarse_nodes_.data(), coarse.data());
  covering_ = 0;
  covering_.zero_out_ghosts();
  scatter_.multiply(context_, coarse_nodes_.data(), covering_.data());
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
