#pragma once

// Marks a function that both kernels and host code call, in a header that must not include Kokkos: files without
// kernels bypass the GPU's compiler, which would take several times as long.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define HEXFREE_PORTABLE __host__ __device__
#else
#define HEXFREE_PORTABLE
#endif

#define HEXFREE_ALWAYS_INLINE inline __attribute__((always_inline))

#define HEXFREE_PRAGMA(text) _Pragma(#text)

// A register array stays in registers only if every loop over it is unrolled. HEXFREE_UNROLL_IF does so on a GPU
// alone, and only where the condition holds: it is for loops with large bodies.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define HEXFREE_ON_DEVICE
#define HEXFREE_UNROLL HEXFREE_PRAGMA(unroll)
#define HEXFREE_UNROLL_IF(condition) HEXFREE_PRAGMA(unroll((condition) ? 1024 : 1))
#elif defined(__CUDACC__)
#define HEXFREE_UNROLL
#define HEXFREE_UNROLL_IF(condition)
#else
#define HEXFREE_UNROLL HEXFREE_PRAGMA(GCC unroll 16)
#define HEXFREE_UNROLL_IF(condition) HEXFREE_PRAGMA(GCC unroll 1)
#endif
