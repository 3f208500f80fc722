#pragma once

#include <hexfree/core/context.hpp>

namespace hexfree::petsc {

/// @addtogroup petsc
/// @{

/// Does what hexfree::ScopeGuard does, and also starts PETSc where it is not yet running. It ends what it started.
/// An application that calls PetscInitialize and PetscFinalize itself needs none.
class ScopeGuard {
 public:
  /// Takes the arguments of `main`. PETSc reads its options from them, and leaves them there. Collective over
  /// MPI_COMM_WORLD.
  ScopeGuard(int& argc, char**& argv);
  ScopeGuard(const ScopeGuard&) = delete;
  ScopeGuard& operator=(const ScopeGuard&) = delete;
  /// Ends PETSc, Kokkos and MPI, each only if this guard has started it. While an exception unwinds the stack, PETSc is
  /// not ended, since that would wait for all ranks.
  ~ScopeGuard();

 private:
  hexfree::ScopeGuard mpi_and_kokkos_;
  int exceptions_;  // Those that were already unwinding the stack when it was made.
  bool owns_petsc_;
};

/// @}

}  // namespace hexfree::petsc
