#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include <hexfree/fem/nonlinear/tangent.hpp>

namespace hexfree {

/// @addtogroup nonlinear
/// @{

/// The residual F(u) of a nonlinear functor and some boundary terms, with its derivative and the history at the
/// quadrature points. make_nonlinear() makes one, and newton() solves F(u) = load.
///
/// Copies share all their data, so a change reaches each of them. Every function but the accessors is collective. A
/// function that throws changes nothing.
template <int degree, int dim, Real Number, class Functor, class Rule = Gauss<degree + 1>>
class NonlinearOperator {
  using Problem = detail::Problem<degree, Rule, dim, Number, Functor>;
  using Law = typename Problem::CellLaw;

 public:
  using History = detail::HistoryOf<Functor>;  ///< What the functor keeps at each quadrature point.
  using Tangent = hexfree::Tangent<Problem>;   ///< The type that linearize() returns.

  /// Sets r = F(u). The constrained entries of u are used as they are, and those of r become zero. It allocates
  /// nothing, and does not change the history. Collective. Throws Error if u or r does not fit the operator, or if they
  /// share storage.
  void residual(const Vector<Number>& u, Vector<Number>& r) const {
    engine().check_vectors({"NonlinearOperator::residual", "u", "r"}, u, r);
    problem().residual.apply_plain(u, r);
  }

  /// The tangent: the derivative of F at u, as a linear operator. Collective.
  Tangent linearize(const Vector<Number>& u) const { return detail::Access::make<Tangent>(slot_, u); }

  /// Accepts the state u: the history becomes what the functor proposes for it. newton() does this after each accepted
  /// load step. Collective.
  void commit([[maybe_unused]] const Vector<Number>& u) const {
    engine().check_vector("NonlinearOperator::commit", "u", u.partitioner().get());
    if constexpr (detail::has_history<Functor>) {
      const detail::Recycling recycling(&slot_->pool);
      set_history(
          make_point_data<Law::components>(problem().matrix_free, u, detail::ProposedHistory<Law>{problem().law}));
    }
  }

  /// The committed history, for functions such as integral(). A later commit does not change the returned data.
  PointData<History> history() const requires detail::has_history<Functor> { return problem().law.history; }
  /// Replaces the committed history, for example by initial values that depend on the position. Collective. Throws
  /// Error for data that is empty, or of another mesh or quadrature rule.
  void set_history(const PointData<History>& history) const requires detail::has_history<Functor> {
    if (history.empty()) throw Error("NonlinearOperator::set_history", "the PointData holds nothing.");
    replace({problem().law.functor, history, load_factor()}, problem().terms);
  }

  /// Takes another functor of the same type, such as that of the next time step, and keeps the history. Collective.
  void update(const Functor& functor) const { update(functor, problem().terms); }
  /// Takes another functor of the same type and new boundary terms, and keeps the history. Collective.
  void update(const Functor& functor, const NonlinearBoundaryTerms<dim>& boundary_terms) const {
    replace({functor, problem().law.history, load_factor()}, boundary_terms);
  }

  /// The load factor, which the functors read as `q.load_factor()`. It starts at 1. When newton() returns, it is that
  /// of the last accepted load step.
  double load_factor() const { return problem().law.load_factor; }
  /// Sets the load factor that the functors read. Collective. Throws Error unless it is finite.
  void set_load_factor(double factor) const {
    if (!std::isfinite(factor)) throw Error("NonlinearOperator::set_load_factor", "factor is ", factor, ".");
    if (factor != load_factor()) replace({problem().law.functor, problem().law.history, factor}, problem().terms);
  }

  /// The MatrixFree or the System that the operator was made from.
  typename Problem::Cells cells() const { return problem().cells; }
  /// A vector with the operator's layout, and this value in every owned entry. Collective.
  Vector<Number> make_vector(Number value = 0) const { return problem().residual.make_vector(value); }
  /// The number of rows of all ranks.
  GlobalIndex size() const { return problem().residual.size(); }

