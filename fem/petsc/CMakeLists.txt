# The optional component hexfree::petsc. Nothing else in hexfree links PETSc, apart from hexfree-solve.
hexfree_library(petsc hexfree_fem)
add_library(hexfree::petsc ALIAS hexfree_petsc)
# CMake exports no path that lies inside the project, as a PETSc may. So the package's config file adds these itself.
target_include_directories(hexfree_petsc SYSTEM PUBLIC "$<BUILD_INTERFACE:${HEXFREE_PETSC_INCLUDE_DIRS}>")
target_link_libraries(hexfree_petsc PUBLIC ${HEXFREE_PETSC_LIBRARIES})

set(eigen detail/eigen/without_slepc.cpp)
if(HEXFREE_HAVE_SLEPC)
  set(eigen detail/eigen/free_pencil.cpp detail/eigen/with_slepc.cpp)
endif()
hexfree_group(hexfree_petsc bridge
  vec.cpp as_operator.cpp assembled_mat.cpp method.cpp scope_guard.cpp shell.cpp solver.cpp detail/calls.cpp
  detail/default_options.cpp detail/matrix_probes.cpp detail/ready_options.cpp detail/vec_array.cpp ${eigen})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/petsc.hpp ${HEXFREE_INCLUDE_DIR}/hexfree/petsc.hpp SYMBOLIC)
