#pragma once

#include <algorithm>
#include <limits>
#include <numeric>
#include <type_traits>
#include <vector>

#include <hexfree/comm/detail/records.hpp>
#include <hexfree/comm/partitioner.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree::detail {

/// This rank's share of `total` items. The first total % ranks ranks get one more.
inline IndexRange even_range(const Communicator& comm, GlobalIndex total) {
  const auto start = [&](GlobalIndex rank) {
    return rank * (total / comm.size()) + std::min(rank, total % comm.size());
  };
  return {start(comm.rank()), start(comm.rank() + 1)};
}

/// The rank whose even_range holds the item.
inline int even_owner(const Communicator& comm, GlobalIndex total, GlobalIndex item) {
  const GlobalIndex share = total / comm.size();
  const GlobalIndex larger = total % comm.size();
  return static_cast<int>(item < larger * (share + 1) ? item / (share + 1) : (item - larger) / share);
}

/// The numbers of this rank's `count` items when those of all ranks are numbered in rank order. Collective.
inline IndexRange consecutive_range(const Communicator& comm, GlobalIndex count) {
  GlobalIndex end = count;
  MPI_Scan(&count, &end, 1, MPI_INT64_T, MPI_SUM, comm.get());
  return {end - count, end};
}

template <class T>
std::vector<T> sorted_distinct(std::vector<T> list) {
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
  return list;
}

/// Brings each rank a run of a distributed list. The runs that the ranks hold rise with the rank, and may overlap.
class RangeFetch {
 public:
  /// Collective, as is operator().
  RangeFetch(const Communicator& comm, IndexRange held, IndexRange wanted)
      : comm_(comm), size_(wanted.end - wanted.begin) {
    std::vector<IndexRange> sources = comm.all_gather(held);
    const std::vector<IndexRange> targets = comm.all_gather(wanted);
    GlobalIndex covered = 0;
    for (int rank = 0; rank < comm.size(); ++rank) {
      moves_ = moves_ || sources[rank].begin != targets[rank].begin || sources[rank].end != targets[rank].end;
      sources[rank].begin = std::max(sources[rank].begin, covered);
      covered = std::max(covered, sources[rank].end);
    }
    for (int rank = 0; rank < comm.size(); ++rank) {
      sent_.add_overlap(sources[comm.rank()], targets[rank], held.begin);
      received_.add_overlap(sources[rank], wanted, wanted.begin);
    }
  }

  /// Whether any rank wants another run than it holds.
  bool moves() const { return moves_; }

  /// An item is `width` consecutive values.
  template <class T>
  std::vector<T> operator()(const std::vector<T>& held, std::size_t width = 1) const {
    static_assert(std::is_trivially_copyable_v<T>);
    require_host_bytes(comm_, "Mesh", "moving cells between ranks", static_cast<double>(size_ * width * sizeof(T)));
    std::vector<T> wanted;
    comm_.fail_together("Mesh", [&] { wanted.resize(size_ * width); });
    const RecordType item(sizeof(T) * width);
    MPI_Alltoallv(held.data(), sent_.counts.data(), sent_.starts.data(), item.get(), wanted.data(),
                  received_.counts.data(), received_.starts.data(), item.get(), comm_.get());
    return wanted;
  }

 private:
  struct Parts {
    std::vector<int> counts;
    std::vector<int> starts;

    void add_overlap(IndexRange a, IndexRange b, GlobalIndex origin) {
      const GlobalIndex begin = std::max(a.begin, b.begin);
      const GlobalIndex count = std::max<GlobalIndex>(std::min(a.end, b.end) - begin, 0);
      counts.push_back(static_cast<int>(count));
      starts.push_back(count > 0 ? static_cast<int>(begin - origin) : 0);
    }
  };

  Communicator comm_;
  GlobalIndex size_;
  bool moves_ = false;
  Parts sent_;
  Parts received_;
};

}  // namespace hexfree::detail
