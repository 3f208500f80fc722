hexfree_library(linalg hexfree_comm)
hexfree_sources(hexfree_linalg KOKKOS vector.cpp vector_operations.cpp operator.cpp iteration.cpp cg.cpp chebyshev.cpp gmres.cpp)
