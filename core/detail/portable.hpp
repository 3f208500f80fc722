#pragma once

// Marks a function that both kernels and host code call, in a header that must not include Kokkos: files without
// kernels bypass the GPU's compiler, which would take several times as long.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define HEXFREE_PORTABLE __host__ __device__
#else
#define HEXFREE_PORTABLE
#endif
