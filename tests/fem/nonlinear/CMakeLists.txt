hexfree_test(nonlinear LINK hexfree::hexfree RANKS 1 3 KOKKOS boundary_points_test.cpp history_test.cpp newton_test.cpp
             tangent_test.cpp)

hexfree_compile_error(PLAIN_NUMBER "hexfree: the functor cannot be differentiated, since it turns the field")
hexfree_compile_error(PLAIN_TENSOR "hexfree: the functor cannot be differentiated, since it turns the field")
hexfree_compile_error(QUALIFIED_FUNCTION "hexfree: the functor cannot be differentiated, since it turns the field")
hexfree_compile_error(FIXED_POINT_TYPE "hexfree: the functor cannot be differentiated, since it does not take")
hexfree_compile_error(RETURNS_ENERGY "hexfree: a call operator submits its result")
hexfree_compile_error(LINEAR_TERM "hexfree: a BoundaryTerm cannot be differentiated")
