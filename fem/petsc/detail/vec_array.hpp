#pragma once

#include <petscvec.h>

#include <hexfree/fem/petsc/use.hpp>
#include <hexfree/linalg/vector.hpp>

namespace hexfree::detail {

/// A Vec's entries on this rank, wherever PETSc holds them, borrowed for as long as it lives. On a GPU, PETSc and
/// hexfree queue their work on different streams, so it waits for the one at its start and for the other at its end.
class VecArray {
 public:
  /// Throws an Error of `function` on all ranks unless the Vec has the owned ranges of the layout.
  VecArray(const char* function, const Context& context, const Partitioner* layout, Vec vec, petsc::Use use);
  VecArray(const VecArray&) = delete;
  VecArray& operator=(const VecArray&) = delete;
  ~VecArray();

  /// Whether hexfree's kernels can work on the entries.
  bool in_memory_space() const { return in_memory_space_; }
  double* data() const { return data_; }

  template <Real Number>
  void copy_to(Vector<Number>& vector) const;
  template <Real Number>
  void copy_from(const Vector<Number>& vector) const;

 private:
  Context context_;
  Vec vec_;
  petsc::Use use_;
  double* data_ = nullptr;
  bool in_memory_space_ = true;
};

/// Whether PETSc has a type of Vec for the GPU that hexfree runs on.
#if defined(KOKKOS_ENABLE_CUDA) && defined(PETSC_HAVE_CUDA)
inline constexpr bool petsc_shares_device = true;
#else
inline constexpr bool petsc_shares_device = false;
#endif

}  // namespace hexfree::detail
