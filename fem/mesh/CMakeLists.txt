hexfree_sources(hexfree_mesh PLAIN
  adaptation.cpp assemble_mesh.cpp curve_order.cpp face_labels.cpp geometry.cpp hanging.cpp jacobian_check.cpp
  local_topology.cpp mesh_data.cpp periodic_faces.cpp periodicity.cpp refinement.cpp selection.cpp simple_shapes.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/p4est.cmake)
set_source_files_properties(adaptation.cpp TARGET_DIRECTORY hexfree_mesh
  PROPERTIES COMPILE_DEFINITIONS HEXFREE_HAVE_P4EST=$<BOOL:${HEXFREE_HAVE_P4EST}>)
if(HEXFREE_HAVE_P4EST)
  hexfree_sources(hexfree_mesh PLAIN p4est_2d.cpp p4est_3d.cpp)
  target_include_directories(hexfree_mesh SYSTEM PRIVATE ${HEXFREE_P4EST_INCLUDE_DIR})
  target_link_libraries(hexfree_mesh PRIVATE ${HEXFREE_P4EST_LIBRARY} ${HEXFREE_SC_LIBRARY})
endif()
