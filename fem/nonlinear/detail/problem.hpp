#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include <hexfree/fem/nonlinear/detail/stored_state.hpp>
#include <hexfree/fem/nonlinear/nonlinear_boundary_term.hpp>
#include <hexfree/fem/operators/fields.hpp>
#include <hexfree/fem/system/system_operator.hpp>

namespace hexfree::detail {

/// A Law on the cells and some boundary terms: all that a residual depends on. It does not change.
template <int kernel_degree, class Rule, int dimension, Real NumberType, class Functor>
struct Problem {
  static constexpr int degree = kernel_degree;
  static constexpr int dim = dimension;
  using Number = NumberType;
  using CellLaw = Law<dim, Functor, OnCells>;
  static constexpr bool is_system = is_joined<Functor>;
  using Cells = std::conditional_t<is_system, System<dim, Number>, MatrixFree<dim, Number>>;
  /// What `compile` returns.
  template <class Derived>
  using OperatorOf =
      std::conditional_t<is_system, SystemOperator<SystemPhysics<dim, Number, Rule, Derived>>, Operator<Number>>;

  /// Collective.
  Problem(const Cells& given, const CellLaw& cell_law, const NonlinearBoundaryTerms<dim>& face_terms)
      : cells(given),
        matrix_free(as_one_field(given)),
        law(cell_law),
        terms(face_terms),
        residual(compile(Residual<CellLaw>{law}, derived_terms([&](const FaceLaw& term, std::size_t /*k*/) {
                           return term.residual(law.load_factor);
                         }))) {}

  template <class Derived>
  OperatorOf<Derived> compile(const Derived& functor, const BoundaryTerms<dim>& boundary_terms) const {
    if constexpr (is_system)
      return compile_system<Rule>(cells, functor, boundary_terms);
    else
      return compile_operator<degree, Rule, Threads::automatic>(matrix_free, functor, boundary_terms);
  }

  /// derive(term, its number) for each boundary term.
  template <class Derive>
  BoundaryTerms<dim> derived_terms(const Derive& derive) const {
    BoundaryTerms<dim> result;
    for (std::size_t k = 0; k < terms.size(); ++k)
      result.push_back(Access::make<BoundaryTerm<dim>>(derive(internals(terms[k]), k)));
    return result;
  }

  Cells cells;
  MatrixFree<dim, Number> matrix_free;  // Those as one field.
  CellLaw law;
  NonlinearBoundaryTerms<dim> terms;
  Operator<Number> residual;
};

/// The copies of a NonlinearOperator and its tangents share one of these, and so all see its present Problem.
template <class Problem>
struct ProblemSlot {
  std::shared_ptr<const Problem> problem;
  BufferPool pool;
};

/// A Problem at one state, from which the functors of its tangent follow.
template <class Problem>
struct Linearization {
  using CellLaw = typename Problem::CellLaw;

  /// Collective.
  Linearization(const char* function, const std::shared_ptr<const Problem>& at,
                const Vector<typename Problem::Number>& u)
      : problem(at),
        on_cells(state_on_cells(function, *internals(at->matrix_free), u,
                                {CellLaw::Read::with_values, CellLaw::Read::with_gradients,
                                 (CellLaw::Place::evaluate & reference_cell) != 0})),
        on_faces(states_on_faces(function, internals(at->residual), u)) {}

  template <bool transposed = false>
  Linearized<CellLaw, transposed> functor() const {
    return {problem->law, Access::make<StoredState<CellLaw>>(on_cells)};
  }

  BoundaryTerms<Problem::dim> terms(bool transposed = false) const {
    return problem->derived_terms([&](const FaceLaw& term, std::size_t k) {
      return term.tangent(problem->law.load_factor, on_faces[k], transposed);
    });
  }

  std::shared_ptr<const Problem> problem;
  SharedStore on_cells;
  std::vector<SharedStore> on_faces;
};

template <class Problem>
using TangentOperator = typename Problem::template OperatorOf<Linearized<typename Problem::CellLaw>>;

template <class Problem>
struct TangentState {
  std::shared_ptr<const Linearization<Problem>> at;
  std::shared_ptr<BufferPool> pool = std::make_shared<BufferPool>();
};

/// For make_point_data: the history that a Law proposes for the field of a SamplePoint.
template <class Law>
struct ProposedHistory {
  Law law;

  KOKKOS_FUNCTION typename Law::History operator()(const SamplePoint<Law::dim, Law::components>& q) const {
    typename Law::template Field<double> field = Access::field(q);
    if constexpr ((Law::Place::evaluate & reference_cell) != 0)
      field.gradient = field.gradient * hexfree::inverse(q.inverse_jacobian());
    return law.respond(q, field, typename Law::template Field<double>{}).verdict.proposed;
  }
};

template <int dim, class History>
struct InitialHistory {
  KOKKOS_FUNCTION History operator()(const SamplePoint<dim>& /*q*/) const { return History{}; }
};

}  // namespace hexfree::detail
