#pragma once

// Runs a user's nonlinear functor on dual numbers. The residual, the tangent and the new history all come from here, so
// they take the same branches. The compiler drops the values or the derivatives that a caller does not use.
#include <type_traits>

#include <hexfree/fem/kernel/functors.hpp>
#include <hexfree/fem/nonlinear/nonlinear_point.hpp>
#include <hexfree/fem/operators/detail/faces/face_physics.hpp>

namespace hexfree::detail {

/// The values and the gradients of some components of a FieldAtPoint, in one row: the values, and then the gradients.
template <int dim, int components, ComponentSet values_of, ComponentSet gradients_of>
struct FieldEntries {
  static constexpr ComponentSet with_values = values_of;
  static constexpr ComponentSet with_gradients = gradients_of;
  static constexpr int value_count = count_below(with_values, components);
  static constexpr int count = value_count + count_below(with_gradients, components) * dim;

  template <class Field>
  KOKKOS_FORCEINLINE_FUNCTION static auto& at(Field& field, int k) {
    if (k < value_count) return field.value[member<with_values>(k)];
    return field.gradient[member<with_gradients>((k - value_count) / dim)][(k - value_count) % dim];
  }

 private:
  template <ComponentSet set>
  KOKKOS_FORCEINLINE_FUNCTION static int member(int number) {
    if constexpr (set != all_components) {
      HEXFREE_UNROLL
      for (int c = 0; c < components; ++c) number += c <= number && !holds_component(set, c) ? 1 : 0;
    }
    return number;
  }
};

/// The components of which a functor of the cells reads or submits what the flag names.
template <class Functor>
constexpr ComponentSet components_with(Flags flag, bool read) {
  if constexpr (is_joined<Functor>)
    return LayoutOf<Functor>::components_with(flag, read);
  else
    return ((read ? Functor::evaluate : integrate_of<Functor>()) & flag) != 0 ? all_components : 0;
}

/// A functor on the cells.
template <class Functor>
struct OnCells {
  static constexpr Flags evaluate = Functor::evaluate;
  static constexpr Flags integrate = integrate_of<Functor>();
  template <int dim, class Number, class Scalar>
  using Point = QuadraturePoint<dim, Number, TraitsOf<Functor>, Scalar>;
  template <int dim, bool read>
  using Entries = FieldEntries<dim, components_of<Functor>(), components_with<Functor>(values, read),
                               components_with<Functor>(gradients, read)>;
};

/// A functor on faces always has the values.
template <class Functor>
struct OnFaces {
  static constexpr Flags evaluate = declares_gradients<Functor>() ? values | gradients : values;
  static constexpr Flags integrate = evaluate;
  template <int dim, class Number, class Scalar>
  using Point = BoundaryPoint<dim, Number, components_of<Functor>(), (evaluate & gradients) != 0, Scalar>;
  template <int dim, bool read>
  using Entries =
      FieldEntries<dim, components_of<Functor>(), all_components, (evaluate & gradients) != 0 ? all_components : 0>;
};

/// What the functor answers at one point.
template <class Field, class History>
struct Response {
  Field submitted;
  PointVerdict<History> verdict;
};

/// A nonlinear functor with all else that its answer depends on. Where is OnCells or OnFaces.
template <int dimension, class UsersFunctor, template <class> class Where>
struct Law {
  using Functor = UsersFunctor;
  using History = HistoryOf<Functor>;
  using Place = Where<Functor>;
  static constexpr int dim = dimension;
  static constexpr int components = components_of<Functor>();
  template <class Other>
  using With = Law<dim, Other, Where>;
  template <class Scalar>
  using Field = FieldAtPoint<Scalar, dim, components>;
  template <class Number, class Scalar>
  using Point = NonlinearPoint<typename Place::template Point<dim, Number, Scalar>, History>;
  using Read = typename Place::template Entries<dim, true>;
  using Submitted = typename Place::template Entries<dim, false>;

  static constexpr bool gives_flux = takes_point<Functor, Point<double, Dual<double>>>;

