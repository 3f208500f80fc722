#include <hexfree/fem/space/detail/dof_flags.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/space/detail/owner_messages.hpp>

namespace hexfree::detail {
namespace {

void flag_faces(const DofMap& map, const std::vector<int>& ids, const std::vector<int>& components,
                std::uint8_t* flags) {
  constexpr const char* label = "hexfree::constraints::boundary";
  const Buffer<int> id_buffer = readable_on_device(map.context(), label, ids);
  const int* wanted = id_buffer.data();
  const auto count = static_cast<int>(ids.size());
  const BoundaryFace* faces = map.cells->boundary_faces.data();
  const Element element = map.element;
  const CellDofs dofs = map.of_cells;
  for (const int component : components)
    for_each_entry(
        map.context(), label, static_cast<LocalIndex>(map.cells->boundary_faces.size()), element.nodes_per_face(),
        KOKKOS_LAMBDA(LocalIndex f, int k) {
          const BoundaryFace face = faces[f];
          const int position = first_not_below(wanted, count, face.id);
          if (position < count && wanted[position] == face.id)
            flags[dofs(face.cell, component * dofs.nodes + element.node_of_face(face.face, k))] = 1;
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

std::vector<int> checked_boundary_ids(std::string_view function, const CellSet& cells, const std::vector<int>& ids) {
  const std::vector<int>& known = cells.boundary_ids;
  cells.context.communicator().fail_together(function, [&] {
    for (const int id : ids) {
      if (std::binary_search(known.begin(), known.end(), id)) continue;
      std::string list;
      for (const int other : known) list += join(' ', other);
      throw Error(function, "no boundary face has the id ", id, ". The ids are:", list.empty() ? " none" : list, ".");
    }
  });
  std::vector<int> sorted = sorted_distinct(ids);
  require_same_on_all_ranks(cells.context.communicator(), function, "boundary ids", sorted);
  return sorted;
}

void flag_boundary(std::string_view function, const DofMap& dofs, const DirichletBoundary& boundary,
                   const DofFlags& flags) {
  const std::vector<int> ids = checked_boundary_ids(function, *dofs.cells, boundary.ids);
  const Communicator& comm = dofs.context().communicator();
  const int all = dofs.element.components;
  std::vector<int> components(all);
  std::iota(components.begin(), components.end(), 0);
  if (!boundary.components.empty()) components = sorted_distinct(boundary.components);
  comm.fail_together(function, [&] {
    for (const int component : components)
      if (component < 0 || component >= all)
        throw Error(function, "a boundary fixes component ", component, ", but the space has ", all, ".");
    flag_faces(dofs, ids, components, flags.data());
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
