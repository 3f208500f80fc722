#pragma once

#include <petscksp.h>

#include <memory>
#include <string>
#include <vector>

#include <hexfree/fem/petsc/assembled_mat.hpp>
#include <hexfree/fem/petsc/method.hpp>

namespace hexfree::petsc {

/// @addtogroup petsc
/// @{

/// How one solve of PETSc ended.
struct Outcome {
  bool converged = false;  ///< Whether the result is finite, and has met the method's tolerance if it has one.
  int iterations = 0;      ///< The number of iterations of the KSP.
  std::string reason;      ///< PETSc's name for why the KSP stopped, such as "DIVERGED_ITS".
};

/// A Method that is set up for one matrix. It serves as a solver, and as a preconditioner for hexfree's solvers. If the
/// method iterates to a tolerance, use flexible_gmres or SolverOptions::flexible around it. Copies share all their
/// data. Every function but the accessors is collective, and so is the destruction of the last copy.
class Solver {
 public:
  /// Copies the matrix, and factors it or builds the method's levels. The fields of a System are the splits 0, 1 and so
  /// on of `-pc_type fieldsplit`. Collective. Throws Error on all ranks if PETSc fails, if an entry is not finite, or
  /// if petsc::direct finds the matrix singular and was not told that it may be.
  template <Real Number>
  Solver(const SparseMatrix<Number>& matrix, const Method& method);

  /// Takes a matrix with new values in the same sparsity pattern, and keeps what depends on the pattern alone, such as
  /// the ordering of a direct solver. Collective. It throws as the constructor does, and apply() then throws too until
  /// an update succeeds.
  template <Real Number>
  void update(const SparseMatrix<Number>& matrix);

  /// Overwrites x with the method's solution of A x = b, from a zero start. Both vectors need the matrix's owned
  /// ranges. Collective.
  template <Real Number>
  Outcome apply(const Vector<Number>& b, Vector<Number>& x) const;

  /// PETSc's copy of the matrix.
  const AssembledMat& mat() const;
  /// The underlying KSP, for calls such as KSPView. update() may replace it.
  KSP ksp() const;
  /// A sentence for each of the Method's own options that PETSc has not read so far. Some are read only by the first
  /// apply.
  std::vector<std::string> notes() const;

 private:
  class State;

  std::shared_ptr<State> state_;
};

/// @}

}  // namespace hexfree::petsc

namespace hexfree::detail {

/// The function that a Method returns.
struct SharedSolver {
  std::shared_ptr<const petsc::Solver> solver;

  void operator()(const Vector<double>& b, Vector<double>& x) const { solver->apply(b, x); }
};

}  // namespace hexfree::detail
