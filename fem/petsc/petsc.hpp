#pragma once

// The whole bridge to PETSc. Link the CMake target hexfree::petsc.
#include <hexfree/fem/petsc/as_operator.hpp>
#include <hexfree/fem/petsc/assembled_mat.hpp>
#include <hexfree/fem/petsc/eigenpairs.hpp>
#include <hexfree/fem/petsc/scope_guard.hpp>
#include <hexfree/fem/petsc/shell.hpp>
#include <hexfree/fem/petsc/solver.hpp>
#include <hexfree/fem/petsc/vec.hpp>
#include <hexfree/hexfree.hpp>
