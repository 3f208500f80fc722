add_subdirectory(gmsh)
