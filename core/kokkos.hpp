#pragma once

// Kokkos, the spaces that hexfree runs in, and all that differs between Kokkos 3.4 and 5.
#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string>
#include <type_traits>

namespace hexfree {

/// @addtogroup start
/// @{

/// Where kernels run: the default execution space of the Kokkos build.
using ExecutionSpace = Kokkos::DefaultExecutionSpace;

/// The memory that holds vectors and operators: that of ExecutionSpace. This reference calls it device memory, also
/// with a host backend.
using MemorySpace = ExecutionSpace::memory_space;

/// A one-dimensional Kokkos View in MemorySpace.
template <class T>
using DeviceView = Kokkos::View<T*, MemorySpace>;

/// @}

namespace detail {

/// With unified memory the host can read a GPU's memory too, so access would be the wrong test.
inline constexpr bool runs_on_host = std::is_same_v<MemorySpace, Kokkos::HostSpace>;

/// Host memory that kernels can read and write in place.
#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

inline bool kokkos_has_ended() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return !Kokkos::is_initialized();
#endif
}

/// Waits for the instance. Kokkos Tools see the fence under `reason`, also where Kokkos itself reports none.
inline void fence(const ExecutionSpace& exec, const std::string& reason) {
#if KOKKOS_VERSION >= 30500
  exec.fence(reason);
#else
  const bool observed = Kokkos::Tools::profileLibraryLoaded();
  std::uint64_t handle = 0;
  if (observed) Kokkos::Tools::beginFence(reason, Kokkos::Tools::Experimental::device_id(exec), &handle);
  exec.fence();
  if (observed) Kokkos::Tools::endFence(handle);
#endif
}

/// Calls `routine(exec, arguments...)`, or `routine(arguments...)` where Kokkos Kernels takes no instance. Those
/// versions run on the default instance, so that a device must wait before and after.
template <class Routine, class... Arguments>
void call_kokkos_kernels(const ExecutionSpace& exec, const Routine& routine, const Arguments&... arguments) {
#if KOKKOS_VERSION >= 40200
  routine(exec, arguments...);
#else
  if (!runs_on_host) exec.fence();
  routine(arguments...);
  if (!runs_on_host) ExecutionSpace().fence();
#endif
}

/// A Kokkos Tools region that an exception also closes.
class Region {
 public:
  explicit Region(const char* name) : open_(Kokkos::Tools::profileLibraryLoaded()) {
    if (open_) Kokkos::Profiling::pushRegion(name);
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (open_) Kokkos::Profiling::popRegion();
  }

 private:
  bool open_;
};

/// The indices [0, count) on `exec`. The hint keeps large functors out of a buffer that makes the host wait.
inline auto index_range(const ExecutionSpace& exec, std::int64_t count) {
  return Kokkos::Experimental::require(
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>(exec, 0, count),
      Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// The part of a reduction functor that starts from `Value{}` and joins with `Value::join`.
template <class Value>
struct Reduction {
  using value_type = Value;
  KOKKOS_FUNCTION void init(Value& value) const { value = Value{}; }
#if KOKKOS_VERSION >= 30700
  KOKKOS_FUNCTION void join(Value& value, const Value& other) const { value.join(other); }
#else
  KOKKOS_FUNCTION void join(volatile Value& value, const volatile Value& other) const {
    const_cast<Value&>(value).join(const_cast<const Value&>(other));
  }
#endif
};

}  // namespace detail
}  // namespace hexfree
