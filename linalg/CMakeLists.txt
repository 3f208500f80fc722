hexfree_library(linalg hexfree_comm)
hexfree_sources(hexfree_linalg PLAIN amg/aggregation.cpp amg/dense_inverse.cpp amg/hierarchy.cpp amg/host_matrix.cpp)

# Each group is compiled as one file, since much of the time goes into Kokkos's headers.
set_target_properties(hexfree_linalg PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set(vectors vector.cpp vector_operations.cpp)
set(solvers operator.cpp iteration.cpp cg.cpp chebyshev.cpp gmres.cpp)
set(matrices sparse_matrix.cpp algebraic_multigrid.cpp)
foreach(group vectors solvers matrices)
  hexfree_sources(hexfree_linalg KOKKOS ${${group}})
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
