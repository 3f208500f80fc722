hexfree_plain_group(hexfree_mesh element quadrature.cpp lagrange.cpp detail/basis_matrices.cpp)
