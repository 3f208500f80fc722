# `cpack` in the build folder makes a tarball and a Debian package of the install.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_VENDOR "The hexfree developers")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION "Headers, libraries and programs, for the Kokkos and the MPI that they were built with.")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES /\\.git/ ^${PROJECT_SOURCE_DIR}/build/)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(debian_needs libopenmpi-dev zlib1g-dev)
if(HEXFREE_P4EST_LIBRARY AND HEXFREE_WITH_P4EST)
  list(APPEND debian_needs libp4est-dev)
endif()
if(TARGET trilinos_kokkoskernels)
  list(APPEND debian_needs libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev libblas-dev liblapack-dev)
  # Only then does every shared library come from a Debian package.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
list(JOIN debian_needs ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

include(CPack)
