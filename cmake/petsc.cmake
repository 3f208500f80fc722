# Sets HEXFREE_HAVE_PETSC and HEXFREE_HAVE_SLEPC, and the headers and libraries of both. They describe themselves by
# pkg-config. PETSC_DIR, PETSC_ARCH and SLEPC_DIR name an installation, as variables of CMake or of the environment.

# Sets `result` to the reason why the PETSc with these headers does not fit hexfree, or to nothing.
function(hexfree_petsc_fault result)
  set(folder ${CMAKE_BINARY_DIR}/CMakeFiles/hexfree_petsc_fault)
  # petscsys.h compares the mpi.h that it finds with the one that PETSc was built with.
  file(WRITE ${folder}/fault.cpp [[
#include <petscconf.h>
#if defined(PETSC_HAVE_MPIUNI)
#error Fault: was built without MPI.
#elif defined(PETSC_USE_COMPLEX) || !defined(PETSC_USE_REAL_DOUBLE)
#error Fault: has another scalar type than real double.
#endif
#include <petscsys.h>
]])
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  # MPI's headers come first, since PETSc's folder may hold an mpi.h of its own.
  list(TRANSFORM ARGN PREPEND -idirafter OUTPUT_VARIABLE flags)
  try_compile(HEXFREE_PETSC_FITS ${folder} ${folder}/fault.cpp COMPILE_DEFINITIONS ${flags}
              LINK_LIBRARIES MPI::MPI_CXX OUTPUT_VARIABLE output)
  set(fault "")
  if(output MATCHES "Fault: ([a-zA-Z ]+)")
    set(fault ${CMAKE_MATCH_1})
  elseif(output MATCHES "PETSc was configured with [^\"\n]*")
    set(fault "was built with another MPI than hexfree's (${CMAKE_MATCH_0})")
  elseif(NOT HEXFREE_PETSC_FITS)
    string(REGEX MATCH "[^\n]*error[^\n]*" line "${output}")
    set(fault "has headers that do not compile (${line})")
  endif()
  unset(HEXFREE_PETSC_FITS CACHE)
  set(${result} "${fault}" PARENT_SCOPE)
endfunction()

function(hexfree_find_petsc)
  foreach(name PETSC_DIR PETSC_ARCH SLEPC_DIR)
    if(NOT DEFINED ${name})
      set(${name} $ENV{${name}})
    endif()
  endforeach()
  find_package(PkgConfig QUIET)
  if(NOT PKG_CONFIG_FOUND)
    message(STATUS "pkg-config was not found, so there is no hexfree::petsc.")
    return()
  endif()
  # A named installation is the only one that counts.
  set(given_path "$ENV{PKG_CONFIG_PATH}")
  foreach(package PETSc SLEPc)
    string(TOUPPER ${package} name)
    set(module ${package})
    if(${name}_DIR)
      find_file(file ${package}.pc PATHS ${${name}_DIR}/${PETSC_ARCH} ${${name}_DIR} PATH_SUFFIXES lib/pkgconfig
                NO_DEFAULT_PATH NO_CACHE)
      if(NOT file)
        message(FATAL_ERROR "${name}_DIR is ${${name}_DIR}, but it holds no lib/pkgconfig/${package}.pc. Set "
                            "PETSC_ARCH too, or set HEXFREE_WITH_PETSC=OFF.")
      endif()
      set(module ${file})
      cmake_path(GET file PARENT_PATH folder)
      set(ENV{PKG_CONFIG_PATH} "${folder}:$ENV{PKG_CONFIG_PATH}")
      unset(file)
    elseif(PETSC_DIR AND EXISTS ${PETSC_DIR}/lib/pkgconfig/${package}.pc)
      set(module ${PETSC_DIR}/lib/pkgconfig/${package}.pc)
    elseif(PETSC_DIR)
      set(module hexfree-has-no-${package})  # The system's SLEPc belongs to another PETSc.
    endif()
    unset(HEXFREE_PC_${name}_FOUND CACHE)  # So that each run looks again.
    pkg_check_modules(HEXFREE_PC_${name} QUIET ${module})
  endforeach()
  set(ENV{PKG_CONFIG_PATH} "${given_path}")

  if(NOT HEXFREE_PC_PETSC_FOUND)
    message(STATUS "PETSc was not found, so there is no hexfree::petsc. On Debian, install petsc-dev and slepc-dev.")
    return()
  endif()
  hexfree_petsc_fault(fault ${HEXFREE_PC_PETSC_INCLUDE_DIRS})
  if(HEXFREE_PC_PETSC_VERSION VERSION_LESS 3.18)
    set(fault "has the version ${HEXFREE_PC_PETSC_VERSION}, but hexfree needs 3.18 or later")
  endif()
  if(fault)
    string(CONCAT refusal "The PETSc in ${HEXFREE_PC_PETSC_PREFIX} ${fault}. Set PETSC_DIR to one for real doubles "
                          "that was built with ${MPI_CXX_COMPILER}, or set HEXFREE_WITH_PETSC=OFF.")
    if(PETSC_DIR)
      message(FATAL_ERROR "${refusal}")
    endif()
    message(WARNING "There is no hexfree::petsc: ${refusal}")
    return()
  endif()

  set(headers ${HEXFREE_PC_PETSC_INCLUDE_DIRS})
  set(libraries ${HEXFREE_PC_PETSC_LINK_LIBRARIES})
  if(HEXFREE_PC_SLEPC_FOUND)
    list(APPEND headers ${HEXFREE_PC_SLEPC_INCLUDE_DIRS})
    list(PREPEND libraries ${HEXFREE_PC_SLEPC_LINK_LIBRARIES})
    set(HEXFREE_HAVE_SLEPC ON PARENT_SCOPE)
  else()
    message(STATUS "SLEPc was not found, so there are no eigenpairs. On Debian, install slepc-dev.")
  endif()
  list(REMOVE_DUPLICATES headers)
  list(REMOVE_DUPLICATES libraries)
  message(STATUS "hexfree::petsc uses PETSc ${HEXFREE_PC_PETSC_VERSION} in ${HEXFREE_PC_PETSC_PREFIX}")
  set(HEXFREE_HAVE_PETSC ON PARENT_SCOPE)
  set(HEXFREE_PETSC_INCLUDE_DIRS ${headers} PARENT_SCOPE)
  set(HEXFREE_PETSC_VERSION ${HEXFREE_PC_PETSC_VERSION} PARENT_SCOPE)
  set(HEXFREE_PETSC_LIBRARIES ${libraries} PARENT_SCOPE)
endfunction()

set(HEXFREE_HAVE_PETSC OFF)
set(HEXFREE_HAVE_SLEPC OFF)
if(HEXFREE_WITH_PETSC)
  hexfree_find_petsc()
endif()
