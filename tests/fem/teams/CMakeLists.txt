# Host threads play GPU teams, under ThreadSanitizer. They cannot reach a GPU's memory, and a program cannot have
# AddressSanitizer as well.
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL OR CMAKE_CXX_FLAGS MATCHES "-fsanitize=[^ ]*address")
  return()
endif()

include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=thread)
check_cxx_source_compiles("int main() {}" HEXFREE_HAS_THREAD_SANITIZER)
if(NOT HEXFREE_HAS_THREAD_SANITIZER)
  unset(HEXFREE_HAS_THREAD_SANITIZER CACHE)
  add_test(NAME teams/races COMMAND ${CMAKE_COMMAND} -E echo
           "The compiler cannot link with -fsanitize=thread. Install its ThreadSanitizer, and configure again.")
  set_tests_properties(teams/races PROPERTIES WILL_FAIL ON)
  return()
endif()

# The kernel is a template, so this file holds all the code that the threads run.
add_executable(test-teams gpu_form_test.cpp)
hexfree_own_target(test-teams)
target_compile_options(test-teams PRIVATE -fsanitize=thread -g1 $<$<CONFIG:Release>:-O1>)
target_link_options(test-teams PRIVATE -fsanitize=thread)
target_link_libraries(test-teams PRIVATE hexfree_test_main hexfree::hexfree)

# The ThreadSanitizer of g++ 12 cannot start where Linux randomizes more than 28 bits of an address.
# Some containers forbid turning that off.
execute_process(COMMAND setarch -R true RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
set(launcher)
if(status EQUAL 0)
  set(launcher setarch -R)
endif()

add_test(NAME teams/races COMMAND ${launcher} $<TARGET_FILE:test-teams> --gtest_brief=1 --gtest_filter=-DeliberateRace.*)
add_test(NAME teams/sees-a-race COMMAND ${launcher} $<TARGET_FILE:test-teams> --gtest_filter=DeliberateRace.*)
set_tests_properties(teams/sees-a-race PROPERTIES PASS_REGULAR_EXPRESSION "SUMMARY: ThreadSanitizer: data race[^\n]*add_if")

# ThreadSanitizer cannot see how the threads of Open MPI and of Kokkos's host backends wait, so they get no work.
set(environment ${HEXFREE_TEST_ENVIRONMENT} TSAN_OPTIONS=halt_on_error=1
  OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self OMP_NUM_THREADS=1 KOKKOS_NUM_THREADS=1)
set_tests_properties(teams/races teams/sees-a-race PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
