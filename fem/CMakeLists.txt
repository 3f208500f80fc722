# Elements, meshes and spaces launch no kernel, so they form a library of their own below the engine.
hexfree_library(mesh hexfree_comm)
add_subdirectory(element)
add_subdirectory(mesh)
add_subdirectory(space)
add_subdirectory(io)

hexfree_library(fem hexfree_mesh hexfree_linalg)
hexfree_sources(hexfree_fem PLAIN element/detail/basis_matrices.cpp kernel/detail/schedule/run_order.cpp space/detail/local_constraints.cpp
                space/detail/sparse_rows.cpp)

# Each group is compiled as one file, since much of the time goes into Kokkos's headers.
function(hexfree_group name)
  hexfree_sources(hexfree_fem KOKKOS ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${name})
endfunction()
set_target_properties(hexfree_fem PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
hexfree_group(engine kernel/detail/schedule/cell_layout.cpp kernel/detail/engine/cell_views.cpp mesh/detail/cells/device_maps.cpp kernel/detail/engine/engine_set_up.cpp
              kernel/detail/engine/engine_loop.cpp kernel/detail/sampling/sampler.cpp)
hexfree_group(operators operators/detail/assembly.cpp operators/detail/diagonal.cpp operators/detail/element_matrices.cpp
              operators/detail/error_indicator.cpp operators/detail/face_integral.cpp operators/fields.cpp operators/operator.cpp)
hexfree_group(multigrid multigrid/multigrid.cpp multigrid/detail/transfer.cpp)
hexfree_sources(hexfree_fem KOKKOS mesh/detail/cells/coloring.cpp multigrid/detail/transfer_kernel.cpp operators/detail/builtin/builtin.cpp)

# GCC takes the members of a group for headers, and sees an unset variable inside Kokkos Kernels 3.4.
target_compile_options(hexfree_fem PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
set_source_files_properties(mesh/detail/cells/coloring.cpp PROPERTIES COMPILE_FLAGS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

foreach(degree IN LISTS HEXFREE_BUILT_DEGREES)
  file(CONFIGURE OUTPUT degree_${degree}.cpp CONTENT
       "#define HEXFREE_DEGREE ${degree}\n#include <hexfree/fem/operators/detail/builtin/builtin_degree.inc>\n")
  hexfree_sources(hexfree_fem KOKKOS ${CMAKE_CURRENT_BINARY_DIR}/degree_${degree}.cpp)
endforeach()

list(JOIN HEXFREE_BUILT_DEGREES ", " degree_list)
configure_file(config.hpp.in ${HEXFREE_INCLUDE_DIR}/hexfree/config.hpp)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/hexfree.hpp ${HEXFREE_INCLUDE_DIR}/hexfree/hexfree.hpp SYMBOLIC)
