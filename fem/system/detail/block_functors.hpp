#pragma once

// Functors of a single field that follow from the joined functor of a system.
#include <hexfree/fem/kernel/point_data.hpp>
#include <hexfree/fem/operators/detail/finest_points.hpp>
#include <hexfree/fem/operators/detail/point_physics.hpp>
#include <hexfree/fem/operators/sample_point.hpp>

namespace hexfree::detail {

/// What a joined functor submits for this field at the place of q.
template <class Functor, class Point, class Field>
KOKKOS_FORCEINLINE_FUNCTION Field submitted_for(const Functor& functor, const Point& q, const Field& field) {
  auto point = Access::make_in_kernel<PointOf<Functor, Point::dim, typename Point::Number>>(Access::site(q), field);
  functor(point);
  return Access::submitted(point);
}

/// What one field submits to itself: the functor with zeros for all others.
template <class Functor, int field>
struct OwnCoupling {
  using Uses = typename LayoutOf<Functor>::template UsesOf<field>;
  static constexpr int first = LayoutOf<Functor>::template first_component<field>;
  static constexpr Flags evaluate = Uses::evaluate | (TraitsOf<Functor>::needs_coordinates ? coordinates : nothing) |
                                    (TraitsOf<Functor>::uses_gradients ? whole_geometry : nothing);
  static constexpr Flags integrate = Uses::integrate;
  static constexpr int components = Uses::components;

  Functor functor;

  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Point& q) const {
    FieldAtPoint<typename Point::Number, Point::dim, Functor::components> joined{};
    copy_components<components>(Access::field(q), 0, joined, first);
    copy_components<components>(submitted_for(functor, q, joined), first, Access::submitted(q), 0);
  }
};

/// The coefficients at one point that decide how a field is preconditioned. Each is a mean over the directions.
struct FieldCoefficients {
  double diffusion = 0;  // Of the field's first component.
  double speed = 0;      // Of its convection.
  double mass = 0;
  // For a scalar field beside a vector field 0. With that one's stiffness K against gradients, its mass term sigma,
  // and the product c of the two couplings through the divergence, eliminating it adds -c k^2 / (K k^2 + sigma) at the
  // wave number k.
  double coupling = 0;
  double first_stiffness = 0;
  double first_mass = 0;
  Tensor<double, 3> first_velocity{};  // That convects field 0.
};

/// Whether a field may be the pressure of field 0.
template <class Functor, int dim, int field>
inline constexpr bool may_be_pressure =
    field != 0 && OwnCoupling<Functor, field>::components == 1 && OwnCoupling<Functor, 0>::components == dim;

/// Finds them from the functor's answers to unit values and gradients, at a SamplePoint.
template <class Functor, int dim, int field>
struct ProbeCoefficients {
  Functor functor;

  KOKKOS_FUNCTION FieldCoefficients operator()(const SamplePoint<dim>& q) const {
    constexpr int own = OwnCoupling<Functor, field>::first;
    FieldCoefficients result;
    Tensor<double, dim> velocity;
    double to_own = 0;
    double to_first = 0;
    const Field by_value = answer(q, own, -1);
    result.mass = by_value.value[own];
    HEXFREE_UNROLL_IF(false)
    for (int d = 0; d < dim; ++d) {
      const Field by_slope = answer(q, own, d);
      result.diffusion += by_slope.gradient[own][d] / dim;
      velocity[d] = by_slope.value[own] - by_value.gradient[own][d];
      if constexpr (may_be_pressure<Functor, dim, field>) {
        const Field by_stretch = answer(q, d, d);
        const Field by_motion = answer(q, d, -1);
        result.first_stiffness += by_stretch.gradient[d][d] / dim;
        result.first_mass += by_motion.value[d] / dim;
        result.first_velocity[d] = by_stretch.value[d] - by_motion.gradient[d][d];
        to_own += (by_stretch.value[own] - by_motion.gradient[own][d]) / dim;
        to_first += (by_value.gradient[d][d] - by_slope.value[d]) / dim;
      }
    }
    result.speed = norm(velocity);
    result.coupling = to_own * to_first;
    return result;
  }

