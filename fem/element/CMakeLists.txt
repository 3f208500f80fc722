hexfree_group_without_kokkos(hexfree_mesh element quadrature.cpp lagrange.cpp detail/basis_matrices.cpp)
