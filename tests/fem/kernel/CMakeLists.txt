hexfree_test(kernel LINK hexfree::hexfree KOKKOS cell_loop_test.cpp contraction_test.cpp embedding_test.cpp
             failure_test.cpp run_order_test.cpp set_up_test.cpp)

# Each wrong functor must fail to compile, with its own message and no other error.
foreach(mistake NO_FLAGS CHANGES_MEMBER UNDECLARED_GRADIENT CELL_FUNCTOR BOUNDARY_FUNCTOR)
  add_library(wrong-${mistake} OBJECT EXCLUDE_FROM_ALL wrong_functors.cpp)
  target_compile_definitions(wrong-${mistake} PRIVATE ${mistake})
  target_link_libraries(wrong-${mistake} PRIVATE hexfree::hexfree)
  set_target_properties(wrong-${mistake} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME wrong-functor/${mistake} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target wrong-${mistake})
  set_tests_properties(wrong-functor/${mistake} PROPERTIES RESOURCE_LOCK build_folder LABELS compile FAIL_REGULAR_EXPRESSION "error:.*error:")
endforeach()
set_tests_properties(wrong-functor/NO_FLAGS PROPERTIES PASS_REGULAR_EXPRESSION "hexfree: a functor must be copyable and declare")
set_tests_properties(wrong-functor/CHANGES_MEMBER PROPERTIES PASS_REGULAR_EXPRESSION "hexfree: a pointwise functor needs")
set_tests_properties(wrong-functor/UNDECLARED_GRADIENT PROPERTIES PASS_REGULAR_EXPRESSION "hexfree: reading a gradient needs")
set_tests_properties(wrong-functor/CELL_FUNCTOR PROPERTIES PASS_REGULAR_EXPRESSION "hexfree: a cell functor needs")
set_tests_properties(wrong-functor/BOUNDARY_FUNCTOR PROPERTIES PASS_REGULAR_EXPRESSION "hexfree: a boundary functor needs")
