hexfree_sources(hexfree_mesh
  KOKKOS gmsh_file.cpp
  PLAIN cell_geometry.cpp cells.cpp contents.cpp element_types.cpp nodes.cpp periodic_links.cpp scanner.cpp)
