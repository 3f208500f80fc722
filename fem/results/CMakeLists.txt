hexfree_group(hexfree_fem results
  boundary_integral.cpp derive.cpp reaction.cpp detail/basis_at_points.cpp detail/locate.cpp detail/probe_set.cpp)
