hexfree_group(hexfree_fem system
  block_preconditioner.cpp blocks.cpp detail/coefficients.cpp detail/null_space.cpp detail/outflow.cpp
  detail/system_parts.cpp)
