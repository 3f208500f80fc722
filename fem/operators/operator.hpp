#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include <hexfree/fem/operators/boundary_term.hpp>
#include <hexfree/fem/operators/builtin.hpp>
#include <hexfree/fem/operators/detail/finest_points.hpp>
#include <hexfree/fem/operators/detail/point_physics.hpp>
#include <hexfree/linalg/operator.hpp>
#include <hexfree/linalg/sparse_matrix.hpp>

namespace hexfree {
namespace detail {
template <Real Number>
class OperatorTerms;
}

/// @addtogroup operators
/// @{

/// The matrix-free operator of a PointFunctor and some boundary terms. With C the matrix that maps the free DoFs to all
/// DoFs, it is C^T A C on the free rows and the identity on the constrained ones. make_operator() makes one.
///
/// Copies share their data. Every function but the accessors is collective, and queues its work on the context's
/// execution space instance. Vectors must have the layout of make_vector(), and their ghosts are work space.
template <Real Number>
class Operator {
 public:
  /// Sets y = A x. Collective. It allocates nothing, and on one rank it does not fence. Throws Error if x or y does not
  /// fit the operator, or if they share storage.
  void apply(const Vector<Number>& x, Vector<Number>& y) const;

  /// Applies the operator as apply() does, but the constrained entries of x are used as they are, and those of y become
  /// zero. For a nonlinear functor this gives the residual. Collective.
  void apply_plain(const Vector<Number>& x, Vector<Number>& y) const;

  /// Moves the inhomogeneous constraints into the right-hand side b. The fixed entries of x must contain the Dirichlet
  /// values, and x is then a start for solving A x = b. After the solve, call MatrixFree::distribute_constraints() if
  /// there are affine constraints. Collective.
  void condense(const Vector<Number>& x, Vector<Number>& b) const;

  /// Computes the exact diagonal. Collective. Throws Error if a functor is not linear.
  Vector<Number> diagonal() const;

  /// Assembles the sparse matrix that apply() multiplies by. Collective. Throws Error on all ranks if a functor is not
  /// linear, or if the matrix does not fit the memory.
  SparseMatrix<Number> assemble() const;

  /// A vector with the operator's layout, and this value in every owned entry. Collective.
  Vector<Number> make_vector(Number value = 0) const;
  /// The number of rows of all ranks.
  GlobalIndex size() const;
  /// The bytes of device memory on this rank, with those of the MatrixFree but without the functor's own Views.
  std::size_t memory_consumption() const;

 private:
  friend struct detail::Access;

  Operator(std::shared_ptr<const detail::Engine<Number>> engine,
           std::shared_ptr<const detail::PointPhysics<Number>> physics,
           const std::vector<detail::FacePhysics>& boundary_terms);

  const detail::OperatorTerms<Number>& internals() const { return *terms_; }

  std::shared_ptr<const detail::OperatorTerms<Number>> terms_;
};

/// The boundary terms of an operator: a std::vector of BoundaryTerm, which may be written in braces.
template <int dim>
using BoundaryTerms = std::type_identity_t<std::vector<BoundaryTerm<dim>>>;

namespace detail {

template <Real Number>
struct OperatorFacts<Operator<Number>> {
  static void require_linear(const Operator<Number>& A, const char* function);
  static void copy_constrained_rows(const Operator<Number>& A, const char* function, const Vector<Number>& b,
                                    Vector<Number>& x);
};

template <int dim>
std::vector<FacePhysics> without_types(const std::vector<BoundaryTerm<dim>>& terms) {
  std::vector<FacePhysics> result;
  result.reserve(terms.size());
  for (const BoundaryTerm<dim>& term : terms) result.push_back(internals(term));
  return result;
}

template <int dim, int degree, class Rule, Threads threads, Real Number, class Functor>
std::shared_ptr<const PointPhysics<Number>> compile_physics(const Engine<Number>& engine, const Functor& functor,
                                                            const FinestPoints& finest = {}) {
  static_assert(degree >= 1 && degree <= max_degree, "hexfree: the degree must be from 1 to 10");
  static_assert(fields_of<Functor>() == 1, "hexfree: only a cell functor can have several `fields`");
  const Functor bound = bound_to(engine.kernel_points("make_operator"), functor);
  using Wrapped = std::conditional_t<known_linear<Functor>, Functor, AtFinestPoints<Functor>>;
  using Physics = CompiledPhysics<KernelOf<Wrapped, dim, degree, Rule, Number, threads>, Wrapped>;
  if constexpr (known_linear<Functor>)
    return share_until_kokkos_ends<Physics>(engine, bound);
  else
    return share_until_kokkos_ends<Physics>(engine, Wrapped{bound, finest});
}

template <int degree, class Rule, Threads threads, int dim, Real Number, class Functor>
Operator<Number> compile_operator(const MatrixFree<dim, Number>& matrix_free, const Functor& functor,
                                  const BoundaryTerms<dim>& boundary_terms, const FinestPoints& finest = {}) {
  if constexpr (std::is_same_v<Functor, Mass> && dim > 1)
    if (internals(matrix_free)->element().components == dim)
      return compile_operator<degree, Rule, threads>(matrix_free, VectorMass<dim>{}, boundary_terms, finest);
  std::shared_ptr<const PointPhysics<Number>> physics;
  if constexpr (check_point_functor<Functor, dim, Number>())
    physics = compile_physics<dim, degree, Rule, threads>(*internals(matrix_free), functor, finest);
  return Access::make<Operator<Number>>(internals(matrix_free), physics, without_types(boundary_terms));
}

}  // namespace detail

/// Makes the Operator of a PointFunctor, by compiling it into a kernel for one degree and quadrature rule, as in
/// `make_operator<4>(matrix_free, functor)`. The operator keeps copies of the functors. Collective. Throws Error if the
/// degree, the rule or the components are not those of the MatrixFree.
template <int degree, class Rule = Gauss<degree + 1>, Threads threads = Threads::automatic, int dim, Real Number,
          class Functor>
Operator<Number> make_operator(const MatrixFree<dim, Number>& matrix_free, const Functor& functor,
                               const BoundaryTerms<dim>& boundary_terms = {}) {
  return detail::compile_operator<degree, Rule, threads>(matrix_free, functor, boundary_terms);
}

/// Makes the Operator of a BuiltIn functor, with the library's kernel for the degree and the quadrature rule of the
/// MatrixFree. Collective. Throws an Error that says what to do if that kernel was not built.
template <Real Number, int dim, class Functor>
Operator<Number> make_operator(const MatrixFree<dim, Number>& matrix_free, const Functor& functor,
                               const BoundaryTerms<dim>& boundary_terms = {}) {
  static_assert(BuiltIn<Functor, dim>, "hexfree: name the degree of your own functor, as in make_operator<4>(...)");
  const auto& engine = detail::internals(matrix_free);
  return detail::Access::make<Operator<Number>>(engine, detail::builtin_physics<dim>(*engine, functor),
                                                detail::without_types(boundary_terms));
}

/// @}

}  // namespace hexfree
