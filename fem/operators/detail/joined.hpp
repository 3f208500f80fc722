#pragma once

#include <type_traits>
#include <utility>

#include <hexfree/fem/kernel/detail/system/layout.hpp>
#include <hexfree/fem/operators/boundary_point.hpp>

namespace hexfree::detail {

/// Makes the point of one field from that of the joined field, and hands back what was submitted to it.
/// Each kind of point has a specialization, whose Type is that of the field's point.
template <class JoinedPoint, class Uses, bool is_first>
struct PartOfPoint;

template <class Part>
struct PlainPartOfPoint {
  using Type = Part;

  template <class JoinedPoint>
  KOKKOS_FORCEINLINE_FUNCTION static Part make(const JoinedPoint& q, int first) {
    FieldAtPoint<typename Part::Scalar, Part::dim, Part::components> field;
    copy_components<Part::components>(Access::field(q), first, field, 0);
    return Access::make_in_kernel<Part>(Access::site(q), field);
  }

  template <class JoinedPoint>
  KOKKOS_FORCEINLINE_FUNCTION static void merge(const Part& part, JoinedPoint& q, int first) {
    copy_components<Part::components>(Access::submitted(part), 0, Access::submitted(q), first);
  }
};

template <int dim, class Number, class Traits, class Scalar, class Uses, bool is_first>
struct PartOfPoint<QuadraturePoint<dim, Number, Traits, Scalar>, Uses, is_first>
    : PlainPartOfPoint<
          QuadraturePoint<dim, Number, FieldTraits<Uses::components, Uses::evaluate, Uses::integrate>, Scalar>> {};

template <int dim, class Number, int components, bool with_gradients, class Scalar, class Uses, bool is_first>
struct PartOfPoint<BoundaryPoint<dim, Number, components, with_gradients, Scalar>, Uses, is_first>
    : PlainPartOfPoint<BoundaryPoint<dim, Number, Uses::components,
                                     with_gradients && ((Uses::evaluate | Uses::integrate) & gradients) != 0, Scalar>> {
};

template <class Functor, class... Points>
concept HasEnergy = requires(const Functor& functor, Points&... points) {
  functor.energy(points...);
};

template <class Functor, class Layout, class Indices = typename Layout::Indices>
struct JoinedIn;

/// A functor of several fields, as one of the joined field.
template <class Functor, class Layout, int... fields>
struct JoinedIn<Functor, Layout, std::integer_sequence<int, fields...>> {
  static constexpr Flags evaluate = Layout::evaluate;
  static constexpr Flags integrate = Layout::integrate;
  static constexpr int components = Layout::components;

  template <class Point, int field>
  using Part = PartOfPoint<Point, typename Layout::template UsesOf<field>, field == 0>;
  template <class Point>
  static constexpr bool gives_flux = std::is_invocable_v<const Functor&, typename Part<Point, fields>::Type&...>;
  template <class Point>
  static constexpr bool gives_energy = HasEnergy<Functor, typename Part<Point, fields>::Type...>;

  JoinedIn(const Functor& given) : functor(given) {}

  template <class Point>
  requires gives_flux<Point> KOKKOS_FORCEINLINE_FUNCTION void operator()(Point& q) const {
    call(q, Part<Point, fields>::make(q, Layout::template first_component<fields>)...);
  }

  template <class Point>
  requires gives_energy<Point> KOKKOS_FORCEINLINE_FUNCTION typename Point::Scalar energy(Point& q) const {
    return energy_of(q, Part<Point, fields>::make(q, Layout::template first_component<fields>)...);
  }

  Functor functor;

 private:
  template <class Point, class... Parts>
  KOKKOS_FORCEINLINE_FUNCTION void call(Point& q, Parts&&... parts) const {
    functor(parts...);
    (Part<Point, fields>::merge(parts, q, Layout::template first_component<fields>), ...);
  }

  template <class Point, class... Parts>
  KOKKOS_FORCEINLINE_FUNCTION typename Point::Scalar energy_of(Point& q, Parts&&... parts) const {
    const typename Point::Scalar result = functor.energy(parts...);
    (Part<Point, fields>::merge(parts, q, Layout::template first_component<fields>), ...);
    return result;
  }
};

/// A functor on faces needs no degrees.
template <class Functor, int... degrees>
using Joined = JoinedIn<Functor, SystemLayout<typename Functor::Fields, degrees...>>;

template <class Functor, class Layout>
struct LayoutOfFunctor<JoinedIn<Functor, Layout>> {
  using Type = Layout;
};

template <class Functor>
struct JoinedIfSeveral {
  using Type = Functor;
};
template <DeclaresFields Functor>
struct JoinedIfSeveral<Functor> {
  using Type = Joined<Functor>;
};

/// A boundary functor, as one of a single field.
template <class Functor>
using OfOneField = typename JoinedIfSeveral<Functor>::Type;

}  // namespace hexfree::detail
