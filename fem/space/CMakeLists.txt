hexfree_group_without_kokkos(hexfree_mesh host
  detail/affine_formulas.cpp detail/host_cells.cpp detail/host_field.cpp detail/mesh_to_mesh.cpp)
hexfree_group(hexfree_mesh space
  detail/dof_flags.cpp detail/dof_map.cpp detail/dofs_by_id.cpp detail/first_holders.cpp detail/local_constraints.cpp
  detail/interleaving.cpp detail/numbering.cpp detail/served_dofs.cpp detail/system_dofs.cpp)
