hexfree_test(kernel LINK hexfree::hexfree KOKKOS cell_loop_test.cpp contraction_test.cpp embedding_test.cpp
             failure_test.cpp chunk_order_test.cpp set_up_test.cpp)

hexfree_compile_error(NO_FLAGS "hexfree: a functor must be copyable and declare")
hexfree_compile_error(CHANGES_MEMBER "hexfree: a pointwise functor needs")
hexfree_compile_error(UNDECLARED_GRADIENT "hexfree: reading a gradient needs")
hexfree_compile_error(CELL_FUNCTOR "hexfree: a cell functor needs")
hexfree_compile_error(BOUNDARY_FUNCTOR "hexfree: a boundary functor needs")
