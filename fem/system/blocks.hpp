#pragma once

#include <any>
#include <memory>
#include <optional>
#include <vector>

#include <hexfree/fem/multigrid/multigrid.hpp>
#include <hexfree/fem/operators/fields.hpp>
#include <hexfree/fem/system/detail/coefficients.hpp>
#include <hexfree/fem/system/system.hpp>

namespace hexfree {
namespace detail {

/// All that the operator of a system is made from. Functor is a joined one.
template <int dimension, Real NumberType, class RuleType, class FunctorType>
struct SystemPhysics {
  static constexpr int dim = dimension;
  using Number = NumberType;
  using Rule = RuleType;
  using Functor = FunctorType;
  using Layout = LayoutOf<Functor>;

  System<dim, Number> system;
  Functor functor;
  BoundaryTerms<dim> terms;

  /// The boundary terms that one field submits to itself, times a factor.
  BoundaryTerms<dim> terms_of(int field, double factor = 1) const {
    BoundaryTerms<dim> result;
    for (const BoundaryTerm<dim>& term : terms) {
      FacePhysics physics = internals(term);
      if (physics.field.value_or(field) != field) continue;
      physics.first_component = physics.field ? 0 : -Layout::components_before(field);
      physics.factor = factor;
      result.push_back(Access::make<BoundaryTerm<dim>>(physics));
    }
    return result;
  }

  /// Collective.
  template <int field>
  CoefficientField<dim, Number> coefficients() const {
    return {system.field(field),
            make_point_data(as_one_field(system), ProbeCoefficients<Functor, dim, field>{functor})};
  }
};

}  // namespace detail

/// @addtogroup systems
/// @{

/// The block of a SystemOperator that couples one field to itself, as an Operator on that field.
/// SystemOperator::block() makes one, and make_multigrid() accepts it.
template <class Physics, int field>
class DiagonalBlock : public Operator<typename Physics::Number> {
 private:
  friend struct detail::Access;

  explicit DiagonalBlock(const std::shared_ptr<const Physics>& physics)
      : Operator<typename Physics::Number>(
            make_operator<Physics::Layout::template degree_of<field>, typename Physics::Rule>(
                physics->system.field(field), detail::OwnCoupling<typename Physics::Functor, field>{physics->functor},
                physics->terms_of(field))),
        physics_(physics) {}

  const std::shared_ptr<const Physics>& internals() const { return physics_; }

  std::shared_ptr<const Physics> physics_;
};

/// The block of a SystemOperator that couples one field to another. Its constrained rows and columns are zero.
/// SystemOperator::block() makes one. Copies share two work vectors of the whole system, so they must not be used at
/// the same time.
template <Real Number>
class OffDiagonalBlock {
 public:
  /// Sets y = B x, where x is a vector or a block of the column's field, and y one of the row's. It takes one apply of
  /// the whole operator, and allocates nothing. Collective. Throws Error if x or y does not have its field's owned
  /// ranges.
  void apply(const Vector<Number>& x, Vector<Number>& y) const;

 private:
  friend struct detail::Access;

  OffDiagonalBlock(const Operator<Number>& whole, std::shared_ptr<const detail::SystemParts<Number>> parts, int row,
                   int column);

  Operator<Number> whole_;
  std::shared_ptr<const detail::SystemParts<Number>> parts_;
  int row_;
  int column_;
  std::shared_ptr<std::vector<Vector<Number>>> work_;  // The input, which is zero outside the column, and the output.
};

namespace detail {

template <class Physics, int field>
struct OperatorFacts<DiagonalBlock<Physics, field>> : OperatorFacts<Operator<typename Physics::Number>> {};

template <class Physics, int field, bool eliminates_first>
using StandInOf = BlockStandIn<typename Physics::Functor, Physics::dim, field, eliminates_first>;

/// With `eliminates_first`, it may change the sign too. Collective.
template <int field, bool eliminates_first, class Physics>
auto stand_in_of(const Physics& physics,
                 std::optional<CoefficientField<Physics::dim, typename Physics::Number>>& coefficients) {
  using StandIn = StandInOf<Physics, field, eliminates_first>;
  StandIn result{{physics.functor}};
  if constexpr (StandIn::may_convect || (eliminates_first && field > 0)) {
    const auto& found = coefficients.emplace(physics.template coefficients<field>());
    if (eliminates_first && field > 0) result.sign = found.sign(StandIn::adds_mass);
    if (StandIn::adds_mass) result.mass = found.eliminated_mass();
    if (StandIn::may_convect) result.speed_and_diffusion = found.speed_and_diffusion(result.sign);
  }
  return result;
}

template <Real Level, class Physics, int field>
class MultigridOfBlock final : public MultigridState<typename Physics::Number> {
  using Number = typename Physics::Number;
  using Block = DiagonalBlock<Physics, field>;

 public:
  MultigridOfBlock(const Block& block, const MultigridOptions& options)
      : hierarchy_(internals(block)->system.field(field), {options.coarse_size}),
        options_(share_until_kokkos_ends<MultigridOptions>(options)) {
    this->levels = hierarchy_.levels();
  }

  void update(const std::any& any_block, const std::any& any_terms) override {
    const auto* block = std::any_cast<const Block*>(&any_block);
    if (block == nullptr || any_terms.has_value() ||
        internals(internals(**block)->system.field(field)) != internals(hierarchy_.matrix_free()))
      throw Error("Multigrid::update", "the multigrid of a block takes that block of an operator of the same type on ",
                  "the same System, and nothing else.");
    OperatorFacts<Block>::require_linear(**block, "make_multigrid");
    const Physics& physics = *internals(**block);
    std::optional<CoefficientField<Physics::dim, Number>> coefficients;
    this->cycle = cycle_of<Physics::Layout::template degree_of<field>, Level>(
        hierarchy_, stand_in_of<field, false>(physics, coefficients), physics.terms_of(field), *options_,
        {!this->cycle, OperatorKind::block});
    this->facts = this->cycle->facts;
  }

 private:
  MultigridHierarchy<Physics::dim, Number> hierarchy_;
  std::shared_ptr<const MultigridOptions> options_;
};

}  // namespace detail

/// Makes the multigrid of a diagonal block, with levels in the precision `Level`. The block may have convection: the
/// levels then get as much diffusion as their smoothers need, and the solver must be flexible_gmres. Multigrid::update
/// takes the block of a new operator. Collective. Throws Error if a level's diagonal is not positive.
template <Real Level = float, class Physics, int field>
auto make_multigrid(const DiagonalBlock<Physics, field>& block, const MultigridOptions& options = {}) {
  const auto state = std::make_shared<detail::MultigridOfBlock<Level, Physics, field>>(block, options);
  state->update(&block, {});
  return detail::Access::make<Multigrid<typename Physics::Number>>(state);
}

/// @}

}  // namespace hexfree
