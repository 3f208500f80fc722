# Code that was written for commit 92b0806 must keep working. examples/ holds that commit's examples, and headers.txt
# its public headers, which the tests in ../package include. Never edit either: mend the library.
add_test(NAME compatibility/unchanged COMMAND sha256sum --check --quiet SHA256SUMS
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/examples)

# Sets `target` to the build of a frozen example. While the manual's example has the same bytes, its build serves.
# Otherwise the frozen one is compiled as a user's code is: without hexfree's warnings, and unseen by clang-tidy.
function(find_or_add_target name)
  set(frozen ${CMAKE_CURRENT_SOURCE_DIR}/examples/${name}.cpp)
  set(live ${PROJECT_SOURCE_DIR}/docs/examples/${name}.cpp)
  if(TARGET example-${name} AND EXISTS ${live})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${live})
    file(SHA256 ${frozen} frozen_hash)
    file(SHA256 ${live} live_hash)
    if(frozen_hash STREQUAL live_hash)
      set(target example-${name} PARENT_SCOPE)
      return()
    endif()
  endif()
  if(name STREQUAL "snippets")  # It has no main.
    add_library(frozen-${name} OBJECT ${frozen})
    target_compile_options(frozen-${name} PRIVATE -O0)
  else()
    add_executable(frozen-${name} ${frozen})
    target_compile_options(frozen-${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  target_link_libraries(frozen-${name} PRIVATE hexfree::hexfree)
  set_target_properties(frozen-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  set(target frozen-${name} PARENT_SCOPE)
endfunction()

# frozen_example(<name> <what its output must match> [<argument>...])
function(frozen_example name expected)
  find_or_add_target(${name})
  hexfree_example_test(compatibility/${name} ${target} 1 "${expected}" ${ARGN})
  if(target STREQUAL "frozen-${name}")  # The manual's build runs on three ranks already.
    hexfree_example_test(compatibility/${name} ${target} 3 "${expected}" ${ARGN})
  endif()
endfunction()

set(bracket ${PROJECT_SOURCE_DIR}/docs/examples/meshes/bracket.msh)
set(below_1e-4 "[0-9]\\.[0-9]e-(0[5-9]|1[0-9])\n")
set(below_1e-8 "[0-9]\\.[0-9]e-(09|1[0-9])\n")
frozen_example(poisson "mean error ${below_1e-4}" ${bracket})
frozen_example(own_physics "L2 error ${below_1e-8}")
frozen_example(embedding "20 steps, L2 error ${below_1e-4}")
frozen_example(newton "^[1-7] Newton steps, L2 error ${below_1e-8}")
if(2 IN_LIST HEXFREE_BUILT_DEGREES)
  frozen_example(bracket "the wall carries 1600\\.00 N" ${bracket})
  if(HEXFREE_WITH_P4EST AND HEXFREE_P4EST_LIBRARY)
    frozen_example(adaptive "slopes: uniform -0\\.3[2-5], adaptive -(0\\.9[5-9]|1\\.[01])")
  endif()
endif()
find_or_add_target(snippets)
