# Elements, meshes and spaces know nothing of the cell kernel, so they form a library of their own below the engine.
hexfree_library(mesh hexfree_comm)
add_subdirectory(element)
add_subdirectory(mesh)
add_subdirectory(space)
add_subdirectory(io)

# hexfree_operators is the part of hexfree_fem that hexfree-solve needs, so that a first build can leave out the rest.
hexfree_library(fem hexfree_mesh hexfree_linalg)
add_library(hexfree_operators OBJECT)
hexfree_own_target(hexfree_operators)
target_link_libraries(hexfree_operators PUBLIC hexfree_mesh hexfree_linalg)
target_sources(hexfree_fem PRIVATE $<TARGET_OBJECTS:hexfree_operators>)
hexfree_sources(hexfree_operators WITHOUT_KOKKOS kernel/detail/schedule/chunk_order.cpp)
hexfree_group(hexfree_operators schedule
  kernel/detail/schedule/cell_schedule.cpp kernel/detail/schedule/restriction.cpp kernel/detail/schedule/chunk_graph.cpp
  kernel/detail/engine/cell_views.cpp)
hexfree_group(hexfree_operators engine
  kernel/detail/engine/cell_geometry.cpp kernel/detail/engine/engine_loop.cpp kernel/detail/engine/engine_set_up.cpp
  kernel/detail/engine/singular_maps.cpp kernel/detail/sampling/dirichlet_nodes.cpp kernel/detail/sampling/sampler.cpp
  kernel/detail/data/point_binding.cpp kernel/detail/data/point_store.cpp)
hexfree_group(hexfree_operators operators
  operators/detail/assembly.cpp operators/detail/diagonal.cpp operators/detail/element_matrices.cpp
  operators/detail/error_indicator.cpp operators/detail/linearity.cpp
  operators/detail/faces/boundary_data.cpp operators/detail/faces/face_integral.cpp operators/detail/faces/face_list.cpp
  operators/detail/view_rules.cpp operators/fields.cpp operators/integrals.cpp operators/operator.cpp
  operators/rigid_body_modes.cpp operators/detail/builtin/builtin_degrees.cpp)
add_subdirectory(multigrid)
add_subdirectory(system)
add_subdirectory(results)
add_subdirectory(io/detail/checkpoint)
hexfree_group(hexfree_fem nonlinear
  nonlinear/detail/stored_state.cpp nonlinear/detail/newton/linear_step.cpp nonlinear/detail/newton/load_step.cpp
  nonlinear/newton.cpp nonlinear/newton_options.cpp)

if(HEXFREE_HAVE_PETSC)
  add_subdirectory(petsc)
endif()

function(hexfree_builtin_kernels target name functors)
  foreach(degree IN LISTS HEXFREE_BUILT_DEGREES)
    file(CONFIGURE OUTPUT ${name}_degree_${degree}.cpp CONTENT "#define HEXFREE_DEGREE ${degree}
#define HEXFREE_FUNCTORS ${functors}
#include <hexfree/fem/operators/detail/builtin/builtin_degree.inc>\n")
    hexfree_sources(${target} KOKKOS ${CMAKE_CURRENT_BINARY_DIR}/${name}_degree_${degree}.cpp)
  endforeach()
endfunction()
hexfree_builtin_kernels(hexfree_operators helmholtz HEXFREE_HELMHOLTZ)
hexfree_builtin_kernels(hexfree_fem builtin HEXFREE_OTHER_BUILTINS)

list(JOIN HEXFREE_BUILT_DEGREES ", " degree_list)
configure_file(config.hpp.in ${HEXFREE_INCLUDE_DIR}/hexfree/config.hpp)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/hexfree.hpp ${HEXFREE_INCLUDE_DIR}/hexfree/hexfree.hpp SYMBOLIC)
