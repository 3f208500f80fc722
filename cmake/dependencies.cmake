include(${CMAKE_CURRENT_LIST_DIR}/kokkos.cmake)
hexfree_find_kokkos("" "" REQUIRED)
if(HEXFREE_REQUIRE_CUDA AND NOT Kokkos_ENABLE_CUDA)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has no CUDA backend. Set Kokkos_ROOT to one that has, "
                      "and remove ${CMAKE_BINARY_DIR}.")
endif()

if(Kokkos_ENABLE_CUDA AND Kokkos_ARCH MATCHES "KEPLER|MAXWELL|PASCAL")
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} is built for ${Kokkos_ARCH}, but hexfree's kernels need a GPU of "
                      "compute capability 7.0 (Volta) or later.")
endif()
if(Kokkos_ENABLE_CUDA AND Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 4.1 AND NOT Kokkos_ENABLE_CUDA_LAMBDA)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has no lambdas on CUDA. Build it with Kokkos_ENABLE_CUDA_LAMBDA.")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/device_compiler.cmake)
hexfree_use_device_compiler()
if(Kokkos_COMPILE_LANGUAGE STREQUAL "CUDA" AND NOT "cuda_std_20" IN_LIST CMAKE_CUDA_COMPILE_FEATURES)
  message(FATAL_ERROR "This Kokkos has CUDA as a CMake language, but CMake ${CMAKE_VERSION} knows no C++20 for "
                      "${CMAKE_CUDA_COMPILER}. That needs CMake 3.25.2 and nvcc 12, or later ones.")
endif()

# Each shared library would hold its own copy of a static Kokkos, and of Kokkos's global state.
if(BUILD_SHARED_LIBS AND TARGET Kokkos::kokkoscore)
  get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
  if(kokkos_type STREQUAL "STATIC_LIBRARY")
    message(WARNING "Kokkos is a static library, so hexfree is built static too, in spite of BUILD_SHARED_LIBS.")
    set(BUILD_SHARED_LIBS OFF)
  endif()
endif()

# FindMPI keeps this choice in the cache, where it would reach a parent project.
if(PROJECT_IS_TOP_LEVEL)
  set(MPI_CXX_SKIP_MPICXX ON)
endif()
find_package(MPI REQUIRED COMPONENTS CXX)
include(${CMAKE_CURRENT_LIST_DIR}/mpi.cmake)
hexfree_mpi_family(HEXFREE_MPI_FAMILY)
find_package(ZLIB REQUIRED)

# The libc++ of Clang before 20 lacks it.
function(hexfree_require_from_chars)
  include(CheckCXXSourceCompiles)
  set(CMAKE_CXX_STANDARD 20)
  check_cxx_source_compiles("#include <charconv>
    int main(int, char** words) { double x = 0; std::from_chars(words[0], words[0] + 1, x); }" HEXFREE_HAS_FROM_CHARS)
  if(NOT HEXFREE_HAS_FROM_CHARS)
    unset(HEXFREE_HAS_FROM_CHARS CACHE)
    message(FATAL_ERROR "The C++ library of ${CMAKE_CXX_COMPILER} has no std::from_chars for double. "
                        "Use libstdc++ 11 or libc++ 20, or a later one.")
  endif()
endfunction()
hexfree_require_from_chars()
