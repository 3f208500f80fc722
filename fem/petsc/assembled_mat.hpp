#pragma once

#include <petscmat.h>

#include <memory>
#include <string>

#include <hexfree/linalg/sparse_matrix.hpp>

namespace hexfree::petsc {

/// @addtogroup petsc
/// @{

/// A SparseMatrix as a distributed Mat, whose rows and columns have the indices and the owners of hexfree's vectors.
///
/// A matrix from Operator::assemble() passes its structure on to the Mat. A field of several components gives the block
/// size, and a displacement gives its rigid-body modes as the near null space. A System has the block size 1, and each
/// field's index set carries that field's block size and modes. Copies share the Mat. Every function but the accessors
/// is collective.
class AssembledMat {
 public:
  /// Copies the matrix's entries into a new Mat. That has the type AIJ, unless PETSc's options with this prefix name
  /// another. Collective. Throws Error on all ranks if PETSc fails, or if the indices or a rank's entries do not fit
  /// PETSc's integers.
  template <Real Number>
  explicit AssembledMat(const SparseMatrix<Number>& matrix, const std::string& prefix = "");

  /// Copies new values into the existing Mat. Collective. Throws Error on all ranks unless has_pattern_of(matrix).
  template <Real Number>
  void update(const SparseMatrix<Number>& matrix);

  /// Whether the matrix has the Mat's layout and sparsity pattern, as the matrices of all operators on one MatrixFree
  /// or System have.
  template <Real Number>
  bool has_pattern_of(const SparseMatrix<Number>& matrix) const;

  /// The Mat. It lives as long as this object, or longer if PETSc has a reference.
  operator Mat() const;
  /// The number of fields, which is 1 unless the matrix is that of a System.
  int fields() const;
  /// The index set of one field's rows, as PCFieldSplitSetIS takes it. Throws Error if there is no such field.
  IS field(int number) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

/// @}

}  // namespace hexfree::petsc
