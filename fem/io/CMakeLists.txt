add_subdirectory(gmsh)
add_subdirectory(vtu)
