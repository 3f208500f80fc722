#pragma once

#include <type_traits>

#include <hexfree/fem/kernel/detail/system/layout.hpp>
#include <hexfree/fem/kernel/fe_evaluation.hpp>

namespace hexfree {

/// @addtogroup operators
/// @{

/// A functor that can be copied to the device, and that declares with Flags what it uses:
///
///     static constexpr auto evaluate = hexfree::values | hexfree::gradients;  // what it reads
///     static constexpr auto integrate = hexfree::gradients;  // what it submits; by default the same
///     static constexpr int components = 3;                   // by default 1
template <class Functor>
concept DeclaresFlags = std::is_copy_constructible_v<Functor> && requires {
  typename std::integral_constant<Flags, Functor::evaluate>;
};

namespace detail {

template <class Functor>
KOKKOS_FUNCTION constexpr int components_of() {
  if constexpr (requires { Functor::components; })
    return Functor::components;
  else
    return 1;
}

template <class Functor>
constexpr int fields_of() {
  if constexpr (requires { Functor::fields; })
    return Functor::fields;
  else
    return 1;
}

template <class Functor>
constexpr Flags integrate_of() {
  if constexpr (requires { Functor::integrate; })
    return Functor::integrate;
  else
    return Functor::evaluate;
}

/// True for the functors that make_nonlinear derives by dual numbers. No standard trait may stand in for it in the type
/// of a kernel: for a functor that holds a KOKKOS_LAMBDA, nvcc's passes for the host and the device disagree on those.
template <class Functor>
inline constexpr bool is_tangent = false;

template <class Functor>
using TraitsOf = FieldTraits<components_of<Functor>(), Functor::evaluate, integrate_of<Functor>()>;

template <class Functor, int dim, int degree, class Rule, class Number, Threads threads, KernelForm form = native_form>
using ShapeOf = CellShape<dim, degree, Rule, Number, TraitsOf<Functor>, fields_of<Functor>(), threads, form,
                          Alone<!is_tangent<Functor>>>;

template <class Functor, int dim, class Number>
using PointOf = QuadraturePoint<dim, Number, TraitsOf<Functor>>;

template <class Functor, class Point>
inline constexpr bool takes_point = std::is_invocable_v<const Functor&, Point&>;

template <class Functor, class Shape, class Number>
inline constexpr bool takes_cell = std::is_invocable_v<const Functor&, const CellTeam<Shape>&, const Number*, Number*>;

}  // namespace detail

/// A functor that gives the physics at one QuadraturePoint. Its call operator must be const, since all threads share
/// the functor, and may be called more than once for a point.
///
///     struct Mass {
///       static constexpr auto evaluate = hexfree::values;
///       template <class Point>
///       KOKKOS_FUNCTION void operator()(Point& q) const { q.submit_value(q.get_value()); }
///     };
template <class Functor, int dim, class Number>
concept PointFunctor = DeclaresFlags<Functor> && detail::takes_point<Functor, detail::PointOf<Functor, dim, Number>>;

/// A functor for MatrixFree::cell_loop(), which works through FEEvaluation on the cells of one team of threads.
///
///     struct MassOnCells {
///       static constexpr auto evaluate = hexfree::values;
///       template <class Cell, class Number>
///       KOKKOS_FUNCTION void operator()(const Cell& cell, const Number* src, Number* dst) const {
///         const hexfree::FEEvaluation<Cell> phi(cell);
///         phi.read_dof_values(src);
///         phi.evaluate();
///         phi.apply_quad_point_operations([](auto& q) { q.submit_value(q.get_value()); });
///         phi.integrate();
///         phi.distribute_local_to_global(dst);
///       }
///     };
template <class Functor, int dim, class Number>
concept CellFunctor = DeclaresFlags<Functor> &&
    detail::takes_cell<Functor, detail::ShapeOf<Functor, dim, 1, Gauss<2>, Number, Threads::automatic>, Number>;

/// @}

namespace detail {

// Each check says what is wrong in one message. Callers go on only if it holds, so that no other error follows.

template <class Functor>
constexpr bool check_flags() {
  static_assert(
      DeclaresFlags<Functor> || !DeclaresFields<Functor>,
      "hexfree: a functor with Fields takes a System and a degree for each, as in make_operator<2, 1>(system, ...)");
  static_assert(DeclaresFlags<Functor> || DeclaresFields<Functor>,
                "hexfree: a functor must be copyable and declare what it reads, as in "
                "`static constexpr auto evaluate = hexfree::values | hexfree::gradients;`");
  return DeclaresFlags<Functor>;
}

template <class Functor, int dim, class Number>
constexpr bool check_point_functor() {
  if constexpr (check_flags<Functor>())
    static_assert(
        PointFunctor<Functor, dim, Number>,
        "hexfree: a pointwise functor needs `template <class Point> KOKKOS_FUNCTION void operator()(Point& q) "
        "const`. It must be const: all threads share the functor, so it cannot change its members.");
  return PointFunctor<Functor, dim, Number>;
}

template <class Functor, int dim, class Number>
constexpr bool check_cell_functor() {
  if constexpr (check_flags<Functor>())
    static_assert(CellFunctor<Functor, dim, Number>,
                  "hexfree: a cell functor needs `template <class Cell> KOKKOS_FUNCTION void operator()(const Cell& "
                  "cell, const Number* src, Number* dst) const`. It must be const: all threads share the functor, so "
                  "it cannot change its members.");
  return CellFunctor<Functor, dim, Number>;
}

/// The cell functor of a pointwise one.
template <class Functor>
struct PointwiseOnCells {
  Functor functor;

  template <class Cell, class Number>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Cell& cell, const Number* src, Number* dst) const {
    const FEEvaluation<Cell> phi(cell);
    phi.read_dof_values(src);
    phi.evaluate();
    phi.apply_quad_point_operations(functor);
    phi.integrate();
    phi.distribute_local_to_global(dst);
  }
};

}  // namespace detail
}  // namespace hexfree
