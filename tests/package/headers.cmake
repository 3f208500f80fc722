# The target hexfree_headers compiles each public header alone: those of today, and those that users already rely on.
include(${PROJECT_SOURCE_DIR}/cmake/headers.cmake)
hexfree_public_headers(public ${PROJECT_SOURCE_DIR} ${HEXFREE_HAVE_PETSC} CONFIGURE_DEPENDS)
set(promised_list ${PROJECT_SOURCE_DIR}/tests/compatibility/headers.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${promised_list})
file(STRINGS ${promised_list} promised)
list(APPEND public ${promised})
list(REMOVE_DUPLICATES public)
list(REMOVE_ITEM public fem/hexfree.hpp)  # The same file as hexfree.hpp.

# Most of the time goes into Kokkos_Core.hpp. It is precompiled, for the headers that would include it anyway.
add_library(hexfree_headers OBJECT EXCLUDE_FROM_ALL)
hexfree_own_target(hexfree_headers)
target_link_libraries(hexfree_headers PRIVATE hexfree_core)
target_include_directories(hexfree_headers SYSTEM PRIVATE ${HEXFREE_PETSC_INCLUDE_DIRS})
target_compile_options(hexfree_headers PRIVATE -O0)
target_precompile_headers(hexfree_headers PRIVATE <Kokkos_Core.hpp>)
set_target_properties(hexfree_headers PROPERTIES EXPORT_COMPILE_COMMANDS OFF CXX_COMPILER_LAUNCHER "")

foreach(header IN LISTS public)
  string(MAKE_C_IDENTIFIER ${header} name)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/headers/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <hexfree/${header}>\n")
  target_sources(hexfree_headers PRIVATE ${source})

  hexfree_reached_headers(reached ${HEXFREE_INCLUDE_DIR}/hexfree ${header})
  if(NOT "core/kokkos.hpp" IN_LIST reached)
    set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  endif()
endforeach()
