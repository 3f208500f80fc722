#pragma once

#include <string>

#include <hexfree/fem/petsc/assembled_mat.hpp>
#include <hexfree/fem/petsc/detail/calls.hpp>
#include <hexfree/fem/petsc/method.hpp>

namespace hexfree::detail {

/// MUMPS estimates its memory before it pivots, and adds these percentages. Each is tried if the one before runs out.
inline constexpr int mumps_margins[] = {40, 300, 2000};

/// The PETSc options behind a ready method for this matrix, and none for a method by options. Collective.
/// Throws Error on all ranks if the method does not suit the matrix, or if this PETSc lacks it.
std::string ready_options(const PetscCalls& check, const PetscRecipe& recipe, const petsc::AssembledMat& mat,
                          int mumps_margin);

}  // namespace hexfree::detail
