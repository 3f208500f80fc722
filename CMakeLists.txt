cmake_minimum_required(VERSION 3.22)
project(hexfree VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Matrix-free high-order finite-element operators on Kokkos")

option(HEXFREE_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(HEXFREE_BUILD_PROGRAMS "Build hexfree-solve and hexfree-bench" ${PROJECT_IS_TOP_LEVEL})
option(HEXFREE_WARNINGS_AS_ERRORS "Stop at a compiler warning in hexfree's own code" OFF)
option(HEXFREE_WITH_P4EST "Build adaptive meshes where p4est (GPL) is found" ON)
set(HEXFREE_DEGREES "1;2;3;4;5;6;7;8;9;10" CACHE STRING "Degrees at which the built-in operators are compiled")

set(CMAKE_CXX_EXTENSIONS OFF)
include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/degrees.cmake)

add_subdirectory(core)
add_subdirectory(comm)
add_subdirectory(linalg)
add_subdirectory(fem)

add_library(hexfree INTERFACE)
add_library(hexfree::hexfree ALIAS hexfree)
target_link_libraries(hexfree INTERFACE hexfree_fem)

if(HEXFREE_BUILD_PROGRAMS)
  add_subdirectory(bench)
endif()
if(HEXFREE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
