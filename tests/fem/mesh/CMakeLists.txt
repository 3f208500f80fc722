hexfree_test(mesh LINK hexfree_mesh KOKKOS forest_test.cpp mesh_test.cpp space_test.cpp)
