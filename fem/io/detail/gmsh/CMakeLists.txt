hexfree_group_without_kokkos(hexfree_mesh gmsh
  cell_geometry.cpp cells.cpp contents.cpp element_types.cpp foreign_formats.cpp inner_nodes.cpp nodes.cpp parts.cpp
  periodic_links.cpp scanner.cpp split.cpp split_pattern.cpp)
