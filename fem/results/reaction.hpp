#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include <hexfree/fem/nonlinear/nonlinear_operator.hpp>

namespace hexfree {

/// @addtogroup results
/// @{

/// A function that adds a problem's loads to a vector, using the MatrixFree that it is given, as add_source() and
/// add_boundary_source() do. A right-hand side cannot replace it, since that lacks the loads on the fixed DoFs.
template <int dim, Real Number>
using AddLoads = std::type_identity_t<std::function<void(const MatrixFree<dim, Number>&, Vector<Number>&)>>;

namespace detail {

/// The same cells in the same order, with no Dirichlet DoFs. Collective.
template <Real Number>
std::shared_ptr<const Engine<Number>> without_dirichlet(const char* function, const Engine<Number>& engine);

/// A's residual on those cells, in the layout of `field`. `parts` are those of A's system, or null.
template <Real Number>
Vector<Number> whole_residual(const char* function, const Engine<Number>& field, const Operator<Number>& A,
                              const SystemParts<Number>* parts, const Vector<Number>& x);

template <Real Number>
void subtract_loads(const Engine<Number>& field, const std::function<void(Vector<Number>&)>& add_loads,
                    Vector<Number>& residual);

template <Real Number>
void keep_dirichlet_entries(const Engine<Number>& field, Vector<Number>& values);

template <Real Number>
std::vector<double> sum_reactions(const Engine<Number>& field, const Constraints& constraints,
                                  const std::vector<int>& ids, const Vector<Number>& reactions);

template <Real Number>
Vector<Number> residual_of(const char* function, const Engine<Number>& field, const Operator<Number>& A,
                           const Vector<Number>& x) {
  return whole_residual<Number>(function, field, A, nullptr, x);
}
template <Real Number, class Physics>
Vector<Number> residual_of(const char* function, const Engine<Number>& field, const SystemOperator<Physics>& A,
                           const Vector<Number>& x) {
  return whole_residual<Number>(function, field, A, internals(A.system()).get(), x);
}
template <int degree, int dim, Real Number, class Functor, class Rule>
Vector<Number> residual_of(const char* function, const Engine<Number>& field,
                           const NonlinearOperator<degree, dim, Number, Functor, Rule>& F, const Vector<Number>& x) {
  const SystemParts<Number>* parts = nullptr;
  if constexpr (is_joined<Functor>) parts = internals(F.cells()).get();
  return whole_residual<Number>(function, field, internals(F), parts, x);
}

template <int dim, Real Number, class AnyOperator>
Vector<Number> reactions_of(const char* function, const MatrixFree<dim, Number>& field, const AnyOperator& A,
                            const Vector<Number>& x, const AddLoads<dim, Number>& add_loads) {
  const Engine<Number>& engine = *internals(field);
  Vector<Number> reactions = residual_of(function, engine, A, x);
  if (add_loads) {
    const auto unheld = Access::make<MatrixFree<dim, Number>>(
        field.has_space() ? std::optional(field.space()) : std::nullopt,
        Constraints{.affine = field.constraints().affine}, without_dirichlet(function, engine));
    subtract_loads<Number>(
        engine, [&](Vector<Number>& loads) { add_loads(unheld, loads); }, reactions);
  }
  keep_dirichlet_entries(engine, reactions);
  return reactions;
}

}  // namespace detail

/// The reaction at each fixed DoF of the MatrixFree, which is A x minus the loads, and zero at the other DoFs. A is an
/// Operator or a NonlinearOperator that was made from the MatrixFree. For a System, pass one of its fields, and the
/// whole of A and x. Loads that do not touch the fixed DoFs may be left out.
///
/// Collective. Each call sets up the cells again, so it costs about as much as a new MatrixFree, and twice that with
/// `add_loads`.
template <int dim, Real Number, class AnyOperator>
Vector<Number> nodal_reactions(const MatrixFree<dim, Number>& matrix_free, const AnyOperator& A,
                               const Vector<Number>& x, const AddLoads<dim, Number>& add_loads = {}) {
  return detail::reactions_of("nodal_reactions", matrix_free, A, x, add_loads);
}

/// The force of a support on the body, or the heat that enters through a wall: for each component, the sum of
/// nodal_reactions() over the boundaries or parts with these ids. It balances the loads to the accuracy of the solve,
/// and converges faster than an integral of the stress.
///
/// A boundary has no reaction in a component that it does not fix. Where two fixed boundaries meet, their common nodes
/// count for each of them. Collective, at the cost of nodal_reactions(). Throws Error if no DoF is fixed there.
template <int dim, Real Number, class AnyOperator>
std::vector<double> reaction(const MatrixFree<dim, Number>& matrix_free, const AnyOperator& A, const Vector<Number>& x,
                             const std::vector<int>& boundary_ids, const AddLoads<dim, Number>& add_loads = {}) {
  return detail::sum_reactions(*detail::internals(matrix_free), matrix_free.constraints(), boundary_ids,
                               detail::reactions_of("reaction", matrix_free, A, x, add_loads));
}

/// @}

}  // namespace hexfree
