hexfree_sources(hexfree_mesh WITHOUT_KOKKOS detail/adapt/adaptation.cpp)
hexfree_group_without_kokkos(hexfree_mesh checks
  detail/checks/boundary_contacts.cpp detail/checks/chords.cpp detail/checks/collapsed_cells.cpp
  detail/checks/contact_tolerance.cpp detail/checks/curved_faces.cpp detail/checks/face_contact.cpp
  detail/checks/face_patch.cpp detail/checks/findings.cpp detail/checks/overlaps.cpp detail/search/box_tree.cpp
  detail/search/point_tree.cpp)
hexfree_group_without_kokkos(hexfree_mesh coarse
  detail/coarse/assemble_mesh.cpp detail/coarse/curve_order.cpp detail/coarse/face_labels.cpp
  detail/coarse/part_labels.cpp detail/coarse/periodic_faces.cpp detail/coarse/simple_shapes.cpp)
hexfree_group_without_kokkos(hexfree_mesh data
  detail/adapt/balance.cpp detail/adapt/refinement.cpp detail/adapt/selection.cpp detail/data/cell_maps.cpp
  detail/data/group_names.cpp detail/data/jacobian_check.cpp detail/data/mesh_data.cpp
  detail/topology/material_layers.cpp detail/topology/periodicity.cpp)
hexfree_group(hexfree_mesh cells
  detail/cells/cell_set.cpp detail/cells/coloring.cpp detail/cells/device_maps.cpp detail/cells/entity_search.cpp
  detail/cells/merging.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/p4est.cmake)
set_source_files_properties(detail/adapt/adaptation.cpp TARGET_DIRECTORY hexfree_mesh
  PROPERTIES COMPILE_DEFINITIONS HEXFREE_HAVE_P4EST=$<BOOL:${HEXFREE_HAVE_P4EST}>)
if(HEXFREE_HAVE_P4EST)
  hexfree_sources(hexfree_mesh WITHOUT_KOKKOS detail/adapt/p4est_2d.cpp detail/adapt/p4est_3d.cpp)
  target_include_directories(hexfree_mesh SYSTEM PRIVATE ${HEXFREE_P4EST_INCLUDE_DIR})
  target_link_libraries(hexfree_mesh PRIVATE ${HEXFREE_P4EST_LIBRARY} ${HEXFREE_SC_LIBRARY})
endif()
