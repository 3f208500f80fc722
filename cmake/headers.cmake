# Which headers are public, and which others they need. Paths count from the top of the source tree.
# The install script uses this file too.
cmake_policy(VERSION 3.22)

# hexfree_public_headers(<result> <source tree> <with PETSc> [CONFIGURE_DEPENDS]): all in no folder named detail.
function(hexfree_public_headers result root with_petsc)
  file(GLOB_RECURSE headers RELATIVE ${root} ${ARGN}
       ${root}/core/*.hpp ${root}/comm/*.hpp ${root}/linalg/*.hpp ${root}/fem/*.hpp)
  list(FILTER headers EXCLUDE REGEX "/detail/")
  if(NOT with_petsc)
    list(FILTER headers EXCLUDE REGEX "^fem/petsc/")
  endif()
  set(${result} ${headers} PARENT_SCOPE)
endfunction()

# hexfree_reached_headers(<result> <source tree> <header>...): those headers and all that they include, at any depth.
# An include under an #if counts. Paths that are no file of the source tree, such as config.hpp, are left out.
function(hexfree_reached_headers result root)
  set(reached)
  set(pending ${ARGN})
  while(pending)
    list(POP_FRONT pending header)
    if(NOT header IN_LIST reached AND EXISTS ${root}/${header})
      list(APPEND reached ${header})
      file(STRINGS ${root}/${header} includes REGEX "^#include <hexfree/")
      list(TRANSFORM includes REPLACE "^#include <hexfree/([^>]*)>.*" "\\1")
      list(APPEND pending ${includes})
    endif()
  endwhile()
  set(${result} ${reached} PARENT_SCOPE)
endfunction()

# For the install script: copies the headers that a user's code can reach. `folder` may count from the prefix.
function(hexfree_install_headers root folder with_petsc)
  if(NOT IS_ABSOLUTE "${folder}")
    set(folder "${CMAKE_INSTALL_PREFIX}/${folder}")
  endif()
  hexfree_public_headers(public ${root} ${with_petsc})
  hexfree_reached_headers(headers ${root} ${public})
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH parent)
    file(INSTALL ${root}/${header} DESTINATION "${folder}/${parent}")
  endforeach()
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()
