#pragma once

// Which kernels the library holds. A file for each degree instantiates them, so that the degrees build side by side.
#include <memory>

#include <hexfree/fem/operators/operator.hpp>

// Calls X(dim, Number, Functor) for every built-in operator.
#define HEXFREE_SCALAR_BUILTINS(X, dim, Number) X(dim, Number, Mass) X(dim, Number, Laplace) X(dim, Number, Helmholtz)
#define HEXFREE_BUILTINS_IN(X, Number)  \
  HEXFREE_SCALAR_BUILTINS(X, 1, Number) \
  HEXFREE_SCALAR_BUILTINS(X, 2, Number) \
  HEXFREE_SCALAR_BUILTINS(X, 3, Number) \
  X(2, Number, LinearElasticity<2>)     \
  X(3, Number, LinearElasticity<3>) X(2, Number, VectorMass<2>) X(3, Number, VectorMass<3>)
#define HEXFREE_BUILTINS(X) HEXFREE_BUILTINS_IN(X, float) HEXFREE_BUILTINS_IN(X, double)

namespace hexfree::detail {

/// Null if the engine's rule has no kernel.
template <int degree, int dim, Real Number, class Functor>
std::shared_ptr<const PointPhysics<Number>> builtin_kernel(const Engine<Number>& engine, const Functor& functor);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define HEXFREE_DIAGONAL_TERMS(dim, Number, Functor) \
  template void queue_diagonal_terms<dim, Number>(const Context&, const Functor&, const Samples&, Number*);
// NOLINTEND(bugprone-macro-parentheses)
#define HEXFREE_DECLARE(dim, Number, Functor) extern HEXFREE_DIAGONAL_TERMS(dim, Number, Functor)
HEXFREE_BUILTINS(HEXFREE_DECLARE)
#undef HEXFREE_DECLARE

}  // namespace hexfree::detail