  Functor functor;
  std::conditional_t<has_history<Functor>, PointData<History>, NoHistory> history;
  double load_factor;

  /// At the place of q, for the field `state`, with the derivatives along `direction`.
  template <class Outer, class Number>
  KOKKOS_FORCEINLINE_FUNCTION auto respond(const Outer& q, const Field<Number>& state,
                                           const Field<Number>& direction) const {
    using Scalar = Dual<Number>;
    Field<Scalar> field{};
    HEXFREE_UNROLL
    for (int k = 0; k < Read::count; ++k) Read::at(field, k) = {Read::at(state, k), Read::at(direction, k)};
    if constexpr (gives_flux) {
      auto point = point_at(q, field);
      functor(point);
      return Response<Field<Scalar>, History>{Access::submitted(point), Access::verdict(point)};
    } else {
      return derivatives_of_energy(q, field);
    }
  }

 private:
  template <class Outer, class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION auto point_at(const Outer& q, const Field<Scalar>& field) const {
    using Number = typename Outer::Number;
    using Base = typename Place::template Point<dim, Number, Scalar>;
    const auto base = Access::make_in_kernel<Base>(Access::site(q), field);
    if constexpr (has_history<Functor>)
      return Access::make_in_kernel<Point<Number, Scalar>>(base, history(q), load_factor);
    else
      return Access::make_in_kernel<Point<Number, Scalar>>(base, NoHistory{}, load_factor);
  }

  /// One call for each entry of the field. The loop is not unrolled, which would multiply the compile time, so the
  /// entry is chosen by comparisons: an index that varies would move the arrays out of the registers.
  template <class Outer, class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION auto derivatives_of_energy(const Outer& q, const Field<Scalar>& field) const {
    Response<Field<Scalar>, History> response{};
    HEXFREE_UNROLL_IF(false)
    for (int varied = 0; varied < Read::count; ++varied) {
      Field<Dual<Scalar>> seeded{};
      HEXFREE_UNROLL
      for (int k = 0; k < Read::count; ++k) Read::at(seeded, k) = {Read::at(field, k), Scalar(k == varied)};
      auto point = point_at(q, seeded);
      const Dual<Scalar> energy = functor.energy(point);
      HEXFREE_UNROLL
      for (int k = 0; k < Read::count; ++k)
        if (k == varied) Read::at(response.submitted, k) = energy.slope;
      response.verdict = Access::verdict(point);
      // The logarithm of a negative number is NaN, but its derivative is not.
      response.verdict.rejected = response.verdict.rejected || !isfinite(energy);
    }
    return response;
  }
};

/// Says what is wrong in one message. Callers go on only if it holds.
template <int dim, class Functor, template <class> class Where>
constexpr bool check_law() {
  using Point = typename Law<dim, Functor, Where>::template Point<double, Dual<double>>;
  using InFloat = typename Law<dim, Functor, Where>::template Point<float, Dual<float>>;
  using ForEnergy = typename Law<dim, Functor, Where>::template Point<double, Dual<Dual<double>>>;
  constexpr bool gives_flux = requires {
    requires takes_point<Functor, Point>;
    requires takes_point<Functor, InFloat>;
  };
  constexpr bool is_generic = gives_flux || requires { requires HasEnergy<Functor, ForEnergy>; };
  static_assert(is_generic,
                "hexfree: the functor cannot be differentiated, since it does not take a point of dual numbers. It "
                "needs `template <class Point> KOKKOS_FUNCTION void operator()(Point& q) const`, or `template <class "
                "Point> KOKKOS_FUNCTION auto energy(Point& q) const`.");
  constexpr bool returns_nothing = !gives_flux || requires {
    requires std::is_void_v<std::invoke_result_t<const Functor&, Point&>>;
  };
  static_assert(returns_nothing,
                "hexfree: a call operator submits its result to the point, and returns nothing. A function that "
                "returns an energy must be named `energy`.");
  return is_generic && returns_nothing;
}

}  // namespace hexfree::detail
