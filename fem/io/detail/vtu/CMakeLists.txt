hexfree_sources(hexfree_mesh PLAIN grid.cpp write.cpp xml.cpp)
target_link_libraries(hexfree_mesh PRIVATE ZLIB::ZLIB)
