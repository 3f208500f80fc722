hexfree_test(mesh LINK hexfree_mesh KOKKOS forest_test.cpp mesh_test.cpp numbering_test.cpp space_test.cpp
             transfer_test.cpp vtu_test.cpp)
hexfree_test(conformity LINK hexfree_mesh KOKKOS conformity_test.cpp)

if(HEXFREE_P4EST_LIBRARY AND HEXFREE_SC_LIBRARY AND HEXFREE_P4EST_INCLUDE_DIR AND HEXFREE_WITH_P4EST)
  hexfree_test(p4est_state LINK hexfree_mesh ${HEXFREE_P4EST_LIBRARY} ${HEXFREE_SC_LIBRARY}
               KOKKOS p4est_state_test.cpp RANKS 1 2)
  target_include_directories(test-p4est_state SYSTEM PRIVATE ${HEXFREE_P4EST_INCLUDE_DIR})
endif()

foreach(python python3 /usr/bin/python3)
  execute_process(COMMAND ${python} -c "import meshio" RESULT_VARIABLE missing OUTPUT_QUIET ERROR_QUIET)
  if(missing EQUAL 0)
    add_test(NAME meshio_reader COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/read_with_meshio.py
      $<TARGET_FILE:test-mesh> --gtest_brief=1 --gtest_filter=VtuSamples.*)
    set_tests_properties(meshio_reader PROPERTIES ENVIRONMENT "${HEXFREE_TEST_ENVIRONMENT}" TIMEOUT 600)
    break()
  endif()
endforeach()
if(NOT missing EQUAL 0)
  message(STATUS "No Python has meshio, so it does not read the VTU files. On Debian, install python3-meshio.")
endif()

# Debian's python3-vtk9 serves the system's Python, which need not be the first on the path.
foreach(python python3 /usr/bin/python3)
  execute_process(COMMAND ${python} -c "import vtkmodules.vtkIOXML" RESULT_VARIABLE missing OUTPUT_QUIET ERROR_QUIET)
  if(missing EQUAL 0)
    set(python_with_vtk ${python})
    break()
  endif()
endforeach()
if(NOT python_with_vtk)
  message(STATUS "No Python has VTK, so the VTU files are not probed. On Debian, install python3-vtk9.")
  return()
endif()

add_test(NAME vtk_reader/fields COMMAND ${python_with_vtk} ${PROJECT_SOURCE_DIR}/tests/fem/results/read_fields.py
  ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:test-results> --gtest_filter=OutputFields.Sample*)
add_test(NAME example/waves COMMAND ${python_with_vtk} ${PROJECT_SOURCE_DIR}/tests/programs/test_waves.py
  $<TARGET_FILE:example-waves> ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
set_tests_properties(vtk_reader/fields example/waves PROPERTIES ENVIRONMENT "${HEXFREE_TEST_ENVIRONMENT}" TIMEOUT 600)

foreach(ranks 1 3)
  add_test(NAME vtk_reader/ranks-${ranks} COMMAND ${python_with_vtk} ${CMAKE_CURRENT_SOURCE_DIR}/probe_vtu.py ${ranks}
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test-mesh>
    --gtest_brief=1 --gtest_filter=VtuSamples.*)
  set_tests_properties(vtk_reader/ranks-${ranks} PROPERTIES ENVIRONMENT "${HEXFREE_TEST_ENVIRONMENT}" TIMEOUT 600)
endforeach()
