#include <hexfree/comm/partitioner.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/mix_bits.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree {
namespace {

std::vector<Partitioner::Neighbour> runs_of(const std::vector<int>& ranks) {
  std::vector<Partitioner::Neighbour> runs;
  for (LocalIndex i = 0; i < static_cast<LocalIndex>(ranks.size()); ++i) {
    if (runs.empty() || runs.back().rank != ranks[i]) runs.push_back({ranks[i], i, i});
    ++runs.back().end;
  }
  return runs;
}

/// It depends on the order of the list, and on its length.
template <class Integer>
std::uint64_t hash_of(const std::vector<Integer>& list) {
  std::uint64_t hash = detail::mix_bits(list.size() + 1);
  for (const Integer entry : list) hash = detail::mix_bits(hash ^ static_cast<std::uint64_t>(entry));
  return hash;
}

}  // namespace

Partitioner::Partitioner(const Communicator& communicator, GlobalIndex owned_size, std::vector<GlobalIndex> ghosts)
    : communicator_(communicator), rank_starts_(communicator.all_gather(owned_size)), ghosts_(std::move(ghosts)) {
  rank_starts_.insert(rank_starts_.begin(), 0);
  std::partial_sum(rank_starts_.begin(), rank_starts_.end(), rank_starts_.begin());

  const int rank = communicator.rank();
  std::vector<GlobalIndex> sorted;
  std::vector<int> owners;
  communicator.fail_together("Partitioner", [&] {
    if (owned_size < 0) throw Error("Partitioner", "owned_size is ", owned_size, " on rank ", rank, ".");
    if (owned_size > max_local_size - static_cast<GlobalIndex>(ghosts_.size()))
      throw Error("Partitioner", "rank ", rank, " would hold ", owned_size, " entries and ", ghosts_.size(),
                  " ghosts, but the limit of local indices is ", max_local_size, ". Use more ranks.");
  });
  communicator.fail_together("Partitioner", [&] {
    ghost_order_.resize(ghosts_.size());
    std::iota(ghost_order_.begin(), ghost_order_.end(), 0);
    std::sort(ghost_order_.begin(), ghost_order_.end(),
              [&](LocalIndex a, LocalIndex b) { return ghosts_[a] < ghosts_[b]; });
    for (const LocalIndex k : ghost_order_) {
      const GlobalIndex ghost = ghosts_[k];
      const auto refuse = [&](const auto&... cause) {
        throw Error("Partitioner", "ghosts[", k, "] is ", ghost, " on rank ", rank, ", ", cause..., ".");
      };
      if (ghost < 0 || ghost >= global_size()) refuse("but the global size is ", global_size());
      if (owns(ghost)) refuse("which owns that entry");
      if (!sorted.empty() && sorted.back() == ghost) refuse("and is listed twice");
      sorted.push_back(ghost);
      owners.push_back(owner(ghost));
    }
  });

  hash_ = hash_of(communicator.all_gather(hash_of(ghosts_) ^ detail::mix_bits(owned_size)));
  const detail::Routing routing(communicator, owners);
  const std::vector<GlobalIndex> wanted = routing.send(sorted);
  communicator.fail_together("Partitioner", [&] {
    for (const GlobalIndex global : wanted) shared_entries_.push_back(global_to_local(global));
    ghost_owners_ = runs_of(owners);
    ghost_holders_ = runs_of(routing.sources());
  });
}

LocalIndex Partitioner::find_ghost(GlobalIndex global) const {
  const auto found = std::lower_bound(ghost_order_.begin(), ghost_order_.end(), global,
                                      [&](LocalIndex k, GlobalIndex value) { return ghosts_[k] < value; });
  return found != ghost_order_.end() && ghosts_[*found] == global ? *found : -1;
}

bool Partitioner::holds(GlobalIndex global) const { return owns(global) || find_ghost(global) >= 0; }

int Partitioner::owner(GlobalIndex global) const {
  if (global < 0 || global >= global_size())
    throw Error("Partitioner::owner", "global is ", global, ", but the global size is ", global_size(), ".");
  return static_cast<int>(std::upper_bound(rank_starts_.begin(), rank_starts_.end(), global) - rank_starts_.begin()) -
         1;
}

LocalIndex Partitioner::global_to_local(GlobalIndex global) const {
  if (owns(global)) return static_cast<LocalIndex>(global - owned_range().begin);
  const LocalIndex ghost = find_ghost(global);
  if (ghost < 0)
    throw Error("Partitioner::global_to_local", "global is ", global, ", which is neither in the range [",
                owned_range().begin, ", ", owned_range().end, ") of rank ", communicator_.rank(),
                " nor a ghost there.");
  return owned_size() + ghost;
}

GlobalIndex Partitioner::local_to_global(LocalIndex local) const {
  if (local < 0 || local >= local_size())
    throw Error("Partitioner::local_to_global", "local is ", local, ", but rank ", communicator_.rank(), " holds ",
                local_size(), " entries.");
  return local < owned_size() ? owned_range().begin + local : ghosts_[local - owned_size()];
}

bool Partitioner::same_layout(const Partitioner& other) const {
  return this == &other || (rank_starts_ == other.rank_starts_ && ghosts_ == other.ghosts_);
}

void detail::check_partitioner(std::string_view function, const Communicator& communicator,
                               const Partitioner* partitioner) {
  if (partitioner == nullptr) throw Error(function, "partitioner is null.");
  int relation = MPI_UNEQUAL;
  MPI_Comm_compare(communicator.get(), partitioner->communicator().get(), &relation);
  if (relation != MPI_IDENT && relation != MPI_CONGRUENT)
    throw Error(function, "the partitioner's ", partitioner->communicator().size(), " ranks are not the context's ",
                communicator.size(), " ranks. Create it with context.communicator().");
}

void detail::require_one_partitioner(std::string_view function, const Communicator& communicator,
                                     const Partitioner& partitioner) {
  if (!is_same_on_all_ranks(communicator, internals(partitioner)))
    throw Error(function, "the ranks give different partitioners. Pass the one that they have made together.");
}

}  // namespace hexfree
