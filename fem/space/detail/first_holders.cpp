#include <hexfree/fem/space/detail/first_holders.hpp>

#include <cstdint>

namespace hexfree::detail {
namespace {

Buffer<std::uint64_t> find_first_holders(const DofMap& map, LocalIndex size) {
  constexpr const char* label = "hexfree::first_holders";
  Buffer<std::uint64_t> result = filled<std::uint64_t>(map.context(), label, size, FirstHolders::none);
  std::uint64_t* firsts = result.data();
  const CellDofs dofs = map.of_cells;
  const Element element = map.element;
  const HangingCode* codes = map.cells->hanging_codes.data();
  for_each_entry(
      map.context(), label, map.cells->size, dofs.entries(), KOKKOS_LAMBDA(LocalIndex cell, int entry) {
        const HangingCode code = code_or_zero(codes, cell);
        if (code != 0 && node_hangs(code, element.dim, element.degree, entry % dofs.nodes)) return;
        const LocalIndex dof = dofs(cell, entry);
        if (dof < size) atomic_lower(firsts + dof, FirstHolders::Test::key(cell, entry));
      });
  return result;
}

}  // namespace

FirstHolders::FirstHolders(const DofMap& dofs, bool with_ghosts)
    : firsts_(find_first_holders(dofs, with_ghosts ? dofs.partitioner->local_size() : dofs.partitioner->owned_size())) {
}

}  // namespace hexfree::detail
