hexfree_sources(hexfree_operators WITHOUT_KOKKOS detail/levels/coarse_formulas.cpp
                KOKKOS detail/levels/transfer_kernel.cpp)
hexfree_group(hexfree_operators levels
  detail/levels/coarse_constraints.cpp detail/levels/coarse_cover.cpp detail/levels/hierarchy.cpp
  detail/data/coarser_faces.cpp detail/data/level_data.cpp detail/data/point_origins.cpp detail/levels/lower_degree.cpp
  detail/levels/transfer.cpp)
hexfree_group(hexfree_operators cycle
  detail/cycle/coarse_solve.cpp detail/cycle/cycle.cpp detail/cycle/definite_part.cpp
  detail/smoothers/level_smoothers.cpp detail/smoothers/long_constraints.cpp
  detail/smoothers/springs.cpp detail/smoothers/stretch.cpp detail/smoothers/strong_directions.cpp
  detail/smoothers/strong_springs.cpp)
