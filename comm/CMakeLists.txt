hexfree_library(comm hexfree_core)
hexfree_sources(hexfree_comm KOKKOS ghost_exchange.cpp WITHOUT_KOKKOS partitioner.cpp)