 private:
  using Field = FieldAtPoint<double, dim, Functor::components>;

  /// To a unit slope of a component along a direction, or to a unit value for the direction -1.
  KOKKOS_FUNCTION Field answer(const SamplePoint<dim>& q, int component, int direction) const {
    Field unit{};
    (direction < 0 ? unit.value[component] : unit.gradient[component][direction]) = 1;
    return submitted_for(functor, q, unit);
  }
};

/// The operator whose inverse stands in for a field's block in a preconditioner. It is that block, with two additions.
///
/// A pressure gets the mass term that is left at short waves when the velocity is eliminated. A convected field gets
/// the diffusion of upwinding, on each multigrid level where a Chebyshev smoother would otherwise diverge.
template <class Functor, int dim, int field, bool eliminates_first>
struct BlockStandIn {
  using Own = OwnCoupling<Functor, field>;
  using OwnTraits = TraitsOf<Own>;
  static constexpr bool adds_mass = eliminates_first && may_be_pressure<Functor, dim, field>;
  static constexpr bool diffuses = OwnTraits::reads_gradients && OwnTraits::submits_gradients;
  static constexpr bool may_convect = diffuses && (OwnTraits::reads_values || OwnTraits::submits_values);
  static constexpr Flags evaluate = Own::evaluate | (adds_mass ? values : nothing);
  static constexpr Flags integrate = Own::integrate | (adds_mass ? values : nothing);
  static constexpr int components = Own::components;
  /// The most that speed * (distance of points) / (2 diffusion) may be.
  static constexpr double greatest_peclet_number = 2;

  Own own;
  double sign = 1;  // Makes the operator positive.
  PointData<double> mass{};
  PointData<Tensor<double, 2>> speed_and_diffusion{};

  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Point& q) const {
    using Number = typename Point::Number;
    own(q);
    auto& submitted = Access::submitted(q);
    if constexpr (adds_mass) submitted.value += mass(q) * Access::field(q).value;
    if constexpr (field > 0) submitted = {sign * submitted.value, sign * submitted.gradient};
    if constexpr (may_convect) {
      const Tensor<Number, 2> flow = speed_and_diffusion(q);
      const Number needed = flow[0] * q.cell_size() / Number(2 * greatest_peclet_number * degree_at(q));
      submitted.gradient += fmax(needed - flow[1], Number(0)) * Access::field(q).gradient;
    }
  }

 private:
  /// A level has degree + 1 points in each direction.
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION static int degree_at(const Point& q) {
    int degree = 1;
    HEXFREE_UNROLL
    for (int p = 2; p <= max_degree; ++p) degree += power(p + 1, dim) <= Access::site(q).points_per_cell ? 1 : 0;
    return degree;
  }
};

/// The integral of weight * grad u . grad v.
struct WeightedLaplace {
  static constexpr Flags evaluate = gradients;
  PointData<double> weight;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(weight(q) * q.get_gradient());
  }
};

/// The integral of -p drift . grad q. For a drift without divergence, that is convection with no flux through the
/// inflow boundary.
template <int dim>
struct WeakConvection {
  static constexpr Flags evaluate = values;
  static constexpr Flags integrate = gradients;
  PointData<Tensor<double, dim>> drift;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(-q.get_value() * drift(q));
  }
};

// A BlockStandIn is made only once the system has proved linear.
template <class Functor, int field>
inline constexpr bool known_linear<AtFinestPoints<OwnCoupling<Functor, field>>> = known_linear<AtFinestPoints<Functor>>;
template <class Functor, int dim, int field, bool eliminates_first>
inline constexpr bool known_linear<AtFinestPoints<BlockStandIn<Functor, dim, field, eliminates_first>>> = true;
template <class Functor, int field>
inline constexpr bool is_tangent<AtFinestPoints<OwnCoupling<Functor, field>>> = is_tangent<AtFinestPoints<Functor>>;
template <class Functor, int dim, int field, bool eliminates_first>
inline constexpr bool is_tangent<AtFinestPoints<BlockStandIn<Functor, dim, field, eliminates_first>>> =
    is_tangent<AtFinestPoints<Functor>>;

}  // namespace hexfree::detail
