#pragma once

#include <petscmat.h>

#include <memory>
#include <string>

#include <hexfree/linalg/sparse_matrix.hpp>

namespace hexfree::petsc {

/// A SparseMatrix as a distributed Mat, whose rows and columns have the indices and the owners of hexfree's vectors.
///
/// The matrix of Operator::assemble brings its structure along. A field of several components gives its block size,
/// and a displacement gives its rigid-body modes as the near null space. A System has the block size 1, and each
/// field's index set carries these facts. Copies share the Mat. Every function but the accessors is collective.
class AssembledMat {
 public:
  /// Copies the entries. The Mat has the type AIJ, unless PETSc's options with this prefix name another.
  /// Throws Error on all ranks if PETSc fails, or if the indices or a rank's entries do not fit PETSc's integers.
  template <Real Number>
  explicit AssembledMat(const SparseMatrix<Number>& matrix, const std::string& prefix = "");

  /// Takes new values, and keeps the Mat with its pattern. Throws Error on all ranks unless has_pattern_of(matrix).
  template <Real Number>
  void update(const SparseMatrix<Number>& matrix);

  /// Whether the matrix has the same layout and pattern, as those of all operators on one MatrixFree or System have.
  template <Real Number>
  bool has_pattern_of(const SparseMatrix<Number>& matrix) const;

  /// The Mat. It lives as long as this object, or longer if PETSc holds a reference.
  operator Mat() const;
  /// The number of fields, which is 1 unless the matrix is that of a System.
  int fields() const;
  /// The rows of one field, as PCFieldSplitSetIS takes them. Throws Error if there is no such field.
  IS field(int number) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace hexfree::petsc
