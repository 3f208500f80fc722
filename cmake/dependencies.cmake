include(${CMAKE_CURRENT_LIST_DIR}/kokkos.cmake)
hexfree_find_kokkos("" "" REQUIRED)
if(HEXFREE_REQUIRE_CUDA AND NOT Kokkos_ENABLE_CUDA)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has no CUDA backend. Set Kokkos_ROOT to one that has, "
                      "and remove ${CMAKE_BINARY_DIR}.")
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
find_package(ZLIB REQUIRED)
