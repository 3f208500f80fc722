#pragma once

#include <petscpc.h>

#include <hexfree/core/error.hpp>
#include <hexfree/fem/petsc/detail/calls.hpp>

namespace hexfree::detail {

/// PETSc returns no error for a factorization that fails, but keeps the reason, on some ranks. Collective.
inline PCFailedReason failure_of(const PetscCalls& check, const Communicator& communicator, PC pc) {
  PCFailedReason reason = PC_NOERROR;
  check(PCGetFailedReason(pc, &reason));
  const int own = reason == PC_SETUP_ERROR ? PC_FACTOR_OTHER : reason;
  return static_cast<PCFailedReason>(communicator.max(own));
}

/// Throws an Error on all ranks if there is such a reason. Collective.
inline void require_working(const PetscCalls& check, const Communicator& communicator, PC pc) {
  const PCFailedReason reason = failure_of(check, communicator, pc);
  if (reason != PC_NOERROR)
    throw Error(check.function(), "PETSc's preconditioner has failed with the reason ", PCFailedReasons[reason], ".");
}

}  // namespace hexfree::detail
