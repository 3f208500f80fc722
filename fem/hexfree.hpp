#pragma once

// The whole interface, but for <hexfree/linalg/crs_matrix.hpp>, which takes long to compile, and for
// <hexfree/petsc.hpp>, which needs PETSc.
#include <hexfree/config.hpp>
#include <hexfree/fem/io/checkpoint.hpp>
#include <hexfree/fem/io/mesh_file.hpp>
#include <hexfree/fem/io/vtu.hpp>
#include <hexfree/fem/io/vtu/series.hpp>
#include <hexfree/fem/kernel/matrix_free.hpp>
#include <hexfree/fem/mesh/forest.hpp>
#include <hexfree/fem/mesh/generators.hpp>
#include <hexfree/fem/mesh/marking.hpp>
#include <hexfree/fem/multigrid/multigrid.hpp>
#include <hexfree/fem/nonlinear/materials.hpp>
#include <hexfree/fem/nonlinear/newton.hpp>
#include <hexfree/fem/operators/boundary_data.hpp>
#include <hexfree/fem/operators/fields.hpp>
#include <hexfree/fem/operators/integrals.hpp>
#include <hexfree/fem/operators/operator.hpp>
#include <hexfree/fem/operators/rigid_body_modes.hpp>
#include <hexfree/fem/results/boundary_integral.hpp>
#include <hexfree/fem/results/derive.hpp>
#include <hexfree/fem/results/probes.hpp>
#include <hexfree/fem/results/reaction.hpp>
#include <hexfree/fem/space/transfer_solution.hpp>
#include <hexfree/fem/system/physics.hpp>
#include <hexfree/fem/system/saddle_point.hpp>
#include <hexfree/linalg/algebraic_multigrid.hpp>
#include <hexfree/linalg/cg.hpp>
#include <hexfree/linalg/chebyshev.hpp>
#include <hexfree/linalg/gmres.hpp>
#include <hexfree/linalg/minres.hpp>
