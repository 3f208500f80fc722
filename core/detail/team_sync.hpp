#pragma once

// Waits within and between the teams of a launch. Each function has a form for CUDA and a portable one.
#include <thread>

#include <hexfree/core/detail/intrinsics.hpp>

namespace hexfree::detail {

/// The team's barrier. Kokkos's own has a branch for several teams in one block, with a fence that slows atomics.
template <class Member>
KOKKOS_FORCEINLINE_FUNCTION void team_barrier([[maybe_unused]] const Member& member) {
#ifdef __CUDA_ARCH__
  __syncthreads();
#else
  member.team_barrier();
#endif
}

/// One thread of a team in a Kokkos launch. The cell kernel reaches other threads through these functions alone, so
/// any class that has them can run it.
class TeamMember {
 public:
  using KokkosMember = Kokkos::TeamPolicy<ExecutionSpace>::member_type;

  KOKKOS_FORCEINLINE_FUNCTION explicit TeamMember(const KokkosMember& member) : member_(member) {}

  /// This thread's number within its team.
  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return member_.team_rank(); }

  /// The team's number within its launch.
  KOKKOS_FORCEINLINE_FUNCTION unsigned team() const { return member_.league_rank(); }

  /// The team's place among those of its launch, in the order in which they started. So a team may wait for any with
  /// a lower place. It draws a ticket from `started`, which is zero before the launch, or is null on a device whose
  /// teams are known to start in order.
  KOKKOS_FORCEINLINE_FUNCTION unsigned starting_place(unsigned* started) const {
    if (started == nullptr) return team();
    unsigned place = 0;
    Kokkos::single(
        Kokkos::PerTeam(member_), [&](unsigned& taken) { taken = Kokkos::atomic_fetch_add(started, 1U); }, place);
#ifdef __CUDA_ARCH__
    // It tells the compiler that a warp has one value, so all that follows from it stays out of the threads' registers.
    place = __shfl_sync(~0U, place, 0);
#endif
    return place;
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team_barrier(member_); }

  /// The memory that the team shares. It is not initialized. Call this once.
  KOKKOS_FORCEINLINE_FUNCTION void* scratch(int level, int bytes) const {
    void* memory = member_.team_scratch(level).get_shmem(bytes);
#ifdef __CUDA_ARCH__
    __builtin_assume(memory != nullptr);  // Each new use of the address would check the size again.
#endif
    return memory;
  }

  /// Adds to an entry in device memory if `wanted`. Other threads may add to it as well if `shared`.
  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION static void add_if(bool wanted, Number* entry, Number value, bool shared) {
    detail::add_if(wanted, entry, value, shared);
  }

  /// Adds one to a counter, after all writes that this thread has made or has met at a barrier.
  KOKKOS_FORCEINLINE_FUNCTION static void release_count(unsigned* counter) {
#ifdef __CUDA_ARCH__
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"(counter) : "memory");
#else
    Kokkos::memory_fence();
    Kokkos::atomic_add(counter, 1U);
#endif
  }

  /// Waits until a counter has reached `count`. This thread's later accesses then come after the counted writes.
  /// Returns false after `patience` looks, since only a fault can keep a team waiting so long. It counts looks and not
  /// seconds, so that a debugger may stop the program.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool await_count(const unsigned* counter, unsigned count,
                                                                    unsigned patience = most_looks) {
#ifdef __CUDA_ARCH__
    // An acquire empties the L1 cache of all resident teams, so only the last look has one.
    unsigned seen;
#pragma unroll 1
    do {
      asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
    } while (seen < count && --patience != 0);
    // Nothing reads this value, since a team that waited for it would lose a tenth of its speed in float.
    asm volatile("{ .reg .u32 again; ld.acquire.gpu.global.u32 again, [%0]; }" : : "l"(counter) : "memory");
    return seen >= count;
#elif defined(HEXFREE_ON_DEVICE)
    while (Kokkos::atomic_load(const_cast<unsigned*>(counter)) < count)
      if (--patience == 0) return false;
    Kokkos::memory_fence();
    return true;
#else
    while (__atomic_load_n(counter, __ATOMIC_ACQUIRE) < count) {
      if (--patience == 0) return false;
      std::this_thread::yield();  // The awaited thread may need this core.
    }
    return true;
#endif
  }

  /// The barrier after the waits. If any thread has waited in vain, it ends the launch with an error, or on a host the
  /// program.
  KOKKOS_FORCEINLINE_FUNCTION void end_waits(bool in_vain) const {
#ifdef __CUDA_ARCH__
    // The whole team decides, since a trap that only some threads reach makes the rest of the kernel spill registers.
    if (__syncthreads_or(in_vain)) __trap();
#else
    if (in_vain) Kokkos::abort("hexfree: a team of Scatter::colored has waited in vain. Use Scatter::two_pass.");
    barrier();
#endif
  }

 private:
  /// About a minute on a GPU, and a quarter of an hour on a host.
  static constexpr unsigned most_looks = runs_on_host ? 1U << 31 : 1U << 28;

  const KokkosMember& member_;
};

/// Call last in a team's kernel that has no scratch of level 1. Kokkos gives each team a block of its own, but wraps
/// the kernel in a loop over further teams, and what the compiler moves out of that loop takes registers.
template <class Member>
KOKKOS_FORCEINLINE_FUNCTION void end_team([[maybe_unused]] const Member& member) {
#ifdef __CUDA_ARCH__
  if (gridDim.x < static_cast<unsigned>(member.league_size())) __trap();
  asm volatile("exit;");
  __builtin_unreachable();
#endif
}

}  // namespace hexfree::detail
