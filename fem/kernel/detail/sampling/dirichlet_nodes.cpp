#include <hexfree/fem/kernel/detail/sampling/dirichlet_nodes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include <hexfree/fem/kernel/detail/data/point_store.hpp>
#include <hexfree/fem/space/detail/dofs_by_id.hpp>
#include <hexfree/fem/space/detail/first_holders.hpp>
#include <hexfree/fem/space/detail/owner_messages.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* nodes_label = "hexfree::dirichlet_nodes";

NodeList unset_nodes(const Context& context, std::size_t size) {
  return {{context, nodes_label, size}, {context, nodes_label, size}, {context, nodes_label, size}};
}

NodeList list_dirichlet_nodes(const Restriction& restriction) {
  const Context& context = restriction.context();
  const Buffer<LocalIndex>& candidates = restriction.constraints->constrained;
  if (candidates.empty()) return {};
  const FirstHolders holders(*restriction.dofs);
  const Buffer<LocalIndex> places = places_of_cells(*restriction.schedule);
  const LocalIndex* constrained = candidates.data();
  const std::uint64_t* keys = holders.keys();
  const DofRoles roles = restriction.constraints->roles();
  const Buffer<LocalIndex> chosen = select(
      context, nodes_label, candidates.size(), KOKKOS_LAMBDA(std::int64_t k) {
        return roles.is_dirichlet(constrained[k]) && keys[constrained[k]] != FirstHolders::none;
      });

  NodeList list = unset_nodes(context, chosen.size());
  const LocalIndex* choice = chosen.data();
  const LocalIndex* place_of = places.data();
  const int nodes = restriction.element().nodes_per_cell();
  LocalIndex* dofs = list.dofs.data();
  PointPick* picks = list.picks.data();
  int* components = list.components.data();
  for_each_index(
      context, nodes_label, list.size(), KOKKOS_LAMBDA(LocalIndex k) {
        dofs[k] = constrained[choice[k]];
        const int entry = FirstHolders::entry_of(keys[dofs[k]]);
        picks[k] = {place_of[FirstHolders::cell_of(keys[dofs[k]])], entry % nodes};
        components[k] = entry / nodes;
      });
  return list;
}

std::vector<DofOfId> ghosts_among(const Context& context, const Buffer<DofOfId>& listed, LocalIndex owned) {
  const DofOfId* list = listed.data();
  const Buffer<std::int64_t> places = select<std::int64_t>(
      context, nodes_label, listed.size(),
      KOKKOS_LAMBDA(std::int64_t k) { return list[k].position >= 0 && list[k].dof >= owned; });
  const std::int64_t* place = places.data();
  const auto entry = KOKKOS_LAMBDA(std::int64_t k) { return list[place[k]]; };
  return to_host(context, tabulate<DofOfId>(context, nodes_label, places.size(), entry));
}

/// A row for each id, whose columns are places in `all`.
SparseRows<float> rows_of_ids(const Context& context, const NodeList& all, const Buffer<DofOfId>& own,
                              const Buffer<DofOfId>& arrived, LocalIndex ids) {
  const DofOfId* first = own.data();
  const DofOfId* second = arrived.data();
  const auto first_size = static_cast<std::int64_t>(own.size());
  const LocalIndex* dofs = all.dofs.data();
  const LocalIndex size = all.size();
  const auto entry = KOKKOS_LAMBDA(std::int64_t k) { return k < first_size ? first[k] : second[k - first_size]; };
  const Buffer<DofOfId> both = tabulate<DofOfId>(context, nodes_label, own.size() + arrived.size(), entry);
  const DofOfId* list = both.data();
  SparseRows<float> id_of_entry = build_rows<float>(
      context, nodes_label, both.size(), false, KOKKOS_LAMBDA(LocalIndex k, RowWriter<float> & add) {
        const LocalIndex place = first_not_below(dofs, size, list[k].dof);
        if (list[k].position >= 0 && place < size && dofs[place] == list[k].dof) add(list[k].position);
      });
  id_of_entry.targets = tabulate<LocalIndex>(
      context, nodes_label, both.size(),
      KOKKOS_LAMBDA(std::int64_t k) { return first_not_below(dofs, size, list[k].dof); });
  return transposed(context, id_of_entry, ids, EmptyRows::keep);
}

NodeList nodes_at(const Context& context, const NodeList& all, const Buffer<LocalIndex>& places) {
  NodeList list = unset_nodes(context, places.size());
  const LocalIndex* place = places.data();
  const LocalIndex* all_dofs = all.dofs.data();
  const PointPick* all_picks = all.picks.data();
  const int* all_components = all.components.data();
  LocalIndex* dofs = list.dofs.data();
  PointPick* picks = list.picks.data();
  int* components = list.components.data();
  for_each_index(
      context, nodes_label, list.size(), KOKKOS_LAMBDA(LocalIndex k) {
        dofs[k] = all_dofs[place[k]];
        picks[k] = all_picks[place[k]];
        components[k] = all_components[place[k]];
      });
  return list;
}

}  // namespace

DirichletNodes::DirichletNodes(const Restriction& restriction)
    : restriction_(restriction),
      sampler_(restriction, gauss_lobatto(restriction.element().degree + 1)),
      all_(list_dirichlet_nodes(restriction)),
      ids_(all_ids(*restriction.dofs->cells)) {}

const NodeList& DirichletNodes::by_id(std::string_view function) const {
  if (!starts_.empty()) return by_id_;
  const Context& context = restriction_.context();
  const Partitioner& partitioner = *restriction_.constraints->partitioner;
  Buffer<DofOfId> own;
  std::vector<GlobalIndex> ghosts;
  std::vector<int> positions;
  context.communicator().fail_together(function, [&] {
    std::vector<int> components(restriction_.element().components);
    std::iota(components.begin(), components.end(), 0);
    own = dofs_of_ids(*restriction_.dofs, ids_, components);
    for (const DofOfId& ghost : ghosts_among(context, own, partitioner.owned_size())) {
      ghosts.push_back(partitioner.local_to_global(ghost.dof));
      positions.push_back(ghost.position);
    }
  });
  const AtOwners at_owners = send_to_owners(function, partitioner, ghosts);
  positions = at_owners.routing.send(positions);
  std::vector<LocalIndex> starts;
  context.communicator().fail_together(function, [&] {
    std::vector<DofOfId> arrived(positions.size());
    for (std::size_t k = 0; k < arrived.size(); ++k) arrived[k] = {positions[k], at_owners.arrived[k]};
    const SparseRows<float> rows =
        rows_of_ids(context, all_, own, to_device(context, nodes_label, arrived), static_cast<LocalIndex>(ids_.size()));
    by_id_ = nodes_at(context, all_, rows.columns);
    starts = to_host(context, rows.starts);
  });
  starts_ = std::move(starts);
  return by_id_;
}

std::pair<LocalIndex, LocalIndex> DirichletNodes::range_of(int id) const {
  const auto position = std::lower_bound(ids_.begin(), ids_.end(), id) - ids_.begin();
  return {starts_[position], starts_[position + 1]};
}

}  // namespace hexfree::detail
