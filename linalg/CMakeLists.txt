hexfree_library(linalg hexfree_comm)
hexfree_sources(hexfree_linalg PLAIN detail/amg/aggregation.cpp detail/amg/dense_inverse.cpp detail/amg/hierarchy.cpp detail/amg/host_matrix.cpp)

# Each group is compiled as one file, since much of the time goes into the headers of Kokkos and Kokkos Kernels.
# vector.cpp and vector_operations.cpp both instantiate Vector, so they cannot share a group.
set_target_properties(hexfree_linalg PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set(solvers vector.cpp operator.cpp detail/iteration.cpp cg.cpp chebyshev.cpp gmres.cpp)
set(matrices vector_operations.cpp sparse_matrix.cpp algebraic_multigrid.cpp)
foreach(group solvers matrices)
  hexfree_sources(hexfree_linalg KOKKOS ${${group}})
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
