#include <hexfree/fem/space/detail/served_dofs.hpp>

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/space/detail/first_holders.hpp>
#include <hexfree/fem/space/detail/owner_messages.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* served_function = "ServedDofs";

/// Leaves the ghosts a holder only where their owner has none, and then on one rank. Returns whether any is left, on
/// any rank. Collective.
bool settle_ghosts(const DofMap& map, const FirstHolders& holders) {
  const Context& context = map.context();
  const Communicator& comm = context.communicator();
  const Partitioner& layout = *map.partitioner;
  std::uint64_t* of_ghosts = holders.keys() + layout.owned_size();
  std::vector<std::uint64_t> keys;
  std::vector<GlobalIndex> offered;
  comm.fail_together(served_function, [&] {
    keys = to_host(context, of_ghosts, layout.ghost_size());
    for (LocalIndex k = 0; k < layout.ghost_size(); ++k)
      if (keys[k] != FirstHolders::none) offered.push_back(layout.ghosts()[k]);
  });
  const AtOwners offers = send_to_owners(served_function, layout, offered);
  std::set<LocalIndex> taken;
  std::vector<std::uint8_t> accepted;
  comm.fail_together(served_function, [&] {
    const std::vector<std::uint64_t> own = entries_at(context, holders.keys(), offers.arrived);
    for (std::size_t k = 0; k < own.size(); ++k)
      accepted.push_back(own[k] == FirstHolders::none && taken.insert(offers.arrived[k]).second ? 1 : 0);
  });
  accepted = offers.routing.reply(accepted);
  auto answer = accepted.begin();
  for (std::uint64_t& key : keys)
    if (key != FirstHolders::none && *answer++ == 0) key = FirstHolders::none;
  copy_to_device<std::uint64_t>(context, keys, of_ghosts);
  return comm.max(std::ssize(taken)) > 0;
}

Buffer<LocalIndex> dofs_at_holders(const DofMap& map, const FirstHolders& holders) {
  constexpr const char* label = "hexfree::transfer::fine_dofs";
  const FirstHolders::Test is_first = holders.test();
  const CellDofs dofs = map.of_cells;
  Buffer<LocalIndex> served(map.context(), label, std::size_t(map.cells->size) * dofs.entries());
  LocalIndex* out = served.data();
  for_each_entry(
      map.context(), label, map.cells->size, dofs.entries(), KOKKOS_LAMBDA(LocalIndex cell, int entry) {
        const LocalIndex dof = dofs(cell, entry);
        out[std::int64_t{cell} * dofs.entries() + entry] = is_first(dof, cell, entry) ? dof : -1;
      });
  return served;
}

}  // namespace

ServedDofs::ServedDofs(const DofMap& dofs) {
  const Communicator& comm = dofs.context().communicator();
  const bool with_ghosts = !dofs.cells->mesh && comm.size() > 1;
  FirstHolders holders;
  comm.fail_together(served_function, [&] { holders = FirstHolders(dofs, with_ghosts); });
  has_ghosts = with_ghosts && settle_ghosts(dofs, holders);
  comm.fail_together(served_function, [&] { of_cells = dofs_at_holders(dofs, holders); });
}

}  // namespace hexfree::detail
