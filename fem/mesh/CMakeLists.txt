hexfree_sources(hexfree_mesh PLAIN
  assemble_mesh.cpp curve_order.cpp face_labels.cpp geometry.cpp hanging.cpp jacobian_check.cpp mesh_data.cpp
  periodic_faces.cpp periodicity.cpp refinement.cpp simple_shapes.cpp)
