#pragma once

// The residual and the tangent of a Law, each as an ordinary functor of cells or of faces.
#include <limits>

#include <hexfree/fem/multigrid/detail/cycle/rebind.hpp>
#include <hexfree/fem/nonlinear/detail/response.hpp>
#include <hexfree/fem/operators/detail/finest_points.hpp>
#include <hexfree/fem/operators/detail/point_physics.hpp>

namespace hexfree::detail {

template <class Law>
struct Residual {
  static constexpr Flags evaluate = Law::Place::evaluate;
  static constexpr Flags integrate = Law::Place::integrate;
  static constexpr int components = Law::components;
  static constexpr float rejection = std::numeric_limits<float>::quiet_NaN();

  Law law;

  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Point& q) const {
    using Number = typename Point::Number;
    using Submitted = typename Law::Submitted;
    const auto response = law.respond(q, Access::field(q), typename Law::template Field<Number>{});
    HEXFREE_UNROLL
    for (int k = 0; k < Submitted::count; ++k)
      Submitted::at(Access::submitted(q), k) =
          response.verdict.rejected ? Number{rejection} : Submitted::at(response.submitted, k).value;
  }
};

/// The field's entries that a Law reads, at each point.
template <class Law>
using StoredState = PointData<Tensor<double, (Law::Read::count > 0 ? Law::Read::count : 1)>>;

template <class Law, bool transposed = false>
struct Linearized {
  static constexpr Flags evaluate = transposed ? Law::Place::integrate : Law::Place::evaluate;
  static constexpr Flags integrate = transposed ? Law::Place::evaluate : Law::Place::integrate;
  static constexpr int components = Law::components;

  Law law;
  StoredState<Law> state;

  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Point& q) const {
    using Field = typename Law::template Field<typename Point::Number>;
    const auto stored = state(q);
    Field field{};
    HEXFREE_UNROLL
    for (int k = 0; k < Read::count; ++k) Read::at(field, k) = stored[k];
    if constexpr (transposed) {
      submit_transposed(q, field);
    } else {
      const auto response = law.respond(q, field, Access::field(q));
      HEXFREE_UNROLL
      for (int k = 0; k < Submitted::count; ++k)
        Submitted::at(Access::submitted(q), k) = Submitted::at(response.submitted, k).slope;
    }
  }

  /// Passes a user's `rebind` on. The state and the history reach the level as any PointData does.
  template <class Number>
  requires RebindsTo<typename Law::Functor, Law::dim, Number>
  auto rebind(const MatrixFree<Law::dim, Number>& level) const {
    auto on_level = call_rebind(law.functor, level);
    using LevelLaw = typename Law::template With<decltype(on_level)>;
    return Linearized<LevelLaw, transposed>{{on_level, law.history, law.load_factor}, state};
  }

 private:
  using Read = typename Law::Read;
  using Submitted = typename Law::Submitted;

  /// Entry k is the field times column k of the point's tangent. See derivatives_of_energy for the form of the loop.
  template <class Point, class Field>
  KOKKOS_FORCEINLINE_FUNCTION void submit_transposed(Point& q, const Field& field) const {
    HEXFREE_UNROLL_IF(false)
    for (int column = 0; column < Read::count; ++column) {
      Field unit{};
      HEXFREE_UNROLL
      for (int k = 0; k < Read::count; ++k) Read::at(unit, k) = k == column ? 1 : 0;
      const auto response = law.respond(q, field, unit);
      typename Point::Number sum = 0;
      HEXFREE_UNROLL
      for (int k = 0; k < Submitted::count; ++k)
        sum += Submitted::at(Access::field(q), k) * Submitted::at(response.submitted, k).slope;
      HEXFREE_UNROLL
      for (int k = 0; k < Read::count; ++k)
        if (k == column) Read::at(Access::submitted(q), k) = sum;
    }
  }
};

template <class Law, bool transposed>
inline constexpr bool is_tangent<AtFinestPoints<Linearized<Law, transposed>>> = true;

template <class Law>
struct LayoutOfFunctor<Residual<Law>> : LayoutOfFunctor<typename Law::Functor> {};
template <class Law>
struct LayoutOfFunctor<Linearized<Law, false>> : LayoutOfFunctor<typename Law::Functor> {};
template <class Law>
requires is_joined<typename Law::Functor>
struct LayoutOfFunctor<Linearized<Law, true>> {
  using Type = typename LayoutOf<typename Law::Functor>::Transposed;
};

// The user's functor within may ask for indices, so a Linearized runs at the finest points like any other.
template <class Law, bool transposed>
inline constexpr bool known_linear<AtFinestPoints<Linearized<Law, transposed>>> = true;

}  // namespace hexfree::detail
