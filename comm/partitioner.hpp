#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <hexfree/core/communicator.hpp>
#include <hexfree/core/types.hpp>

namespace hexfree {

/// @addtogroup parallel
/// @{

/// The global indices [begin, end).
struct IndexRange {
  GlobalIndex begin = 0;  ///< The first index.
  GlobalIndex end = 0;    ///< One past the last index.
};

/// How the entries of a vector are spread over the ranks. Rank r owns the range after that of rank r - 1.
/// Locally the owned entries come first, then the ghosts: copies of entries that other ranks own.
class Partitioner {
 public:
  /// A rank that this one exchanges values with, and its part [begin, end) of ghost_order() or shared_entries().
  struct Neighbour {
    int rank;          ///< The other rank.
    LocalIndex begin;  ///< The index of the neighbour's first entry in that list.
    LocalIndex end;    ///< One past the index of the neighbour's last entry.
  };

  /// Makes a layout in which this rank owns `owned_size` entries. `ghosts` lists global indices in any order, and
  /// ghosts[k] gets the local index owned_size + k. Collective. Throws Error on all ranks if a ghost is out of range,
  /// repeated or owned by this rank.
  Partitioner(const Communicator& communicator, GlobalIndex owned_size, std::vector<GlobalIndex> ghosts = {});

  /// The ranks that share the vector.
  const Communicator& communicator() const { return communicator_; }
  /// The number of entries of all ranks.
  GlobalIndex global_size() const { return rank_starts_.back(); }
  /// The global indices that this rank owns.
  IndexRange owned_range() const {
    return {rank_starts_[communicator_.rank()], rank_starts_[communicator_.rank() + 1]};
  }
  /// The number of entries that this rank owns.
  LocalIndex owned_size() const { return static_cast<LocalIndex>(owned_range().end - owned_range().begin); }
  /// The number of ghosts on this rank.
  LocalIndex ghost_size() const { return static_cast<LocalIndex>(ghosts_.size()); }
  /// The number of owned entries and ghosts on this rank.
  LocalIndex local_size() const { return owned_size() + ghost_size(); }
  /// The global index of each ghost.
  std::span<const GlobalIndex> ghosts() const { return ghosts_; }

  /// Whether this rank owns the entry with this global index.
  bool owns(GlobalIndex global) const { return global >= owned_range().begin && global < owned_range().end; }
  /// Whether this rank owns the entry with this global index, or has it as a ghost.
  bool holds(GlobalIndex global) const;
  /// The rank that owns the entry with this global index. Throws Error if the index is out of range.
  int owner(GlobalIndex global) const;
  /// The local index of the entry with this global index. Throws Error unless this rank owns it or has it as a ghost.
  LocalIndex global_to_local(GlobalIndex global) const;
  /// The global index of the owned entry or ghost with this local index. Throws Error if the index is out of range.
  GlobalIndex local_to_global(LocalIndex local) const;

  /// Whether every rank owns the same range in both partitioners. All ranks get the same answer, without communication.
  bool same_ranges(const Partitioner& other) const { return this == &other || rank_starts_ == other.rank_starts_; }
  /// Whether both partitioners have the same owned range and the same ghosts on this rank.
  bool same_layout(const Partitioner& other) const;

  /// Indices into ghosts(), sorted by the ghosts' global indices, and so by their owners.
  std::span<const LocalIndex> ghost_order() const { return ghost_order_; }
  /// The owners of this rank's ghosts, sorted by rank, each with its part of ghost_order().
  std::span<const Neighbour> ghost_owners() const { return ghost_owners_; }
  /// The local indices of the owned entries that other ranks have as ghosts, once for each such rank.
  std::span<const LocalIndex> shared_entries() const { return shared_entries_; }
  /// The ranks that have this rank's entries as ghosts, sorted by rank, each with its part of shared_entries().
  std::span<const Neighbour> ghost_holders() const { return ghost_holders_; }

 private:
  friend struct detail::Access;

  const std::uint64_t& internals() const { return hash_; }

  /// The index in ghosts(), or -1.
  LocalIndex find_ghost(GlobalIndex global) const;

  Communicator communicator_;
  std::vector<GlobalIndex> rank_starts_;
  std::vector<GlobalIndex> ghosts_;
  std::uint64_t hash_ = 0;  // Of the ranges and the ghost lists of all ranks.
  std::vector<LocalIndex> ghost_order_;
  std::vector<Neighbour> ghost_owners_;
  std::vector<LocalIndex> shared_entries_;
  std::vector<Neighbour> ghost_holders_;
};

/// @}

namespace detail {

/// Throws an Error of `function` unless the partitioner exists and has the communicator's ranks, in their order.
void check_partitioner(std::string_view function, const Communicator& communicator, const Partitioner* partitioner);

/// Throws an Error of `function` on all ranks if they give different partitioners. Collective.
void require_one_partitioner(std::string_view function, const Communicator& communicator,
                             const Partitioner& partitioner);

/// Whether same_layout holds on every rank. All ranks get the same answer, with no message, from a hash of 64 bits.
inline bool same_layout_on_all_ranks(const Partitioner& a, const Partitioner& b) {
  return a.same_ranges(b) && internals(a) == internals(b);
}

}  // namespace detail
}  // namespace hexfree
