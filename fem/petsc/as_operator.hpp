#pragma once

#include <petscksp.h>

#include <memory>

#include <hexfree/linalg/vector.hpp>

namespace hexfree::petsc {

/// An application's Mat, PC or KSP as an operator or a preconditioner for hexfree's solvers. It holds a reference to
/// the object. Constructors are collective, and throw Error on all ranks if it lives on other ranks than the context.
class AsOperator {
 public:
  /// Its apply is MatMult.
  AsOperator(const Context& context, Mat mat);
  /// Its apply is PCApply.
  AsOperator(const Context& context, PC pc);
  /// Its apply is KSPSolve from a zero start.
  AsOperator(const Context& context, KSP ksp);

  /// Overwrites y. It lends both vectors as AsVec does. Collective.
  /// Throws Error on all ranks if PETSc fails, or if a preconditioner could not be set up.
  template <Real Number>
  void apply(const Vector<Number>& x, Vector<Number>& y) const;

 private:
  struct State;

  std::shared_ptr<const State> state_;
};

}  // namespace hexfree::petsc
