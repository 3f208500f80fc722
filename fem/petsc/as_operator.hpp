#pragma once

#include <petscksp.h>

#include <memory>

#include <hexfree/linalg/vector.hpp>

namespace hexfree::petsc {

/// @addtogroup petsc
/// @{

/// An application's Mat, PC or KSP as an operator or a preconditioner for hexfree's solvers. It keeps a reference to
/// the object. Constructors are collective, and throw Error on all ranks if the object lives on other ranks than the
/// context.
class AsOperator {
 public:
  /// Wraps a Mat, so that apply() calls MatMult. Collective.
  AsOperator(const Context& context, Mat mat);
  /// Wraps a PC, so that apply() calls PCApply. Collective.
  AsOperator(const Context& context, PC pc);
  /// Wraps a KSP, so that apply() calls KSPSolve from a zero start. Collective.
  AsOperator(const Context& context, KSP ksp);

  /// Overwrites y with the PETSc object applied to x. Both vectors are lent to PETSc as by AsVec. Collective. Throws
  /// Error on all ranks if PETSc fails, or if a preconditioner could not be set up.
  template <Real Number>
  void apply(const Vector<Number>& x, Vector<Number>& y) const;

 private:
  struct State;

  std::shared_ptr<const State> state_;
};

/// @}

}  // namespace hexfree::petsc
