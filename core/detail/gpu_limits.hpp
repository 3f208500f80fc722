#pragma once

// What the models of GPU can hold. A kernel asks for a number of resident teams when it is compiled, and Kokkos refuses
// to launch it if they do not fit.
#include <algorithm>

#include <hexfree/core/kokkos.hpp>

namespace hexfree::detail {

/// The limits of one multiprocessor, but for its 65536 registers, which all models have.
struct Multiprocessor {
  int shared_bytes;
  int threads;

  /// The teams of this size and this much level-0 scratch that it holds at once. Beside its scratch a team takes 8
  /// bytes for each thread, and a little for Kokkos and the driver.
  constexpr int teams(int team_size, int scratch_bytes) const {
    const int whole_warps = (team_size + 31) / 32 * 32;
    return std::min(threads / whole_warps, shared_bytes / (scratch_bytes + 8 * team_size + 1024 + 128));
  }
};

/// By NVIDIA's compute capability, as 90 for 9.0. Any other GPU gets the least of them all.
constexpr Multiprocessor multiprocessor_of(int capability) {
  if (capability == 70 || capability == 72) return {96 * 1024, 2048};
  if (capability == 80) return {164 * 1024, 2048};
  if (capability == 87) return {164 * 1024, 1536};
  if (capability == 86 || capability == 89 || capability == 120) return {100 * 1024, 1536};
  if (capability == 90 || capability == 100) return {228 * 1024, 2048};
  return {64 * 1024, 1024};
}

/// The capability that Kokkos was built for. The host's pass of the compiler must see it too, so __CUDA_ARCH__ will not
/// do.
inline constexpr int built_capability =
#if defined(KOKKOS_ARCH_VOLTA70) || defined(KOKKOS_ARCH_VOLTA72)
    70;
#elif defined(KOKKOS_ARCH_AMPERE80)
    80;
#elif defined(KOKKOS_ARCH_AMPERE87)
    87;
#elif defined(KOKKOS_ARCH_AMPERE86) || defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_BLACKWELL120)
    86;
#elif defined(KOKKOS_ARCH_HOPPER90) || defined(KOKKOS_ARCH_BLACKWELL100) || defined(KOKKOS_ARCH_BLACKWELL103)
    90;
#elif defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
    0;
#else
    90;  // A host has no such limits. Its tests of the GPU's kernel plan for an H100.
#endif

inline constexpr Multiprocessor built_multiprocessor = multiprocessor_of(built_capability);

/// The NVIDIA card that an instance runs on. CUDA lets it differ from the one that Kokkos was built for.
struct Card {
  int capability = 0;  // 0 for any other device.
  Multiprocessor multiprocessor = built_multiprocessor;
};

template <class Space = ExecutionSpace>
Card card_of([[maybe_unused]] const Space& exec) {
  if constexpr (requires { exec.cuda_device_prop(); }) {
    const auto& card = exec.cuda_device_prop();
    return {10 * card.major + card.minor,
            {static_cast<int>(card.sharedMemPerMultiprocessor), card.maxThreadsPerMultiProcessor}};
  } else {
    return {};
  }
}

}  // namespace hexfree::detail
