#include <hexfree/fem/space/detail/interleaving.hpp>

#include <cstdint>

#include <hexfree/core/detail/parallel.hpp>

namespace hexfree::detail {
namespace {

bool has_other_index(const DofMap& map) {
  const CellDofs dofs = map.of_cells;
  const LocalIndex owned = map.partitioner->owned_size();
  const std::int64_t count = std::int64_t{map.cells->size} * dofs.entries();
  const auto differs = KOKKOS_LAMBDA(std::int64_t k) {
    const auto cell = static_cast<LocalIndex>(k / dofs.entries());
    const auto entry = static_cast<int>(k % dofs.entries());
    const LocalIndex dof = dofs(cell, entry);
    const int component = entry / dofs.nodes;
    return dof < owned && (dof % dofs.components != component || dof != dofs(cell, entry % dofs.nodes) + component);
  };
  return owned % dofs.components != 0 || first_where(map.context(), "hexfree::interleaving", count, differs) < count;
}

}  // namespace

bool interleaves_components(const DofMap& dofs) {
  if (dofs.cells->mesh || dofs.element.components == 1) return true;
  bool differs = false;
  dofs.context().communicator().fail_together("interleaves_components", [&] { differs = has_other_index(dofs); });
  return dofs.context().communicator().max(int{differs}) == 0;
}

}  // namespace hexfree::detail
