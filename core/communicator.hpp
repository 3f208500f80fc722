#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include <hexfree/core/detail/access.hpp>
#include <hexfree/core/types.hpp>

namespace hexfree {
namespace detail {
struct Ranks;
}

/// @addtogroup parallel
/// @{

/// A private duplicate of an MPI communicator. Copies share it, and the last one frees it unless MPI has ended.
/// An MPI error on the duplicate ends the job, whatever the error handler of the original.
class Communicator {
 public:
  /// Duplicates `comm`. Collective. Throws Error if MPI is not running, or if `comm` is null.
  explicit Communicator(MPI_Comm comm);

  /// The MPI handle of the duplicate. Do not free it.
  MPI_Comm get() const { return comm_; }
  /// This process's rank.
  int rank() const { return rank_; }
  /// The number of ranks.
  int size() const { return size_; }

  /// The sum of `value` over all ranks. T is a floating-point or signed integer type. Collective.
  template <class T>
  T sum(T value) const {
    return reduce(value, MPI_SUM);
  }
  /// The least `value` of all ranks. T is a floating-point or signed integer type. Collective.
  template <class T>
  T min(T value) const {
    return reduce(value, MPI_MIN);
  }
  /// The greatest `value` of all ranks. T is a floating-point or signed integer type. Collective.
  template <class T>
  T max(T value) const {
    return reduce(value, MPI_MAX);
  }

  /// Every rank's value, in rank order. T must be trivially copyable. Collective.
  template <class T>
  std::vector<T> all_gather(const T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> values(size_);
    MPI_Allgather(&value, sizeof(T), MPI_BYTE, values.data(), sizeof(T), MPI_BYTE, get());
    return values;
  }

  /// Calls `work`, which must not communicate, so that either all ranks throw or none does. If `work` throws on any
  /// rank, all ranks throw the Error of the lowest such rank. Other standard exceptions become an Error that names
  /// `function`. An exception of any other type propagates unchanged on its own rank, and is an Error on the others.
  /// Collective.
  void fail_together(std::string_view function, const std::function<void()>& work) const;

 private:
  friend struct detail::Access;

  const std::shared_ptr<detail::Ranks>& internals() const { return ranks_; }

  template <class T>
  T reduce(T value, MPI_Op operation) const {
    static_assert(std::is_floating_point_v<T> || std::is_signed_v<T>, "reductions take signed numbers");
    std::conditional_t<std::is_floating_point_v<T>, double, GlobalIndex> wide = value;
    if (size_ > 1)
      MPI_Allreduce(MPI_IN_PLACE, &wide, 1, std::is_floating_point_v<T> ? MPI_DOUBLE : MPI_INT64_T, operation, get());
    return static_cast<T>(wide);
  }

  std::shared_ptr<detail::Ranks> ranks_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

/// @}

}  // namespace hexfree
