#pragma once

#include <concepts>
#include <memory>
#include <span>

#include <hexfree/fem/operators/detail/point_physics.hpp>

namespace hexfree {

/// @addtogroup operators
/// @{

/// The functor of the mass operator, the integral of u v. The field is scalar, or has as many components as dimensions.
struct Mass {
  static constexpr Flags evaluate = values;  ///< The functor reads and submits values.

  /// Submits u at one quadrature point.
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(q.get_value());
  }
};

/// The functor of the integral of density u . v, for a field of `count` components.
template <int count>
struct VectorMass {
  static constexpr Flags evaluate = values;  ///< The functor reads and submits values.
  static constexpr int components = count;   ///< The number of components of the field.
  double density = 1;                        ///< The mass of a unit of volume.

  /// Submits density u at one quadrature point.
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(typename Point::Number(density) * q.get_value());
  }
};

/// The functor of the Laplace operator, the integral of grad u . grad v.
struct Laplace {
  static constexpr Flags evaluate = gradients;  ///< The functor reads and submits gradients.

  /// Submits grad u at one quadrature point.
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(q.get_gradient());
  }
};

/// The functor of the integral of grad u . grad v + sigma u v.
struct Helmholtz {
  static constexpr Flags evaluate = values | gradients;  ///< The functor reads and submits values and gradients.
  double sigma;                                          ///< The weight of the mass term.

  /// Submits grad u and sigma u at one quadrature point.
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(q.get_gradient());
    q.submit_value(typename Point::Number(sigma) * q.get_value());
  }
};

/// The functor of isotropic linear elasticity: the integral of 2 mu eps(u) : eps(v) + lambda div u div v, with eps the
/// symmetric gradient. In 2D it is plane strain.
template <int dim>
struct LinearElasticity {
  static constexpr Flags evaluate = gradients;  ///< The functor reads and submits gradients.
  static constexpr int components = dim;        ///< The number of components of the displacement.
  double lambda;                                ///< Lame's first constant.
  double mu;                                    ///< The shear modulus.

  /// Submits the stress at one quadrature point.
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    using Number = typename Point::Number;
    q.submit_symmetric_gradient(Number(2 * mu) * q.get_symmetric_gradient());
    q.submit_divergence(Number(lambda) * q.get_divergence());
  }
};

/// A functor whose kernels are compiled into the library, so that make_operator() and make_multigrid() take it without
/// a degree.
template <class Functor, int dim>
concept BuiltIn = std::same_as<Functor, Mass> || std::same_as<Functor, Laplace> || std::same_as<Functor, Helmholtz> ||
    (dim > 1 && (std::same_as<Functor, LinearElasticity<dim>> || std::same_as<Functor, VectorMass<dim>>));

/// The degrees at which the BuiltIn functors are compiled, in ascending order. The CMake option HEXFREE_DEGREES sets
/// them.
std::span<const int> builtin_degrees();

/// @}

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
