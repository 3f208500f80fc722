#include <hexfree/fem/multigrid/detail/levels/lower_degree.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/listed_entries.hpp>
#include <hexfree/fem/space/detail/dof_flags.hpp>
#include <hexfree/fem/space/detail/owner_messages.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* lower_function = "make_multigrid";
constexpr const char* lower_label = "hexfree::Multigrid::lower_degree";

/// [cell][coarse node]: the local index of component 0 at the fine node that it stands for.
Buffer<LocalIndex> find_stand_ins(const DofMap& fine, const Element& coarse) {
  const Partitioner& layout = *fine.partitioner;
  const Buffer<GlobalIndex> ghost_buffer =
      to_device(fine.context(), lower_label, std::vector<GlobalIndex>(layout.ghosts().begin(), layout.ghosts().end()));
  const GlobalIndex* ghosts = ghost_buffer.data();
  const GlobalIndex first = layout.owned_range().begin;
  const LocalIndex owned = layout.owned_size();
  const CellDofs dofs = fine.of_cells;
  const int dim = coarse.dim;
  const int p = fine.element.degree;
  const int q = coarse.degree;
  const int nodes = coarse.nodes_per_cell();
  return tabulate<LocalIndex>(
      fine.context(), lower_label, std::int64_t{fine.cells->size} * nodes, KOKKOS_LAMBDA(std::int64_t item) {
        LocalIndex best = -1;
        GlobalIndex least = 0;
        // Bit d of `choice` says which way a tie in direction d is rounded.
        for (int choice = 0; choice < 1 << dim; ++choice) {
          int node = 0;
          for (int d = 0, rest = static_cast<int>(item % nodes); d < dim; ++d, rest /= q + 1)
            node += (2 * (rest % (q + 1)) * p + q - (choice >> d & 1)) / (2 * q) * power(p + 1, d);
          const LocalIndex dof = dofs(static_cast<LocalIndex>(item / nodes), node);
          const GlobalIndex global = dof < owned ? first + dof : ghosts[dof - owned];
          if (best >= 0 && global >= least) continue;
          best = dof;
          least = global;
        }
        return best;
      });
}

/// [fine DoF]: how many flagged ones come before it. The owned ones come first, so this numbers the coarse nodes.
Buffer<LocalIndex> count_flagged(const Context& context, const DofFlags& flags) {
  const std::uint8_t* flag = flags.data();
  const auto size = static_cast<std::int64_t>(flags.size());
  Buffer<LocalIndex> counts = tabulate<LocalIndex>(
      context, lower_label, size + 1, KOKKOS_LAMBDA(std::int64_t dof) { return dof < size ? flag[dof] : 0; });
  counts_to_starts(context, counts);
  return counts;
}

Buffer<LocalIndex> coarse_indices(const Context& context, const Element& coarse, const Buffer<LocalIndex>& stand_ins,
                                  const Buffer<LocalIndex>& node_numbers) {
  const LocalIndex* stand_in = stand_ins.data();
  const LocalIndex* number = node_numbers.data();
  const int nodes = coarse.nodes_per_cell();
  const int components = coarse.components;
  return tabulate<LocalIndex>(
      context, "hexfree::DofMap::indices", stand_ins.size() * components, KOKKOS_LAMBDA(std::int64_t k) {
        const std::int64_t array = k / nodes;
        return static_cast<LocalIndex>(number[stand_in[array / components * nodes + k % nodes]] * components +
                                       array % components);
      });
}

}  // namespace

std::shared_ptr<const DofMap> lower_degree(const DofMap& fine) {
  const Region region(lower_label);
  const Context& context = fine.context();
  const Communicator& comm = context.communicator();
  const Partitioner& layout = *fine.partitioner;
  const Element coarse{fine.element.dim, std::max(1, fine.element.degree / 2), fine.element.components};
  Buffer<LocalIndex> stand_ins;
  DofFlags flags;
  comm.fail_together(lower_function, [&] {
    stand_ins = find_stand_ins(fine, coarse);
    flags = filled<std::uint8_t>(context, lower_label, layout.local_size(), 0);
    flag_listed(context, stand_ins.data(), stand_ins.size(), flags);
  });
  flag_at_owners(lower_function, context, layout, flags);

  Buffer<LocalIndex> numbers;
  GlobalIndex owned_nodes = 0;
  std::vector<GlobalIndex> fine_ghosts;
  comm.fail_together(lower_function, [&] {
    numbers = count_flagged(context, flags);
    owned_nodes = to_host(context, numbers.data() + layout.owned_size(), 1).front();
    const std::vector<std::uint8_t> used = to_host(context, flags.data() + layout.owned_size(), layout.ghost_size());
    for (LocalIndex k = 0; k < layout.ghost_size(); ++k)
      if (used[k] != 0) fine_ghosts.push_back(layout.ghosts()[k]);
  });
  const GlobalIndex first_node = consecutive_range(comm, owned_nodes).begin;
  const AtOwners asked = send_to_owners(lower_function, layout, fine_ghosts);
  std::vector<GlobalIndex> answers;
  comm.fail_together(lower_function, [&] {
    for (const LocalIndex node : entries_at(context, numbers.data(), asked.arrived))
      for (int c = 0; c < coarse.components; ++c) answers.push_back((first_node + node) * coarse.components + c);
  });
  auto partitioner = std::make_shared<const Partitioner>(comm, owned_nodes * coarse.components,
                                                         asked.routing.reply(answers, coarse.components));
  std::shared_ptr<const DofMap> result;
  comm.fail_together(lower_function, [&] {
    result = std::make_shared<const DofMap>(fine.cells, coarse, std::move(partitioner),
                                            coarse_indices(context, coarse, stand_ins, numbers));
  });
  return result;
}

}  // namespace hexfree::detail
