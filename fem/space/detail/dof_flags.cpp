#include <hexfree/fem/space/detail/dof_flags.hpp>

#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/space/detail/dofs_by_id.hpp>
#include <hexfree/fem/space/detail/owner_messages.hpp>

namespace hexfree::detail {
namespace {

void flag_dofs(const Context& context, const Buffer<DofOfId>& listed, std::uint8_t* flags) {
  const DofOfId* list = listed.data();
  for_each_index(
      context, "hexfree::constraints::boundary", listed.size(), KOKKOS_LAMBDA(std::int64_t k) {
        if (list[k].position >= 0) flags[list[k].dof] = 1;
      });
}

}  // namespace

AtOwners send_to_owners(std::string_view function, const Partitioner& partitioner, std::span<const GlobalIndex> dofs) {
  const Communicator& comm = partitioner.communicator();
  std::vector<GlobalIndex> sent;
  std::vector<int> owners;
  comm.fail_together(function, [&] {
    sent.assign(dofs.begin(), dofs.end());
    owners.reserve(dofs.size());
    for (const GlobalIndex dof : dofs) owners.push_back(partitioner.owner(dof));
  });
  AtOwners result{{comm, owners}, {}};
  const std::vector<GlobalIndex> arrived = result.routing.send(sent);
  comm.fail_together(function, [&] {
    for (const GlobalIndex dof : arrived) result.arrived.push_back(partitioner.global_to_local(dof));
  });
  return result;
}

void flag_listed(const Context& context, const LocalIndex* list, std::size_t count, const DofFlags& flags) {
  std::uint8_t* flag = flags.data();
  for_each_index(
      context, "hexfree::constraints::flag", count, KOKKOS_LAMBDA(std::int64_t k) { flag[list[k]] = 1; });
}

void flag_boundary(std::string_view function, const DofMap& dofs, const DirichletBoundary& boundary,
                   const DofFlags& flags) {
  const std::vector<int> ids = checked_boundary_ids(function, *dofs.cells, boundary.ids, Parts::allowed);
  const Communicator& comm = dofs.context().communicator();
  const int all = dofs.element.components;
  std::vector<int> components(all);
  std::iota(components.begin(), components.end(), 0);
  if (!boundary.components.empty()) components = sorted_distinct(boundary.components);
  comm.fail_together(function, [&] {
    for (const int component : components)
      if (component < 0 || component >= all)
        throw Error(function, "a boundary fixes component ", component, ", but the space has ", all, ".");
    flag_dofs(dofs.context(), dofs_of_ids(dofs, ids, components), flags.data());
  });
  require_same_on_all_ranks(comm, function, "components that a boundary fixes", components);
}

void flag_at_owners(std::string_view function, const Context& context, const Partitioner& partitioner,
                    const DofFlags& flags, std::vector<GlobalIndex> more) {
  context.communicator().fail_together(function, [&] {
    const std::vector<std::uint8_t> of_ghosts =
        to_host(context, flags.data() + partitioner.owned_size(), partitioner.ghost_size());
    for (LocalIndex k = 0; k < partitioner.ghost_size(); ++k)
      if (of_ghosts[k] != 0) more.push_back(partitioner.ghosts()[k]);
  });
  const std::vector<LocalIndex> arrived = send_to_owners(function, partitioner, more).arrived;
  context.communicator().fail_together(
      function, [&] { set_entries_at(context, flags.data(), arrived, std::vector<std::uint8_t>(arrived.size(), 1)); });
}

void copy_flags_to_ghosts(std::string_view function, const Context& context, const Partitioner& partitioner,
                          const DofFlags& flags) {
  const AtOwners asked = send_to_owners(function, partitioner, partitioner.ghosts());
  std::vector<std::uint8_t> answers;
  context.communicator().fail_together(function, [&] { answers = entries_at(context, flags.data(), asked.arrived); });
  copy_to_device<std::uint8_t>(context, asked.routing.reply(answers), flags.data() + partitioner.owned_size());
}

}  // namespace hexfree::detail
