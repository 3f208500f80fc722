#pragma once

#include <limits>
#include <numeric>
#include <type_traits>
#include <vector>

#include <hexfree/core/communicator.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/core/detail/mpi.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree::detail {

/// An MPI datatype of so many bytes.
class RecordType {
 public:
  explicit RecordType(std::size_t bytes) {
    check_mpi("RecordType", "MPI_Type_contiguous", MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &type_));
    check_mpi("RecordType", "MPI_Type_commit", MPI_Type_commit(&type_));
  }
  RecordType(const RecordType&) = delete;
  RecordType& operator=(const RecordType&) = delete;
  ~RecordType() { MPI_Type_free(&type_); }

  MPI_Datatype get() const { return type_; }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

/// The lists of all ranks, one after another. Collective.
template <class T>
std::vector<T> gather_lists(const Communicator& comm, const std::vector<T>& list) {
  static_assert(std::is_trivially_copyable_v<T>);
  const GlobalIndex total = comm.sum(static_cast<GlobalIndex>(list.size()));
  if (total > std::numeric_limits<int>::max())
    throw Error("gather_lists", "each rank would hold ", total, " records of the coarse mesh or the constraints, ",
                "past the limit of MPI. Start from a coarser mesh and refine it, or use fewer affine constraints.");
  const std::vector<int> counts = comm.all_gather(static_cast<int>(list.size()));
  std::vector<int> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  require_host_bytes(comm, "gather_lists", "a copy of the records of all ranks",
                     static_cast<double>(total) * sizeof(T));
  std::vector<T> all;
  comm.fail_together("gather_lists", [&] { all.resize(total); });
  const RecordType record(sizeof(T));
  MPI_Allgatherv(list.data(), counts[comm.rank()], record.get(), all.data(), counts.data(), starts.data(), record.get(),
                 comm.get());
  return all;
}

}  // namespace hexfree::detail
