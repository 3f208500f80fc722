hexfree_group_without_kokkos(hexfree_mesh vtu grid.cpp write.cpp xml.cpp)
target_link_libraries(hexfree_mesh PRIVATE ZLIB::ZLIB)
