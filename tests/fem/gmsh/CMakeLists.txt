hexfree_test(gmsh LINK hexfree_mesh KOKKOS misread_files_test.cpp ordinary_files_test.cpp refusals_test.cpp RANKS 1 3)

# Built only on request, with the flags that docs/gmsh.md gives.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(fuzz-gmsh EXCLUDE_FROM_ALL fuzz.cpp)
  hexfree_own_target(fuzz-gmsh)
  target_link_libraries(fuzz-gmsh PRIVATE hexfree_mesh)
  target_link_options(fuzz-gmsh PRIVATE -fsanitize=fuzzer)
endif()
