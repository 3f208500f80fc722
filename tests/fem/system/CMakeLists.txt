hexfree_test(system LINK hexfree::hexfree RANKS 1 3 KOKKOS blocks_test.cpp fields_test.cpp)
hexfree_test(saddle-points LINK hexfree::hexfree RANKS 1 3 KOKKOS linear_solves_test.cpp nonlinear_solves_test.cpp)

hexfree_compile_error(NO_FIELDS "hexfree: the functor of a System lists its fields")
hexfree_compile_error(ONE_DEGREE "hexfree: name a degree for each")
hexfree_compile_error(ONE_POINT "hexfree: the functor of a System takes a point for each")
hexfree_compile_error(GRADIENT_OF_OTHER_FIELD "hexfree: reading a gradient needs")
hexfree_compile_error(NO_SYSTEM "hexfree: a functor with Fields takes a System")
