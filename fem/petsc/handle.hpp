#pragma once

#include <petscmat.h>

#include <exception>
#include <type_traits>
#include <utility>

namespace hexfree::petsc {

static_assert(std::is_same_v<PetscScalar, double>, "hexfree: PETSc's scalar type must be real and double");

/// Whether PETSc has been started and not yet ended.
inline bool is_running() {
  PetscBool started = PETSC_FALSE;
  PetscBool ended = PETSC_FALSE;
  return PetscInitialized(&started) == 0 && PetscFinalized(&ended) == 0 && started == PETSC_TRUE &&
         ended == PETSC_FALSE;
}

/// One reference to a PETSc object, such as a Mat. PETSc's functions take it as they take the object.
/// It gives the reference up when it goes, unless PETSc has ended by then.
///
/// The end of a parallel solver may wait for all ranks, but an exception may have reached only some. So an exception
/// that passes the Handle of any parallel object but a Vec, an IS, a Mat or a MatNullSpace leaves that object alive.
template <class Object>
class Handle {
 public:
  /// Refers to nothing.
  Handle() = default;
  /// Adds a reference, so the caller still destroys its own.
  explicit Handle(Object object) : object_(object) {
    if (object != nullptr) static_cast<void>(PetscObjectReference(reinterpret_cast<PetscObject>(object)));
  }
  /// Adds a reference to the same object.
  Handle(const Handle& other) : Handle(other.object_) {}
  /// Takes the other's reference.
  Handle(Handle&& other) noexcept : object_(other.release()) {}
  /// Gives up its reference for another.
  Handle& operator=(Handle other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Handle() {
    if (object_ == nullptr || !is_running()) return;
    int ranks = 1;
    MPI_Comm_size(PetscObjectComm(reinterpret_cast<PetscObject>(object_)), &ranks);
    if (ends_alone || ranks == 1 || std::uncaught_exceptions() <= exceptions_) reset();
  }

  /// The object.
  operator Object() const { return object_; }
  /// Gives up its reference.
  void reset() {
    if (object_ != nullptr && is_running())
      static_cast<void>(PetscObjectDereference(reinterpret_cast<PetscObject>(object_)));
    object_ = nullptr;
  }
  /// Gives up its reference, and returns the place for a function such as KSPCreate to put a new one.
  Object* receive() {
    reset();
    return &object_;
  }
  /// Hands the reference to the caller, who must destroy it.
  Object release() noexcept { return std::exchange(object_, nullptr); }

 private:
  static constexpr bool ends_alone = std::is_same_v<Object, Vec> || std::is_same_v<Object, IS> ||
                                     std::is_same_v<Object, Mat> || std::is_same_v<Object, MatNullSpace>;

  Object object_ = nullptr;
  int exceptions_ = std::uncaught_exceptions();  // Those that were already unwinding the stack when it was made.
};

}  // namespace hexfree::petsc
