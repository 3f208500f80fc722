# One program for core, comm and linalg. Five ranks are the fewest whose global indices can pass 2^32.
hexfree_test(linalg LINK hexfree_linalg RANKS 1 2 3 4 5 KOKKOS
  ../core/agreement_test.cpp ../core/context_test.cpp ../core/error_test.cpp ../core/host_memory_test.cpp
  ../core/scratch_pointer_test.cpp ../core/sparse_rows_test.cpp ../core/team_sync_test.cpp
  ../core/dual_test.cpp ../core/tensor_algebra_test.cpp
  ../comm/ghost_exchange_test.cpp ../comm/partitioner_test.cpp ../comm/routing_test.cpp
  algebraic_multigrid_test.cpp chebyshev_test.cpp krylov_test.cpp line_solver_test.cpp solver_test.cpp
  sparse_matrix_test.cpp vector_operations_test.cpp vector_test.cpp)
