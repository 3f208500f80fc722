#pragma once

// Hints to the compiler. Each function has a form for CUDA and a portable one.
#include <type_traits>

#include <hexfree/core/detail/portable.hpp>
#include <hexfree/core/kokkos.hpp>

// With bounds checks, every check would be inlined too.
#if defined(HEXFREE_ON_DEVICE) || defined(__CUDACC__) || defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
#define HEXFREE_FLATTEN
#else
#define HEXFREE_FLATTEN __attribute__((flatten))
#endif

namespace hexfree::detail {

/// 1 / x, for a normal x, to the last place. A GPU's division has a branch for other x that stalls the pipeline.
KOKKOS_FORCEINLINE_FUNCTION double reciprocal(double x) {
#ifdef __CUDA_ARCH__
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x, guess, 1.0);  // At most 2^-20, and cubed by the next step.
  return fma(guess, fma(error, error, error), guess);
#else
  return 1 / x;
#endif
}

KOKKOS_FORCEINLINE_FUNCTION float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  return 1 / x;
#endif
}

/// Adds to an entry in device memory if `wanted`. Other threads may add to it as well if `shared`.
/// A GPU always lets its cache do the addition: that spares the thread the wait for the old value.
template <class Number>
KOKKOS_FORCEINLINE_FUNCTION void add_if(bool wanted, Number* entry, Number value, [[maybe_unused]] bool shared) {
#ifdef __CUDA_ARCH__
  // With an atomicAdd under an `if`, the compiler may move the work on its operands into the branch.
  if constexpr (std::is_same_v<Number, double>)
    asm volatile("{.reg .pred p; setp.ne.s32 p, %0, 0; @p red.global.add.f64 [%1], %2;}"
                 :
                 : "r"(int{wanted}), "l"(entry), "d"(value)
                 : "memory");
  else
    asm volatile("{.reg .pred p; setp.ne.s32 p, %0, 0; @p red.global.add.f32 [%1], %2;}"
                 :
                 : "r"(int{wanted}), "l"(entry), "f"(value)
                 : "memory");
#else
  if (wanted && shared) Kokkos::atomic_add(entry, value);
  if (wanted && !shared) *entry += value;
#endif
}

/// Starts to fetch the cache line of `address`.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

/// The value, of which the compiler then knows nothing. It would turn a masked index into six instructions, not two.
KOKKOS_FORCEINLINE_FUNCTION unsigned opaque(unsigned value) {
#ifdef __CUDA_ARCH__
  asm("" : "+r"(value));
#endif
  return value;
}

/// Entry i of an array that starts at a multiple of 16 bytes and is padded to one. Neighbours share a load.
template <class Number>
KOKKOS_FORCEINLINE_FUNCTION Number load_wide(const Number* array, int i) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Number, double>) {
    double two[2];
    asm("ld.global.nc.v2.f64 {%0, %1}, [%2];" : "=d"(two[0]), "=d"(two[1]) : "l"(array + i / 2 * 2));
    return two[i % 2];
  } else {
    float four[4];
    asm("ld.global.nc.v4.f32 {%0, %1, %2, %3}, [%4];"
        : "=f"(four[0]), "=f"(four[1]), "=f"(four[2]), "=f"(four[3])
        : "l"(array + i / 4 * 4));
    return four[i % 4];
  }
#else
  return array[i];
#endif
}

}  // namespace hexfree::detail
