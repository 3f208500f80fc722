#pragma once

// Which kernels the library holds. Two files for each degree instantiate them, so that the degrees build side by side.
#include <memory>

#include <hexfree/fem/operators/operator.hpp>

// These two call X(dim, Number, Functor), and between them for every built-in operator.
#define HEXFREE_IN_BOTH_PRECISIONS(X, dim, Functor) X(dim, float, Functor) X(dim, double, Functor)
#define HEXFREE_FOR_SCALARS(X, Functor)     \
  HEXFREE_IN_BOTH_PRECISIONS(X, 1, Functor) \
  HEXFREE_IN_BOTH_PRECISIONS(X, 2, Functor) HEXFREE_IN_BOTH_PRECISIONS(X, 3, Functor)
// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot stand in parentheses.
#define HEXFREE_FOR_VECTORS(X, Functor) \
  HEXFREE_IN_BOTH_PRECISIONS(X, 2, Functor<2>) HEXFREE_IN_BOTH_PRECISIONS(X, 3, Functor<3>)
// NOLINTEND(bugprone-macro-parentheses)
#define HEXFREE_HELMHOLTZ(X) HEXFREE_FOR_SCALARS(X, Helmholtz)
#define HEXFREE_OTHER_BUILTINS(X)          \
  HEXFREE_FOR_VECTORS(X, LinearElasticity) \
  HEXFREE_FOR_VECTORS(X, VectorMass) HEXFREE_FOR_SCALARS(X, Mass) HEXFREE_FOR_SCALARS(X, Laplace)

namespace hexfree::detail {

/// Null if the engine's rule has no kernel. Only the file of each degree defines it, so no other compiles its kernels.
template <int degree, int dim, Real Number, class Functor>
std::shared_ptr<const PointPhysics<Number>> builtin_kernel(const Engine<Number>& engine, const Functor& functor);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define HEXFREE_DIAGONAL_TERMS(dim, Number, Functor) \
  template void queue_diagonal_terms<dim, Number>(const Context&, const Functor&, const Samples&, Number*);
// NOLINTEND(bugprone-macro-parentheses)
#define HEXFREE_DECLARE(dim, Number, Functor) extern HEXFREE_DIAGONAL_TERMS(dim, Number, Functor)
HEXFREE_HELMHOLTZ(HEXFREE_DECLARE)
HEXFREE_OTHER_BUILTINS(HEXFREE_DECLARE)
#undef HEXFREE_DECLARE

}  // namespace hexfree::detail
