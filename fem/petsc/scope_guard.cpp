#include <hexfree/fem/petsc/scope_guard.hpp>

#include <exception>

#include <hexfree/core/error.hpp>
#include <hexfree/fem/petsc/handle.hpp>

namespace hexfree::petsc {

ScopeGuard::ScopeGuard(int& argc, char**& argv)
    : mpi_and_kokkos_(argc, argv), exceptions_(std::uncaught_exceptions()), owns_petsc_(!is_running()) {
  if (!owns_petsc_) return;
  if (const int code = PetscInitialize(&argc, &argv, nullptr, nullptr); code != 0)
    throw Error("petsc::ScopeGuard", "PetscInitialize has failed with the code ", code, ". Check PETSc's options.");
  static_cast<void>(PetscPopSignalHandler());  // The program's signals stay its own.
}

// PetscFinalize waits for all ranks, but an exception may have reached only some.
ScopeGuard::~ScopeGuard() {
  if (owns_petsc_ && is_running() && std::uncaught_exceptions() == exceptions_) static_cast<void>(PetscFinalize());
}

}  // namespace hexfree::petsc
