add_subdirectory(detail/gmsh)
add_subdirectory(detail/vtu)
