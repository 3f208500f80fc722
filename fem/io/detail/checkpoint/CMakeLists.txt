hexfree_sources(hexfree_fem WITHOUT_KOKKOS sections.cpp stored_mesh.cpp)
hexfree_group(hexfree_fem checkpoint read.cpp stored_order.cpp write.cpp)
target_link_libraries(hexfree_fem PRIVATE ZLIB::ZLIB)
