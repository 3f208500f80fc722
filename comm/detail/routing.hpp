#pragma once

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include <hexfree/comm/detail/records.hpp>

namespace hexfree::detail {

/// Sends set-up records on the host to given ranks, and carries one answer back for each.
/// Records arrive by sending rank, and within a rank in the order in which they were given.
class Routing {
 public:
  /// Record i goes to rank destinations[i]. Collective, as are send and reply. All three throw on all ranks if one
  /// runs out of memory.
  Routing(const Communicator& comm, std::span<const int> destinations)
      : comm_(comm), sent_(comm.size()), received_(comm.size()) {
    for (const int rank : destinations) ++sent_[rank];
    MPI_Alltoall(sent_.data(), 1, MPI_INT, received_.data(), 1, MPI_INT, comm.get());
    const GlobalIndex most = comm.max(std::max(total(received_), static_cast<GlobalIndex>(destinations.size())));
    if (most > std::numeric_limits<int>::max())
      throw Error("Routing", "one rank would handle ", most, " set-up records, past the limit of MPI. Use more ranks.");
    comm.fail_together("Routing", [&] { slots_.resize(destinations.size()); });
    std::vector<int> next = starts(sent_);
    for (std::size_t i = 0; i < destinations.size(); ++i) slots_[i] = next[destinations[i]]++;
  }

  /// The rank that sent each arriving record.
  std::vector<int> sources() const {
    std::vector<int> ranks;
    for (int rank = 0; rank < comm_.size(); ++rank) ranks.insert(ranks.end(), received_[rank], rank);
    return ranks;
  }

  /// A record is `width` consecutive values. Returns the records that arrive.
  template <class T>
  std::vector<T> send(const std::vector<T>& records, std::size_t width = 1) const {
    std::vector<T> sorted, arrived;
    allocate(sorted, arrived, total(received_), width);
    for (std::size_t i = 0; i < slots_.size(); ++i)
      std::copy_n(records.data() + i * width, width, sorted.data() + slots_[i] * width);
    exchange(sorted, arrived, width, sent_, received_);
    return arrived;
  }

  /// Takes an answer for each record that arrived. Returns the answer to each record that was sent.
  template <class T>
  std::vector<T> reply(const std::vector<T>& answers, std::size_t width = 1) const {
    std::vector<T> sorted, result;
    allocate(sorted, result, total(sent_), width);
    exchange(answers, sorted, width, received_, sent_);
    for (std::size_t i = 0; i < slots_.size(); ++i)
      std::copy_n(sorted.data() + slots_[i] * width, width, result.data() + i * width);
    return result;
  }

 private:
  static GlobalIndex total(const std::vector<int>& counts) {
    return std::accumulate(counts.begin(), counts.end(), GlobalIndex{0});
  }

  static std::vector<int> starts(const std::vector<int>& counts) {
    std::vector<int> result(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), result.begin(), 0);
    return result;
  }

  /// Makes room for the records of this rank in the order of their destinations, and for a result of `count` records.
  template <class T>
  void allocate(std::vector<T>& sorted, std::vector<T>& result, std::size_t count, std::size_t width) const {
    const std::size_t bytes = (slots_.size() + count) * width * sizeof(T);
    require_host_bytes(comm_, "Routing", "an exchange of set-up records", static_cast<double>(bytes));
    comm_.fail_together("Routing", [&] {
      sorted.resize(slots_.size() * width);
      result.resize(count * width);
    });
  }

  template <class T>
  void exchange(const std::vector<T>& out, std::vector<T>& in, std::size_t width, const std::vector<int>& out_counts,
                const std::vector<int>& in_counts) const {
    static_assert(std::is_trivially_copyable_v<T>);
    const RecordType record(sizeof(T) * width);
    MPI_Alltoallv(out.data(), out_counts.data(), starts(out_counts).data(), record.get(), in.data(), in_counts.data(),
                  starts(in_counts).data(), record.get(), comm_.get());
  }

  Communicator comm_;
  std::vector<int> slots_;  // Each record's place among those sorted by destination.
  std::vector<int> sent_;
  std::vector<int> received_;
};

}  // namespace hexfree::detail
