# The installed package. It names none of its own folders by an absolute path, so it can be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hexfree)

set(libraries)
foreach(name core comm linalg mesh fem)
  list(APPEND libraries hexfree_${name})
  set_target_properties(hexfree_${name} PROPERTIES EXPORT_NAME ${name})
endforeach()
# The component has its own file of targets, so that a user of the rest needs no PETSc.
set(component)
if(HEXFREE_HAVE_PETSC)
  set(component hexfree_petsc)
  set_target_properties(hexfree_petsc PROPERTIES EXPORT_NAME petsc)
endif()
set(programs)
foreach(program hexfree-solve hexfree-bench)
  if(TARGET ${program})
    list(APPEND programs ${program})
  endif()
endforeach()

file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET ${libraries} ${component} ${programs} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
if(BUILD_SHARED_LIBS)
  set_property(TARGET ${libraries} ${component} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  set_property(TARGET ${programs} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
endif()
install(TARGETS hexfree ${libraries} EXPORT hexfree-targets)
install(TARGETS ${programs})

# The headers are chosen while installing, since their includes may change without CMake running again.
install(CODE "include(\"${CMAKE_CURRENT_LIST_DIR}/headers.cmake\")
  hexfree_install_headers(\"${PROJECT_SOURCE_DIR}\" \"${CMAKE_INSTALL_INCLUDEDIR}/hexfree\" ${HEXFREE_HAVE_PETSC})")
install(FILES fem/hexfree.hpp ${HEXFREE_INCLUDE_DIR}/hexfree/config.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hexfree)
if(HEXFREE_HAVE_PETSC)
  install(TARGETS hexfree_petsc EXPORT hexfree-petsc-targets)
  install(EXPORT hexfree-petsc-targets NAMESPACE hexfree:: DESTINATION ${package_dir})
  install(FILES fem/petsc/petsc.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hexfree)
endif()

get_target_property(have_p4est hexfree_mesh HEXFREE_HAVE_P4EST)
get_target_property(have_netcdf hexfree_mesh HEXFREE_HAVE_NETCDF)
configure_file(cmake/hexfree-config.cmake.in package/hexfree-config.cmake @ONLY)
# Source code that was written for one release compiles with every later one. Only the binary interface may change.
write_basic_package_version_file(package/hexfree-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT hexfree-targets NAMESPACE hexfree:: DESTINATION ${package_dir})
install(FILES cmake/device_compiler.cmake cmake/kokkos.cmake cmake/mpi.cmake
              ${PROJECT_BINARY_DIR}/package/hexfree-config.cmake
              ${PROJECT_BINARY_DIR}/package/hexfree-config-version.cmake
        DESTINATION ${package_dir})
