# cpack runs this file before it packs. A package of the sources installs no project, and holds no compiled code.
if(CPACK_HEXFREE_NATIVE_FLAG AND CPACK_INSTALL_CMAKE_PROJECTS)
  message(FATAL_ERROR "This build has ${CPACK_HEXFREE_NATIVE_FLAG}, so its code may not run on another processor. "
                      "Pack a build without it: cmake --preset package && cmake --build --preset package, "
                      "and then cpack in build/package.")
endif()
