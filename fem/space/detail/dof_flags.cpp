#include <hexfree/fem/space/detail/dof_flags.hpp>

#include <algorithm>
#include <numeric>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/detail/listed_entries.hpp>

namespace hexfree::detail {
namespace {

/// The way of some global indices to their owners, and the local indices that arrive at this rank.
struct AtOwners {
  Routing routing;
  std::vector<LocalIndex> arrived;
};

AtOwners send_to_owners(const Partitioner& partitioner, const std::vector<GlobalIndex>& dofs) {
  std::vector<int> owners;
  owners.reserve(dofs.size());
  for (const GlobalIndex dof : dofs) owners.push_back(partitioner.owner(dof));
  AtOwners result{{partitioner.communicator(), owners}, {}};
  for (const GlobalIndex dof : result.routing.send(dofs)) result.arrived.push_back(partitioner.global_to_local(dof));
  return result;
}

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
  return sorted_distinct(ids);
}

void flag_boundary(std::string_view function, const DofMap& dofs, const DirichletBoundary& boundary,
                   const DofFlags& flags) {
  const std::vector<int> ids = checked_boundary_ids(function, *dofs.cells, boundary.ids);
  dofs.context().communicator().fail_together(function, [&] {
    const int all = dofs.element.components;
    for (const int component : boundary.components)
      if (component < 0 || component >= all)
        throw Error(function, "a boundary fixes component ", component, ", but the space has ", all, ".");
    std::vector<int> every(all);
    std::iota(every.begin(), every.end(), 0);
    flag_faces(dofs, ids, boundary.components.empty() ? every : boundary.components, flags.data());
  });
}

void flag_at_owners(std::string_view function, const Context& context, const Partitioner& partitioner,
                    const DofFlags& flags, std::vector<GlobalIndex> more) {
  context.communicator().fail_together(function, [&] {
    const std::vector<std::uint8_t> of_ghosts =
        to_host(context, flags.data() + partitioner.owned_size(), partitioner.ghost_size());
    for (LocalIndex k = 0; k < partitioner.ghost_size(); ++k)
      if (of_ghosts[k] != 0) more.push_back(partitioner.ghosts()[k]);
  });
  const std::vector<LocalIndex> arrived = send_to_owners(partitioner, more).arrived;
  context.communicator().fail_together(
      function, [&] { set_entries_at(context, flags.data(), arrived, std::vector<std::uint8_t>(arrived.size(), 1)); });
}

void copy_flags_to_ghosts(std::string_view function, const Context& context, const Partitioner& partitioner,
                          const DofFlags& flags) {
  const AtOwners asked = send_to_owners(partitioner, {partitioner.ghosts().begin(), partitioner.ghosts().end()});
  std::vector<std::uint8_t> answers;
  context.communicator().fail_together(function, [&] { answers = entries_at(context, flags.data(), asked.arrived); });
  copy_to_device<std::uint8_t>(context, asked.routing.reply(answers), flags.data() + partitioner.owned_size());
}

}  // namespace hexfree::detail
