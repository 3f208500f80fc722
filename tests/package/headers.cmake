# The target hexfree_headers compiles each public header alone: each that declares something outside `detail`.
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/core/*.hpp ${PROJECT_SOURCE_DIR}/comm/*.hpp
  ${PROJECT_SOURCE_DIR}/linalg/*.hpp ${PROJECT_SOURCE_DIR}/fem/*.hpp)

set(public fem/hexfree.hpp)
foreach(header IN LISTS headers)
  file(STRINGS ${PROJECT_SOURCE_DIR}/${header} lines REGEX "^(#include <hexfree/|namespace hexfree {)")
  if("namespace hexfree {" IN_LIST lines)
    list(APPEND public ${header})
  endif()
  list(TRANSFORM lines REPLACE "#include <hexfree/(.*)>.*" "\\1" OUTPUT_VARIABLE includes_of_${header})
endforeach()

# Most of the time goes into Kokkos_Core.hpp. It is precompiled, for the headers that would include it anyway.
add_library(hexfree_headers OBJECT EXCLUDE_FROM_ALL)
hexfree_own_target(hexfree_headers)
target_link_libraries(hexfree_headers PRIVATE hexfree_core)
target_compile_options(hexfree_headers PRIVATE -O0)
target_precompile_headers(hexfree_headers PRIVATE <Kokkos_Core.hpp>)
set_target_properties(hexfree_headers PROPERTIES EXPORT_COMPILE_COMMANDS OFF CXX_COMPILER_LAUNCHER "")

foreach(header IN LISTS public)
  string(MAKE_C_IDENTIFIER ${header} name)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/headers/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <hexfree/${header}>\n")
  target_sources(hexfree_headers PRIVATE ${source})

  set(reached)
  set(pending ${header})
  while(pending AND NOT "core/kokkos.hpp" IN_LIST reached)
    list(POP_FRONT pending next)
    if(NOT next IN_LIST reached)
      list(APPEND reached "${next}")
      list(APPEND pending ${includes_of_${next}})
    endif()
  endwhile()
  if(NOT "core/kokkos.hpp" IN_LIST reached)
    set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  endif()
endforeach()
