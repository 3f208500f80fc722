# These tests compile, so they are slow. `ctest -LE package` and a plain `./quickstart test` leave them out.
set(ways)
if(HEXFREE_INSTALL)
  list(APPEND ways install)
  if(PROJECT_IS_TOP_LEVEL)
    list(APPEND ways tarball)
  endif()
endif()
find_package(Git)
if(GIT_FOUND)
  list(APPEND ways fetch)
endif()

# The fetched hexfree is the other kind of library, so that one run covers static and shared.
foreach(way IN LISTS ways)
  add_test(NAME package/${way} COMMAND ${CMAKE_COMMAND}
    -DWAY=${way} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
    -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} -DLAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
    -DCPACK=${CMAKE_CPACK_COMMAND} -DGIT=${GIT_EXECUTABLE} -DKOKKOS_DIR=${Kokkos_DIR} -DMPI_COMPILER=${MPI_CXX_COMPILER}
    -DFETCH_SHARED=$<NOT:$<BOOL:${BUILD_SHARED_LIBS}>> -DHAS_PROGRAMS=$<TARGET_EXISTS:hexfree-solve>
    -DHAS_PETSC=${HEXFREE_HAVE_PETSC} -DHAS_SLEPC=${HEXFREE_HAVE_SLEPC}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/use.cmake)
endforeach()

set(cases p4est petsc launcher)
if(HEXFREE_INSTALL)
  list(APPEND cases mismatch)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64" AND NOT "NATIVE" IN_LIST Kokkos_ARCH)
  list(APPEND cases native)
endif()
foreach(case IN LISTS cases)
  add_test(NAME package/${case} COMMAND ${CMAKE_COMMAND}
    -DCASE=${case} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
    -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} -DCPACK=${CMAKE_CPACK_COMMAND}
    -DKOKKOS_DIR=${Kokkos_DIR} -DMPI_COMPILER=${MPI_CXX_COMPILER} "-DMPI_FAMILY=${HEXFREE_MPI_FAMILY}"
    -DHAS_PETSC=${HEXFREE_HAVE_PETSC}
    -DHAS_P4EST=$<TARGET_PROPERTY:hexfree_mesh,HEXFREE_HAVE_P4EST> -P ${CMAKE_CURRENT_SOURCE_DIR}/configure.cmake)
endforeach()

# nvcc has no precompiled headers, and would take many minutes to tell the same.
if(NOT Kokkos_ENABLE_CUDA)
  include(headers.cmake)
  add_test(NAME package/headers COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target hexfree_headers)
endif()

get_directory_property(tests TESTS)
set_property(TEST ${tests} PROPERTY LABELS package)
set_property(TEST ${tests} PROPERTY RESOURCE_LOCK build_folder)
set_property(TEST ${tests} PROPERTY TIMEOUT 3600)
