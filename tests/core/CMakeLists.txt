# The files that end in _test.cpp are part of the program in ../linalg.

add_executable(failing-program failing_program.cpp)
hexfree_own_target(failing-program)
target_compile_options(failing-program PRIVATE -O0)
target_include_directories(failing-program PRIVATE ..)
target_link_libraries(failing-program PRIVATE hexfree_comm)

function(failure_test where ranks mpi_state)
  set(command ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:failing-program> ${where})
  add_test(NAME failure/${where}/ranks-${ranks} COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${command}"
           "-DEXPECTED=my own failure, and MPI ${mpi_state}"
           -P ${PROJECT_SOURCE_DIR}/tests/support/expect_failure.cmake)
  set_tests_properties(failure/${where}/ranks-${ranks} PROPERTIES ENVIRONMENT "${HEXFREE_TEST_ENVIRONMENT}")
endfunction()
failure_test(start 2 "still runs")
failure_test(exchange 2 "still runs")
failure_test(middle 3 "still runs")
failure_test(middle 1 "has ended")
failure_test(everywhere 3 "has ended")

# Two files with different vector instructions share the inline functions of the one that is linked first.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64" AND NOT (Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL))
  add_executable(mixed-flags mixed_flags/without_avx.cpp mixed_flags/with_avx.cpp)
  hexfree_own_target(mixed-flags)
  target_compile_options(mixed-flags PRIVATE -O0)
  target_link_libraries(mixed-flags PRIVATE hexfree_core)
  set_source_files_properties(mixed_flags/without_avx.cpp PROPERTIES COMPILE_OPTIONS -mno-avx)
  set_source_files_properties(mixed_flags/with_avx.cpp PROPERTIES COMPILE_OPTIONS -mavx)
  add_test(NAME mixed-flags COMMAND mixed-flags)
  set_tests_properties(mixed-flags PROPERTIES SKIP_RETURN_CODE 77)
endif()
