hexfree_plain_group(hexfree_mesh vtu grid.cpp write.cpp xml.cpp)
target_link_libraries(hexfree_mesh PRIVATE ZLIB::ZLIB)
