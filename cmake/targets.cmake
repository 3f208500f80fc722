# The source folders are flat. Links in the build tree give them their <hexfree/...> paths.
set(HEXFREE_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${HEXFREE_INCLUDE_DIR}/hexfree)
foreach(folder core comm linalg fem)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${HEXFREE_INCLUDE_DIR}/hexfree/${folder} SYMBOLIC)
endforeach()

# Settings for hexfree's own targets. None of them reaches a user's.
function(hexfree_own_target target)
  # nvcc has a -Werror of its own, which takes an argument.
  set(to_host $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=>)
  target_compile_options(${target} PRIVATE
    ${to_host}-Wall ${to_host}-Wextra $<$<BOOL:${HEXFREE_WARNINGS_AS_ERRORS}>:${to_host}-Werror>)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endfunction()

# hexfree_library(<name> <dependency>...) makes hexfree_<name>.
function(hexfree_library name)
  add_library(hexfree_${name})
  hexfree_own_target(hexfree_${name})
  # Before version 1, each minor version may change the binary interface.
  set_target_properties(hexfree_${name} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_libraries(hexfree_${name} PUBLIC ${ARGN})
endfunction()

# hexfree_sources(<target> [KOKKOS <file>...] [WITHOUT_KOKKOS <file>...])
# WITHOUT_KOKKOS files include no Kokkos header. They bypass nvcc, which takes several times as long.
function(hexfree_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "KOKKOS;WITHOUT_KOKKOS")
  target_sources(${target} PRIVATE ${arg_KOKKOS} ${arg_WITHOUT_KOKKOS})
  if(arg_WITHOUT_KOKKOS AND Kokkos_COMPILE_LANGUAGE MATCHES "^(CUDA|HIP)$")
    set_source_files_properties(${arg_WITHOUT_KOKKOS} TARGET_DIRECTORY ${target} PROPERTIES HEXFREE_WITHOUT_KOKKOS ON)
  elseif(arg_WITHOUT_KOKKOS AND Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
    set_source_files_properties(${arg_WITHOUT_KOKKOS} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS --host-only)
  endif()
endfunction()

# hexfree_group(<target> <name> <file>...) compiles the files as one, since much of the time goes into Kokkos's headers.
function(hexfree_group target name)
  hexfree_sources(${target} KOKKOS ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${name})
  # GCC takes the members of a group for headers.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# hexfree_group_without_kokkos(<target> <name> <file>...) does the same for files that include no Kokkos header, and so
# for the standard library's headers. CMake's own groups cannot take the flag that bypasses nvcc.
function(hexfree_group_without_kokkos target name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n"
       OUTPUT_VARIABLE lines)
  string(JOIN "" content ${lines})
  file(CONFIGURE OUTPUT group_${name}.cpp CONTENT "@content@" @ONLY)
  hexfree_sources(${target} WITHOUT_KOKKOS ${CMAKE_CURRENT_BINARY_DIR}/group_${name}.cpp)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
