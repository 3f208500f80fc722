hexfree_sources(hexfree_mesh PLAIN
  detail/cell_nodes.cpp detail/coarse_cover.cpp detail/entity_graph.cpp detail/host_field.cpp detail/mesh_to_mesh.cpp detail/numbering.cpp)
