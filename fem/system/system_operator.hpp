#pragma once

#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/fem/system/blocks.hpp>

namespace hexfree {

/// @addtogroup systems
/// @{

/// The Operator of a functor of several Fields, as make_operator() returns it for a System. It acts on the System's
/// vectors, and also gives the blocks of its matrix.
template <class Physics>
class SystemOperator : public Operator<typename Physics::Number> {
 public:
  using Number = typename Physics::Number;  ///< The precision: float or double.

  /// The System that the operator was made from.
  const System<Physics::dim, Number>& system() const { return physics_->system; }

  /// The block that maps field `column` to field `row`: a DiagonalBlock if they are the same, and else an
  /// OffDiagonalBlock. Collective. Keep the result, since making it takes some work.
  template <int row, int column>
  auto block() const {
    static_assert(std::min(row, column) >= 0 && std::max(row, column) < Physics::Layout::count,
                  "hexfree: the system has no such field");
    if constexpr (row == column)
      return detail::Access::make<DiagonalBlock<Physics, row>>(physics_);
    else
      return detail::Access::make<OffDiagonalBlock<Number>>(static_cast<const Operator<Number>&>(*this),
                                                            detail::internals(system()), row, column);
  }

 protected:
  /// @cond
  SystemOperator(const Operator<Number>& whole, std::shared_ptr<const Physics> physics = {})
      : Operator<Number>(whole), physics_(std::move(physics)) {}
  /// @endcond

 private:
  friend struct detail::Access;

  const std::shared_ptr<const Physics>& internals() const { return physics_; }

  std::shared_ptr<const Physics> physics_;
};

namespace detail {

template <class Physics>
struct OperatorFacts<SystemOperator<Physics>> : OperatorFacts<Operator<typename Physics::Number>> {};

template <class Rule, int dim, Real Number, class Functor>
auto compile_system(const System<dim, Number>& system, const Functor& functor, const BoundaryTerms<dim>& terms) {
  using Physics = SystemPhysics<dim, Number, Rule, Functor>;
  return Access::make<SystemOperator<Physics>>(
      compile_operator<LayoutOf<Functor>::highest_degree, Rule, Threads::automatic>(as_one_field(system), functor,
                                                                                    terms),
      share_until_kokkos_ends<Physics>(Physics{system, functor, terms}));
}

/// Each check says what is wrong in one message. Callers go on only if it holds.
template <class Functor, int... degrees>
constexpr bool check_field_list() {
  constexpr bool lists_fields = DeclaresFields<Functor>;
  static_assert(lists_fields,
                "hexfree: the functor of a System lists its fields, as in `using Fields = "
                "hexfree::Fields<hexfree::Uses<3, hexfree::gradients>, hexfree::Uses<1, hexfree::values>>;`");
  if constexpr (lists_fields) {
    constexpr bool counts_match = sizeof...(degrees) == SystemLayout<typename Functor::Fields>::count;
    static_assert(counts_match, "hexfree: name a degree for each of the functor's Fields, as in make_operator<2, 1>");
    constexpr bool in_range = ((degrees >= 1 && degrees <= max_degree) && ...);
    static_assert(in_range, "hexfree: the degree must be from 1 to 10");
    return counts_match && in_range;
  } else {
    return false;
  }
}

template <class Functor, int dim, class Number>
constexpr bool check_system_functor() {
  constexpr bool takes_points = takes_point<Functor, PointOf<Functor, dim, Number>>;
  static_assert(
      takes_points,
      "hexfree: the functor of a System takes a point for each of its Fields, as in `template <class U, class "
      "P> KOKKOS_FUNCTION void operator()(U& u, P& p) const`.");
  return takes_points;
}

template <int... degrees>
using RuleOfDegrees = Gauss<std::max({0, degrees...}) + 1>;

/// With `only_pressures`, it looks only at the fields that act on field 0.
template <Real Number>
std::vector<Vector<double>> constant_null_vectors(const Operator<Number>& A, const SystemParts<Number>& parts,
                                                  bool only_pressures);

}  // namespace detail

/// Makes the SystemOperator of a functor of several Fields, by compiling it into one kernel for the quadrature rule
/// `Rule` and the degree of each field. The operator keeps copies of the functors. Collective. Throws Error if the
/// degrees, the rule or the fields are not those of the System.
template <class Rule, int... degrees, int dim, Real Number, class Functor>
auto make_operator(const System<dim, Number>& system, const Functor& functor,
                   const BoundaryTerms<dim>& boundary_terms = {}) {
  if constexpr (detail::check_field_list<Functor, degrees...>())
    if constexpr (detail::check_system_functor<detail::Joined<Functor, degrees...>, dim, Number>())
      return detail::compile_system<Rule>(system, detail::Joined<Functor, degrees...>(functor), boundary_terms);
}

/// Makes the SystemOperator of a functor of several Fields, for the degree of each field, as in
/// `make_operator<2, 1>(system, Stokes<3>{1})`. The quadrature rule is Gauss's, with one point more than the highest
/// degree. Collective.
template <int... degrees, int dim, Real Number, class Functor>
auto make_operator(const System<dim, Number>& system, const Functor& functor,
                   const BoundaryTerms<dim>& boundary_terms = {}) {
  return make_operator<detail::RuleOfDegrees<degrees...>, degrees...>(system, functor, boundary_terms);
}

/// Finds the scalar fields whose constant A maps to zero, and returns those constants for SolverOptions::null_space.
/// The pressure is such a field if the velocity is fixed on the whole boundary. Collective. It takes four applies for
/// each scalar field.
template <class Physics>
std::vector<Vector<double>> constant_null_space(const SystemOperator<Physics>& A) {
  return detail::constant_null_vectors(A, *detail::internals(A.system()), false);
}

/// @}

}  // namespace hexfree
