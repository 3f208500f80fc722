hexfree_library(linalg hexfree_comm)

# vector.cpp and vector_operations.cpp both instantiate Vector, so they cannot share a group.
hexfree_group(hexfree_linalg solvers
  vector.cpp operator.cpp detail/iteration.cpp detail/lanczos.cpp detail/verification.cpp cg.cpp chebyshev.cpp gmres.cpp
  minres.cpp solver.cpp)
hexfree_group(hexfree_linalg matrices vector_operations.cpp sparse_matrix.cpp algebraic_multigrid.cpp)
set(amg aggregation.cpp dense_inverse.cpp gather.cpp hierarchy.cpp modes.cpp node_graph.cpp product.cpp
        prolongation.cpp)
list(TRANSFORM amg PREPEND detail/amg/)
hexfree_group(hexfree_linalg amg ${amg})
hexfree_group(hexfree_linalg lines
  detail/lines/elimination.cpp detail/lines/line_matrix.cpp detail/lines/line_solver.cpp
  detail/preconditioned_chebyshev.cpp)
