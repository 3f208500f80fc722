add_subdirectory(detail/gmsh)
add_subdirectory(detail/vtu)
hexfree_sources(hexfree_mesh WITHOUT_KOKKOS detail/output_file.cpp)
hexfree_group(hexfree_mesh files mesh_file.cpp detail/gmsh/gmsh_file.cpp detail/vtu/fields.cpp vtu/series.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/netcdf.cmake)
target_compile_definitions(hexfree_mesh PRIVATE HEXFREE_HAVE_NETCDF=$<BOOL:${HEXFREE_HAVE_NETCDF}>)
if(HEXFREE_HAVE_NETCDF)
  hexfree_group_without_kokkos(hexfree_mesh exodus
    detail/exodus/block_types.cpp detail/exodus/boundary_sides.cpp detail/exodus/classic_header.cpp
    detail/exodus/exodus.cpp detail/exodus/netcdf_file.cpp)
  target_include_directories(hexfree_mesh SYSTEM PRIVATE ${HEXFREE_NETCDF_INCLUDE_DIR})
  target_link_libraries(hexfree_mesh PRIVATE ${HEXFREE_NETCDF_LIBRARY})
endif()
