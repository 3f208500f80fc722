#include <hexfree/fem/petsc/detail/calls.hpp>

#include <exception>
#include <limits>
#include <memory>

#include <hexfree/core/detail/user_code.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree::detail {
namespace {

/// PETSc calls it where an error arises, and again in each function that the error passes.
PetscErrorCode keep_message(MPI_Comm /*comm*/, int /*line*/, const char* function, const char* /*file*/,
                            PetscErrorCode code, PetscErrorType type, const char* text, void* message) {
  if (type == PETSC_ERROR_INITIAL)
    *static_cast<std::string*>(message) = join(" in ", function, ": ", text != nullptr ? text : "");
  return code;
}

PetscErrorCode raise_in_petsc(const char* text) {
  return PetscError(PETSC_COMM_SELF, __LINE__, "a hexfree shell", __FILE__, PETSC_ERR_LIB, PETSC_ERROR_INITIAL, "%s",
                    text);
}

int free_duplicate(MPI_Comm /*original*/, int /*key*/, void* duplicate, void* /*state*/) {
  const std::unique_ptr<MPI_Comm> owned(static_cast<MPI_Comm*>(duplicate));
  return petsc::is_running() ? MPI_Comm_free(owned.get()) : MPI_SUCCESS;
}

}  // namespace

MPI_Comm petsc_comm(const Communicator& communicator) {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_duplicate, &made, nullptr);
    return made;
  }();
  MPI_Comm* duplicate = nullptr;
  int is_there = 0;
  MPI_Comm_get_attr(communicator.get(), key, &duplicate, &is_there);
  if (is_there == 0) {
    duplicate = new MPI_Comm(MPI_COMM_NULL);
    MPI_Comm_dup(communicator.get(), duplicate);
    MPI_Comm_set_attr(communicator.get(), key, duplicate);
  }
  return *duplicate;
}

PetscCalls::PetscCalls(const char* function) : function_(function) {
  if (!petsc::is_running())
    throw Error(function, "PETSc is not running. Create a hexfree::petsc::ScopeGuard, or call PetscInitialize first.");
  (*this)(PetscPushErrorHandler(keep_message, &message_));
}

PetscCalls::~PetscCalls() { static_cast<void>(PetscPopErrorHandler()); }

void PetscCalls::operator()(PetscErrorCode code) const {
  if (code != 0) throw Error(function_, "PETSc has failed with the code ", static_cast<int>(code), message_);
}

void PetscRanks::together(const char* function, const std::function<void(const PetscCalls&)>& work) const {
  const PetscCalls check(function);
  call_beside(
      aside_, [&] { work(check); }, function);
}

bool PetscRanks::all_let_go() const {
  return petsc::is_running() && meet_all_ranks(aside_, std::uncaught_exceptions() > 0);
}

PetscErrorCode as_petsc_error(const std::function<void()>& work) noexcept {
  try {
    work();
    return PetscErrorCode{};
  } catch (const std::exception& error) {
    return raise_in_petsc(error.what());
  } catch (...) {
    return raise_in_petsc("An operator has thrown an exception that is no std::exception.");
  }
}

void require_petsc_indices(const char* function, const Partitioner& layout) {
  if (layout.global_size() > GlobalIndex{std::numeric_limits<PetscInt>::max()})
    throw Error(function, "there are ", layout.global_size(), " rows, but this PETSc's integers end at ",
                std::numeric_limits<PetscInt>::max(), ". Use a PETSc that was configured --with-64-bit-indices.");
}

void require_same_ranks(const char* function, const char* name, const void* object, const Communicator& communicator) {
  if (object == nullptr) throw Error(function, name, " is null.");
  int likeness = MPI_UNEQUAL;
  MPI_Comm_compare(PetscObjectComm(static_cast<PetscObject>(const_cast<void*>(object))), communicator.get(), &likeness);
  if (likeness != MPI_IDENT && likeness != MPI_CONGRUENT)
    throw Error(function, name, " lives on other ranks than the Context. Make both from the same communicator.");
}

}  // namespace hexfree::detail
