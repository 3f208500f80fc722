#pragma once

#include <petscmat.h>

#include <exception>
#include <type_traits>
#include <utility>

namespace hexfree::petsc {

static_assert(std::is_same_v<PetscScalar, double>, "hexfree: PETSc's scalar type must be real and double");

/// @addtogroup petsc
/// @{

/// Whether PETSc has been started and not yet ended.
inline bool is_running() {
  PetscBool started = PETSC_FALSE;
  PetscBool ended = PETSC_FALSE;
  return PetscInitialized(&started) == 0 && PetscFinalized(&ended) == 0 && started == PETSC_TRUE &&
         ended == PETSC_FALSE;
}

/// Owns one reference to a PETSc object, such as a Mat. PETSc's functions accept the Handle as they accept the object.
/// The destructor gives the reference up, unless PETSc has ended by then.
///
/// Destroying a parallel solver may wait for all ranks, but an exception may have reached only some. So an exception
/// that unwinds past the Handle of any parallel object but a Vec, an IS, a Mat or a MatNullSpace leaves that object
/// alive.
template <class Object>
class Handle {
 public:
  /// Makes a Handle that refers to no object.
  Handle() = default;
  /// Adds a reference to `object`, so the caller must still destroy its own.
  explicit Handle(Object object) : object_(object) {
    if (object != nullptr) static_cast<void>(PetscObjectReference(reinterpret_cast<PetscObject>(object)));
  }
  /// Adds a reference to the object of `other`.
  Handle(const Handle& other) : Handle(other.object_) {}
  /// Takes over the reference of `other`.
  Handle(Handle&& other) noexcept : object_(other.release()) {}
  /// Gives up this Handle's reference, and refers to the object of `other`.
  Handle& operator=(Handle other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  /// Gives up the reference, except in the cases that the class's description names.
  ~Handle() {
    if (object_ == nullptr || !is_running()) return;
    int ranks = 1;
    MPI_Comm_size(PetscObjectComm(reinterpret_cast<PetscObject>(object_)), &ranks);
    if (ends_alone || ranks == 1 || std::uncaught_exceptions() <= exceptions_) reset();
  }

  /// The PETSc object, or null if there is none.
  operator Object() const { return object_; }
  /// Gives up the reference, so that the Handle refers to no object.
  void reset() {
    if (object_ != nullptr && is_running())
      static_cast<void>(PetscObjectDereference(reinterpret_cast<PetscObject>(object_)));
    object_ = nullptr;
  }
  /// Gives up the reference, and returns the address at which a function such as KSPCreate can store a new object.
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

/// @}

}  // namespace hexfree::petsc
