find_package(GTest REQUIRED)

add_library(hexfree_test_main STATIC support/main.cpp)
hexfree_own_target(hexfree_test_main)
target_include_directories(hexfree_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(hexfree_test_main PRIVATE HEXFREE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(hexfree_test_main PUBLIC hexfree_core GTest::gtest GTest::gmock)

# Open MPI refuses root, and more ranks than cores, unless it is told otherwise.
set(HEXFREE_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

# hexfree_test(<name> LINK <target>... [KOKKOS <file>...] [WITHOUT_KOKKOS <file>...] [RANKS <count>...])
# Makes the program test-<name> and runs it on each rank count, by default 1 to 4.
# The KOKKOS files are compiled as one, since most of the time goes into Kokkos's headers.
function(hexfree_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK;KOKKOS;WITHOUT_KOKKOS;RANKS")
  add_executable(test-${name})
  hexfree_own_target(test-${name})
  hexfree_sources(test-${name} KOKKOS ${arg_KOKKOS} WITHOUT_KOKKOS ${arg_WITHOUT_KOKKOS})
  set_target_properties(test-${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(test-${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_libraries(test-${name} PRIVATE hexfree_test_main ${arg_LINK})
  if(NOT arg_RANKS)
    set(arg_RANKS 1 2 3 4)
  endif()
  foreach(ranks IN LISTS arg_RANKS)
    set(launcher)
    if(ranks GREATER 1)
      set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks})
    endif()
    add_test(NAME ${name}/ranks-${ranks} COMMAND ${launcher} $<TARGET_FILE:test-${name}> --gtest_brief=1)
    set_tests_properties(${name}/ranks-${ranks} PROPERTIES ENVIRONMENT "${HEXFREE_TEST_ENVIRONMENT}" TIMEOUT 600)
  endforeach()
endfunction()

# hexfree_example_test(<name> <target> <ranks> <what its output must match> [<argument>...])
# Runs on other rank counts write the same files, so they take turns.
function(hexfree_example_test name target ranks expected)
  set(command $<TARGET_FILE:${target}> ${ARGN})
  if(ranks GREATER 1)
    list(PREPEND command ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks})
  endif()
  # Without the parentheses, -D would drop a final newline.
  add_test(NAME ${name}/ranks-${ranks} COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${command}" "-DEXPECTED=(${expected})"
           -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/support/expect_output.cmake)
  set_tests_properties(${name}/ranks-${ranks} PROPERTIES
    ENVIRONMENT "${HEXFREE_TEST_ENVIRONMENT}" RESOURCE_LOCK ${name} TIMEOUT 600)
endfunction()

add_subdirectory(core)
add_subdirectory(comm)
add_subdirectory(linalg)
add_subdirectory(fem)
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples examples)
add_subdirectory(compatibility)

find_package(Python3 3.11 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME pages COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/docs/check_pages.py)
  add_test(NAME includes COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/package/check_includes.py)
  if(HEXFREE_BUILD_PROGRAMS AND 2 IN_LIST HEXFREE_BUILT_DEGREES)
    add_test(NAME programs COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/programs/test_solve.py
             ${PROJECT_BINARY_DIR}/bin ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
    set_tests_properties(programs PROPERTIES TIMEOUT 900
                         ENVIRONMENT "${HEXFREE_TEST_ENVIRONMENT};HEXFREE_HAVE_PETSC=${HEXFREE_HAVE_PETSC}")
  endif()
endif()
