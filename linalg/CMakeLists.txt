hexfree_library(linalg hexfree_comm)
hexfree_sources(hexfree_linalg
  KOKKOS vector.cpp vector_operations.cpp operator.cpp iteration.cpp cg.cpp chebyshev.cpp gmres.cpp
         sparse_matrix.cpp algebraic_multigrid.cpp
  PLAIN amg/aggregation.cpp amg/dense_inverse.cpp amg/hierarchy.cpp amg/host_matrix.cpp)
