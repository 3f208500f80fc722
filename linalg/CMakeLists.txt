hexfree_library(linalg hexfree_comm)

# Each group is compiled as one file, since much of the time goes into the headers of Kokkos and Kokkos Kernels.
# vector.cpp and vector_operations.cpp both instantiate Vector, so they cannot share a group.
set_target_properties(hexfree_linalg PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set(solvers vector.cpp operator.cpp detail/iteration.cpp detail/lanczos.cpp detail/verification.cpp cg.cpp
            chebyshev.cpp gmres.cpp solver.cpp)
set(matrices vector_operations.cpp sparse_matrix.cpp algebraic_multigrid.cpp)
set(amg aggregation.cpp dense_inverse.cpp gather.cpp hierarchy.cpp modes.cpp node_graph.cpp product.cpp
        prolongation.cpp)
list(TRANSFORM amg PREPEND detail/amg/)
foreach(group solvers matrices amg)
  hexfree_sources(hexfree_linalg KOKKOS ${${group}})
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
