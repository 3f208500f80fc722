hexfree_test(matrices LINK hexfree::hexfree KOKKOS host_matrix_test.cpp)
hexfree_test(solves LINK hexfree::hexfree KOKKOS constraints_test.cpp convergence_test.cpp functions_test.cpp
             vector_fields_test.cpp)

foreach(mistake COMPONENTS_NOT_NAMED VECTOR_NOT_GIVEN FACE_COMPONENTS_NOT_NAMED)
  hexfree_compile_error(${mistake} "hexfree: the function.+s point has other components")
endforeach()
foreach(mistake OTHER_DIMENSION FUNCTION_NOT_CONST)
  hexfree_compile_error(${mistake} "hexfree: the function must be const, and take")
endforeach()
hexfree_compile_error(COMPONENTS_OF_TEMPLATE_NOT_NAMED "hexfree: divergence and symmetric gradient need dim components")
hexfree_compile_error(NO_RESULT "hexfree: the function must return its value")
hexfree_compile_error(RESULT_IS_ARRAY "hexfree: the function must return a number or a Tensor")
hexfree_compile_error(INTEGRAND_IS_TENSOR "hexfree: an integrand must return one number")
