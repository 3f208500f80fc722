# The target hexfree-reference writes the API reference to reference/index.html in the build folder.
find_package(Doxygen QUIET)

if(DOXYGEN_FOUND)
  configure_file(Doxyfile.in Doxyfile @ONLY)
  add_custom_target(hexfree-reference
    # Doxygen does not delete the pages of names that are gone.
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${PROJECT_BINARY_DIR}/reference ${CMAKE_CURRENT_BINARY_DIR}/xml
    COMMAND Doxygen::doxygen ${CMAKE_CURRENT_BINARY_DIR}/Doxyfile
    COMMAND ${CMAKE_COMMAND} -DXML=${CMAKE_CURRENT_BINARY_DIR}/xml -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake
    COMMENT "Writing ${PROJECT_BINARY_DIR}/reference/index.html"
    VERBATIM)
else()
  add_custom_target(hexfree-reference
    COMMAND ${CMAKE_COMMAND} -E echo "hexfree-reference needs Doxygen. Install it, and configure again."
    COMMAND ${CMAKE_COMMAND} -E false
    VERBATIM)
endif()
