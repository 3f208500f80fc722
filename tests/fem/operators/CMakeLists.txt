hexfree_test(matrices LINK hexfree::hexfree KOKKOS host_matrix_test.cpp)
hexfree_test(solves LINK hexfree::hexfree KOKKOS coarse_cover_test.cpp constraints_test.cpp convergence_test.cpp
             hierarchy_test.cpp multigrid_test.cpp)
