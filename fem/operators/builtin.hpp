#pragma once

#include <concepts>
#include <memory>
#include <span>

#include <hexfree/fem/operators/detail/point_physics.hpp>

namespace hexfree {

/// The integral of u v. It also takes a field with as many components as dimensions.
struct Mass {
  static constexpr Flags evaluate = values;  ///< What it reads and submits.

  /// At one point.
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(q.get_value());
  }
};

/// The integral of density u . v, for a field of `count` components.
template <int count>
struct VectorMass {
  static constexpr Flags evaluate = values;  ///< What it reads and submits.
  static constexpr int components = count;   ///< The field's.
  double density = 1;                        ///< The mass of a unit of volume.

  /// At one point.
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(typename Point::Number(density) * q.get_value());
  }
};

/// The integral of grad u . grad v.
struct Laplace {
  static constexpr Flags evaluate = gradients;  ///< What it reads and submits.

  /// At one point.
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(q.get_gradient());
  }
};

/// The integral of grad u . grad v + sigma u v.
struct Helmholtz {
  static constexpr Flags evaluate = values | gradients;  ///< What it reads and submits.
  double sigma;                                          ///< The weight of the mass term.

  /// At one point.
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(q.get_gradient());
    q.submit_value(typename Point::Number(sigma) * q.get_value());
  }
};

/// The integral of 2 mu eps(u) : eps(v) + lambda div u div v, with eps the symmetric gradient. In 2D it is plane
/// strain.
template <int dim>
struct LinearElasticity {
  static constexpr Flags evaluate = gradients;  ///< What it reads and submits.
  static constexpr int components = dim;        ///< The displacement's.
  double lambda;                                ///< Lame's first constant.
  double mu;                                    ///< The shear modulus.

  /// At one point.
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    using Number = typename Point::Number;
    q.submit_symmetric_gradient(Number(2 * mu) * q.get_symmetric_gradient());
    q.submit_divergence(Number(lambda) * q.get_divergence());
  }
};

/// The functors that the library holds compiled kernels for.
template <class Functor, int dim>
concept BuiltIn = std::same_as<Functor, Mass> || std::same_as<Functor, Laplace> || std::same_as<Functor, Helmholtz> ||
    (dim > 1 && (std::same_as<Functor, LinearElasticity<dim>> || std::same_as<Functor, VectorMass<dim>>));

/// The degrees of those kernels, rising. The CMake option HEXFREE_DEGREES sets them.
std::span<const int> builtin_degrees();

namespace detail {

template <>
inline constexpr bool known_linear<Mass> = true;
template <>
inline constexpr bool known_linear<Laplace> = true;
template <>
inline constexpr bool known_linear<Helmholtz> = true;
template <int count>
inline constexpr bool known_linear<VectorMass<count>> = true;
template <int dim>
inline constexpr bool known_linear<LinearElasticity<dim>> = true;

template <int dim, Real Number, class Functor>
std::shared_ptr<const PointPhysics<Number>> builtin_physics(const Engine<Number>& engine, const Functor& functor);

}  // namespace detail
}  // namespace hexfree
