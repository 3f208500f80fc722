#pragma once

// The approximate inverse of one field in a SaddlePointPreconditioner.
#include <memory>
#include <optional>
#include <vector>

#include <hexfree/fem/system/block_preconditioner.hpp>
#include <hexfree/fem/system/detail/outflow.hpp>
#include <hexfree/linalg/chebyshev.hpp>

namespace hexfree::detail {

template <Real Number>
struct CycleOperator {
  std::shared_ptr<const Cycle<Number>> cycle;

  void apply(const Vector<Number>& b, Vector<Number>& x) const { cycle->apply(b, x); }
};

/// A pressure's inverse y for short waves, with a correction for the long ones: x = y + L^-1 (b + C y). L is a
/// Laplacian. The term b answers for a mass term of the velocity (Cahouet and Chabard, 1988), and the convection C for
/// that of the velocity (Kay, Loghin and Wathen, 2002, with the boundary conditions of Elman and Tuminaro, 2009).
///
/// L is held at zero where the flow may leave. The true condition there is a stiff spring, so with a mass term x also
/// gets b over the stiffness of that spring.
template <Real Number>
struct LongWaveInverse {
  FieldPreconditioner<Number> for_short_waves;
  std::optional<Jacobi<Number>> springs;  // Only with a mass term.
  std::optional<Operator<Number>> convection;
  std::shared_ptr<const Cycle<Number>> laplacian;
  std::shared_ptr<const Engine<Number>> open;  // The pressure, held at zero where the flow may leave.
  std::shared_ptr<std::vector<Vector<Number>>> work;

  void apply(const Vector<Number>& b, Vector<Number>& x) const {
    Vector<Number>& source = work->front();
    for_short_waves.apply(b, x);
    if (convection)
      convection->apply(x, source);
    else
      source = 0;
    if (springs) {
      source += b;
      springs->apply(b, work->back());
      x += work->back();
    }
    open->set_constrained(nullptr, 0, source.data());
    laplacian->apply(source, work->back());
    x += work->back();
  }
};

/// Makes that inverse for each new operator, and keeps the levels in between.
template <int dim, Real Number>
class FieldInverse {
 public:
  /// With `positive`, it is symmetric positive definite. Collective.
  template <int field, class Physics>
  FieldPreconditioner<Number> make(const Physics& physics, const MultigridOptions& options, bool positive) {
    using StandIn = StandInOf<Physics, field, true>;
    constexpr int degree = Physics::Layout::template degree_of<field>;
    const MatrixFree<dim, Number>& cells = physics.system.field(field);
    std::optional<CoefficientField<dim, Number>> coefficients;
    const StandIn stand_in = stand_in_of<field, true>(physics, coefficients);
    const BoundaryTerms<dim> terms = physics.terms_of(field, stand_in.sign);
    const double factor = positive ? 1 : stand_in.sign;

    const auto own = [&]() -> FieldPreconditioner<Number> {
      if constexpr (StandIn::diffuses) {
        return CycleOperator<Number>{cycle_on<degree>(levels_, cells, stand_in, terms, options)};
      } else {
        const Operator<Number> mass = make_operator<degree, typename Physics::Rule>(cells, stand_in, terms);
        // The eigenvalues of a mass matrix over its diagonal span 3^dim at degree 1, and less above.
        return Chebyshev<Number>(mass, mass.diagonal(),
                                 {.degree = 2 * dim + 2, .smoothing_range = 1.1 * power(3, dim)});
      }
    }();
    if constexpr (StandIn::adds_mass && TraitsOf<OwnCoupling<typename Physics::Functor, 0>>::submits_values) {
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a stand-in that adds mass has them.
      if (const auto waves = coefficients->long_waves(stand_in.sign, !positive)) {
        return {with_long_waves<degree>(physics, cells, own, *waves, options), factor};
      }
    }
    return {own, factor};
  }

 private:
  using Levels = std::optional<MultigridHierarchy<dim, Number>>;

  template <int degree, class Physics>
  LongWaveInverse<Number> with_long_waves(const Physics& physics, const MatrixFree<dim, Number>& cells,
                                          const FieldPreconditioner<Number>& for_short_waves,
                                          const LongWaves<dim>& waves, const MultigridOptions& options) {
    constexpr double spring_over_diagonal = 5;
    if (!open_) open_ = without_pool([&] { return held_at_outflow(cells, physics.system.field(0)); });
    const WeightedLaplace laplace{waves.weight};
    LongWaveInverse<Number> result{for_short_waves,
                                   {},
                                   {},
                                   cycle_on<degree>(open_levels_, *open_, laplace, {}, options),
                                   internals(*open_),
                                   std::make_shared<std::vector<Vector<Number>>>(2, open_->make_vector())};
    if (waves.has_mass) {
      Vector<Number> stiffness = make_operator<degree, typename Physics::Rule>(cells, laplace).diagonal();
      result.springs.emplace(stiffness *= spring_over_diagonal);
    }
    if (!waves.drift.empty())
      result.convection = make_operator<degree, typename Physics::Rule>(cells, WeakConvection<dim>{waves.drift});
    return result;
  }

  /// For what outlives an update.
  template <class Make>
  static auto without_pool(const Make& make) {
    const Recycling none(nullptr);
    return make();
  }

  template <int degree, class Functor>
  static std::shared_ptr<const Cycle<Number>> cycle_on(Levels& levels, const MatrixFree<dim, Number>& cells,
                                                       const Functor& functor, const BoundaryTerms<dim>& terms,
                                                       const MultigridOptions& options) {
    if (!levels) levels = without_pool([&] { return MultigridHierarchy(cells, {options.coarse_size}); });
    return cycle_of<degree, float>(*levels, functor, terms, options, {false, OperatorKind::block});
  }

  Levels levels_;
  std::optional<MatrixFree<dim, Number>> open_;
  Levels open_levels_;
};

}  // namespace hexfree::detail
