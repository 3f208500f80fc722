hexfree_library(comm hexfree_core)
hexfree_sources(hexfree_comm PLAIN partitioner.cpp)