 private:
  friend struct detail::Access;

  NonlinearOperator(const typename Problem::Cells& given, const Functor& functor,
                    const NonlinearBoundaryTerms<dim>& boundary_terms)
      : slot_(std::make_shared<detail::ProblemSlot<Problem>>()) {
    using Shape =
        typename detail::KernelOf<detail::Residual<Law>, dim, degree, Rule, Number, Threads::automatic>::Shape;
    const MatrixFree<dim, Number> as_one = detail::as_one_field(given);
    detail::internals(as_one)->check_kernel("make_nonlinear", detail::signature_of<Shape, detail::LayoutOf<Functor>>());
    Law law{functor, {}, 1};
    if constexpr (detail::has_history<Functor>)
      law.history = make_point_data(as_one, detail::InitialHistory<dim, History>{});
    slot_->problem = detail::share_until_kokkos_ends<Problem>(given, law, boundary_terms);
  }

  const Operator<Number>& internals() const { return problem().residual; }
  const Problem& problem() const { return *slot_->problem; }
  const detail::Engine<Number>& engine() const { return *detail::internals(problem().matrix_free); }

  void replace(const Law& law, const NonlinearBoundaryTerms<dim>& terms) const {
    const detail::Recycling recycling(&slot_->pool);
    slot_->problem = detail::share_until_kokkos_ends<Problem>(problem().cells, law, terms);
  }

  std::shared_ptr<detail::ProblemSlot<Problem>> slot_;
};

/// Makes the NonlinearOperator of a functor, for one degree and quadrature rule. The functor is written as a
/// PointFunctor, or has `template <class Point> auto energy(Point& q) const` instead of a call operator. It gets a
/// NonlinearPoint, and may name a type `History` to keep at each point, which starts as `History{}`. Collective. Throws
/// Error if the degree, the rule or the components are not those of the MatrixFree.
template <int degree, class Rule = Gauss<degree + 1>, int dim, Real Number, class Functor>
auto make_nonlinear(const MatrixFree<dim, Number>& matrix_free, const Functor& functor,
                    const NonlinearBoundaryTerms<dim>& boundary_terms = {}) {
  if constexpr (detail::check_flags<Functor>())
    if constexpr (detail::check_law<dim, Functor, detail::OnCells>())
      return detail::Access::make<NonlinearOperator<degree, dim, Number, Functor, Rule>>(matrix_free, functor,
                                                                                         boundary_terms);
}

/// Makes the NonlinearOperator of a functor of several Fields, for the quadrature rule `Rule` and the degree of each
/// field. Collective. Throws Error if the degrees, the rule or the fields are not those of the System.
template <class Rule, int... degrees, int dim, Real Number, class Functor>
auto make_nonlinear(const System<dim, Number>& system, const Functor& functor,
                    const NonlinearBoundaryTerms<dim>& boundary_terms = {}) {
  if constexpr (detail::check_field_list<Functor, degrees...>()) {
    using Joined = detail::Joined<Functor, degrees...>;
    if constexpr (detail::check_law<dim, Joined, detail::OnCells>())
      return detail::Access::make<NonlinearOperator<std::max({degrees...}), dim, Number, Joined, Rule>>(
          system, Joined(functor), boundary_terms);
  }
}

/// Makes the NonlinearOperator of a functor of several Fields, for the degree of each field, as in
/// `make_nonlinear<2, 1>(system, NavierStokes<2>{0.01})`. The quadrature rule is Gauss's, with one point more than the
/// highest degree. Collective.
template <int... degrees, int dim, Real Number, class Functor>
auto make_nonlinear(const System<dim, Number>& system, const Functor& functor,
                    const NonlinearBoundaryTerms<dim>& boundary_terms = {}) {
  return make_nonlinear<detail::RuleOfDegrees<degrees...>, degrees...>(system, functor, boundary_terms);
}

/// @}

}  // namespace hexfree
