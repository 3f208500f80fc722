hexfree_test(matrices LINK hexfree::hexfree KOKKOS host_matrix_test.cpp)
hexfree_test(solves LINK hexfree::hexfree KOKKOS constraints_test.cpp convergence_test.cpp vector_fields_test.cpp)
