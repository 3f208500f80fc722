hexfree_sources(hexfree_mesh PLAIN quadrature.cpp lagrange.cpp detail/basis_matrices.cpp)
