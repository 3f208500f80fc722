get_target_property(have_netcdf hexfree_mesh HEXFREE_HAVE_NETCDF)
if(have_netcdf)
  set(exodus_files exodus_test.cpp)
  set(exodus_libraries ${HEXFREE_NETCDF_LIBRARY})
endif()
hexfree_test(gmsh LINK hexfree_mesh ${exodus_libraries} RANKS 1 3
             KOKKOS misread_files_test.cpp ordinary_files_test.cpp parts_test.cpp refusals_test.cpp split_test.cpp
                    ${exodus_files})
if(have_netcdf)
  target_include_directories(test-gmsh SYSTEM PRIVATE ${HEXFREE_NETCDF_INCLUDE_DIR})
endif()

# Built only on request, with the flags that docs/gmsh.md gives.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(fuzz-gmsh EXCLUDE_FROM_ALL fuzz.cpp)
  hexfree_own_target(fuzz-gmsh)
  target_link_libraries(fuzz-gmsh PRIVATE hexfree_mesh)
  target_link_options(fuzz-gmsh PRIVATE -fsanitize=fuzzer)
endif()
