# They use the built-in operators at the degrees 1 and 2.
if(NOT (1 IN_LIST HEXFREE_BUILT_DEGREES AND 2 IN_LIST HEXFREE_BUILT_DEGREES))
  return()
endif()
set(eigenpairs)
if(HEXFREE_HAVE_SLEPC)
  set(eigenpairs eigenpairs_test.cpp)
endif()
hexfree_test(petsc LINK hexfree::petsc RANKS 1 2 3
  KOKKOS vec_test.cpp shell_test.cpp assembled_mat_test.cpp solver_test.cpp newton_test.cpp ${eigenpairs})
