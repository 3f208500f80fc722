#pragma once

// What a few products with random vectors tell about a Mat. Each row counts by its greatest entry, so that neither the
// units of the fields nor the identity rows of constraints matter. All functions are collective.
#include <petscksp.h>

#include <hexfree/fem/petsc/detail/calls.hpp>

namespace hexfree::detail {

bool has_finite_entries(const PetscCalls& check, Mat mat);

/// To within the rounding errors of an assembly in double.
bool is_symmetric(const PetscCalls& check, Mat mat);

/// Whether the KSP, a direct solver, gets no digit of the matrix's softest mode right. Rounding errors give a singular
/// matrix small pivots in place of zeros, and its factorization then succeeds.
bool is_singular_to_rounding(const PetscCalls& check, Mat mat, KSP ksp);

}  // namespace hexfree::detail
