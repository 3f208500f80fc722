# Elements, meshes and spaces launch no kernel, so they form a library of their own below the engine.
hexfree_library(mesh hexfree_comm)
add_subdirectory(element)
add_subdirectory(mesh)
add_subdirectory(space)
add_subdirectory(io)

add_library(hexfree_fem INTERFACE)
target_link_libraries(hexfree_fem INTERFACE hexfree_mesh hexfree_linalg)
