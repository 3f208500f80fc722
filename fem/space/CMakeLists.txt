hexfree_sources(hexfree_mesh PLAIN
  cell_nodes.cpp coarse_cover.cpp entity_graph.cpp host_field.cpp mesh_to_mesh.cpp numbering.cpp)
