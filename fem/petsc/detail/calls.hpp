#pragma once

// How errors pass between PETSc's return codes and hexfree's exceptions.
#include <functional>
#include <string>

#include <hexfree/comm/partitioner.hpp>
#include <hexfree/core/context.hpp>
#include <hexfree/fem/petsc/handle.hpp>

namespace hexfree::detail {

/// While it lives, PETSc hands its error messages to it and prints none.
class PetscCalls {
 public:
  /// Throws an Error of `function` unless PETSc is running.
  explicit PetscCalls(const char* function);
  PetscCalls(const PetscCalls&) = delete;
  PetscCalls& operator=(const PetscCalls&) = delete;
  ~PetscCalls();

  /// Throws an Error with PETSc's message, on this rank, unless the call has succeeded.
  void operator()(PetscErrorCode code) const;

  const char* function() const { return function_; }

 private:
  const char* function_;
  mutable std::string message_;
};

/// The communicator to create PETSc's objects on. It is a duplicate, since PETSc leaves a note on it that makes MPI
/// abort if it is freed after PETSc has ended with an object still alive. The first call is collective.
MPI_Comm petsc_comm(const Communicator& communicator);

/// Runs collective calls of PETSc so that a failure on any rank becomes an Error on all.
class PetscRanks {
 public:
  /// Collective.
  explicit PetscRanks(const Context& context) : context_(context), aside_(context.communicator().get()) {}

  /// Collective.
  void together(const char* function, const std::function<void(const PetscCalls&)>& work) const;

  const Context& context() const { return context_; }
  MPI_Comm comm() const { return petsc_comm(context_.communicator()); }
  /// For a destructor: whether all ranks have come to it, so that a solver can end even in an exception. Collective.
  bool all_let_go() const;

 private:
  Context context_;
  Communicator aside_;  // Neither PETSc nor an operator uses it.
};

/// For a callback of PETSc, through which no exception may pass. One becomes a PETSc error with its message.
PetscErrorCode as_petsc_error(const std::function<void()>& work) noexcept;

/// Throws an Error of `function` on all ranks unless every global index fits a PetscInt.
void require_petsc_indices(const char* function, const Partitioner& layout);

/// Throws an Error of `function` on all ranks unless the object, which `name` describes, is there and lives on these
/// ranks.
void require_same_ranks(const char* function, const char* name, const void* object, const Communicator& communicator);

}  // namespace hexfree::detail
