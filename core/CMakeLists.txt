hexfree_library(core hexfree::kokkos MPI::MPI_CXX)
target_compile_features(hexfree_core PUBLIC cxx_std_20)
if(Kokkos_COMPILE_LANGUAGE MATCHES "^(CUDA|HIP)$")
  string(TOLOWER ${Kokkos_COMPILE_LANGUAGE} language)
  target_compile_features(hexfree_core PUBLIC ${language}_std_20)
endif()
target_include_directories(hexfree_core PUBLIC
  $<BUILD_INTERFACE:${HEXFREE_INCLUDE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
hexfree_group(hexfree_core context
  context.cpp detail/buffer.cpp detail/recycling.cpp detail/sparse_rows.cpp detail/user_code.cpp)
hexfree_group_without_kokkos(hexfree_core ranks communicator.cpp detail/agreement.cpp detail/host_memory.cpp)
