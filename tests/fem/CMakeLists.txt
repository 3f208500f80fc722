add_subdirectory(mesh)
add_subdirectory(kernel)
add_subdirectory(gmsh)
add_subdirectory(operators)
