hexfree_test(multigrid LINK hexfree::hexfree KOKKOS coarse_cover_test.cpp hierarchy_test.cpp multigrid_test.cpp)
hexfree_test(hard-cases LINK hexfree::hexfree KOKKOS any_cells_test.cpp level_data_test.cpp precision_test.cpp
             single_constraints_test.cpp smoothers_test.cpp)
