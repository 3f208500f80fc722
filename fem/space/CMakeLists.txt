hexfree_sources(hexfree_mesh PLAIN cell_nodes.cpp coarse_cover.cpp entity_graph.cpp numbering.cpp)
