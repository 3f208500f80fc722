add_subdirectory(detail/gmsh)
add_subdirectory(detail/vtu)
hexfree_sources(hexfree_mesh KOKKOS mesh_file.cpp PLAIN detail/output_file.cpp)
hexfree_group(hexfree_mesh vtu detail/vtu/fields.cpp vtu/series.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/netcdf.cmake)
set_source_files_properties(mesh_file.cpp TARGET_DIRECTORY hexfree_mesh
  PROPERTIES COMPILE_DEFINITIONS HEXFREE_HAVE_NETCDF=$<BOOL:${HEXFREE_HAVE_NETCDF}>)
if(HEXFREE_HAVE_NETCDF)
  hexfree_sources(hexfree_mesh PLAIN
    detail/exodus/block_types.cpp detail/exodus/boundary_sides.cpp detail/exodus/classic_header.cpp
    detail/exodus/exodus.cpp detail/exodus/netcdf_file.cpp)
  target_include_directories(hexfree_mesh SYSTEM PRIVATE ${HEXFREE_NETCDF_INCLUDE_DIR})
  target_link_libraries(hexfree_mesh PRIVATE ${HEXFREE_NETCDF_LIBRARY})
endif()
