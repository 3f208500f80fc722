# hexfree_mpi_family(<result>) names the binary interface of MPI::MPI_CXX: "Open MPI", "MPICH" or "another MPI".
# Intel's, Cray's and MVAPICH count as MPICH. The installed package uses this file too.
function(hexfree_mpi_family result)
  set(folder ${CMAKE_BINARY_DIR}/CMakeFiles/hexfree_mpi_family)
  file(WRITE ${folder}/family.cpp [[
#include <mpi.h>
#if defined(OPEN_MPI)
#error The family is Open MPI.
#elif defined(MPICH_VERSION) || defined(MPICH_NAME)
#error The family is MPICH.
#endif
]])
  try_compile(HEXFREE_MPI_IS_UNKNOWN ${folder} ${folder}/family.cpp LINK_LIBRARIES MPI::MPI_CXX OUTPUT_VARIABLE output)
  unset(HEXFREE_MPI_IS_UNKNOWN CACHE)
  if(output MATCHES "The family is (Open MPI|MPICH)")
    set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
  else()
    set(${result} "another MPI" PARENT_SCOPE)
  endif()
endfunction()
