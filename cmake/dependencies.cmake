include(${CMAKE_CURRENT_LIST_DIR}/kokkos.cmake)
if(HEXFREE_REQUIRE_CUDA AND NOT Kokkos_ENABLE_CUDA)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has no CUDA backend. Set Kokkos_ROOT to one that has, "
                      "and remove ${CMAKE_BINARY_DIR}.")
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)
