#pragma once

// Functors for a System of a vector field and a pressure, in that order. They use the public interface alone. The
// pressure's degree should be one below that of the vector field.
#include <hexfree/core/tensor_algebra.hpp>
#include <hexfree/fem/kernel/field_uses.hpp>

namespace hexfree {

/// @addtogroup systems
/// @{

/// The functor of Stokes flow, -viscosity laplace(u) + grad p = f and div u = 0, on a System of a velocity and a
/// pressure. The pressure's degree should be one below the velocity's. A boundary without Dirichlet data is an outflow,
/// with viscosity du/dn = p n.
template <int dim = 3>
struct Stokes {
  using Fields = hexfree::Fields<Uses<dim, gradients>, Uses<1, values>>;  ///< The velocity and the pressure.
  double viscosity;                                                       ///< The viscosity, which must be positive.

  /// Submits the momentum and continuity equations at one quadrature point.
  template <class Velocity, class Pressure>
  KOKKOS_FUNCTION void operator()(Velocity& u, Pressure& p) const {
    u.submit_gradient(viscosity * u.get_gradient());
    u.submit_divergence(-p.get_value());
    p.submit_value(-u.get_divergence());
  }
};

/// A functor for make_nonlinear(): incompressible flow at a density of 1. The fields and the equations are those of
/// Stokes, with the further terms mass u + (u . grad) u.
template <int dim = 3>
struct NavierStokes {
  using Fields = hexfree::Fields<Uses<dim, values | gradients>, Uses<1, values>>;  ///< The velocity and the pressure.
  double viscosity;                                                                ///< The kinematic viscosity.
  /// The factor of the term in u, such as 1 / dt for an implicit Euler step. The old velocity's term then goes to the
  /// load.
  double mass = 0;

  /// Submits the momentum and continuity equations at one quadrature point.
  template <class Velocity, class Pressure>
  KOKKOS_FUNCTION void operator()(Velocity& u, Pressure& p) const {
    Stokes<dim>{viscosity}(u, p);
    u.submit_value(mass * u.get_value() + u.get_gradient() * u.get_value());
  }
};

/// The functor of linear elasticity on a System of a displacement and a pressure, which does not lock. The stress is 2
/// mu dev eps(u) - p I, and p is -(bulk modulus) div u. The pressure's degree should be one below the displacement's.
/// In 2D it is plane strain.
template <int dim = 3>
struct MixedElasticity {
  using Fields = hexfree::Fields<Uses<dim, gradients>, Uses<1, values>>;  ///< The displacement and the pressure.
  double mu;                                                              ///< The shear modulus.
  double poisson;                                                         ///< Poisson's ratio, above -1 and up to 0.5.

  /// Submits the stress and the pressure's equation at one quadrature point.
  template <class Displacement, class Pressure>
  KOKKOS_FUNCTION void operator()(Displacement& u, Pressure& p) const {
    using Number = typename Displacement::Number;
    const Number compliance = Number(3 - 6 * poisson) / Number(2 * mu * (1 + poisson));
    u.submit_symmetric_gradient(2 * mu * u.get_symmetric_gradient());
    u.submit_divergence(-p.get_value() - Number(2.0 / 3 * mu) * u.get_divergence());
    p.submit_value(-u.get_divergence() - compliance * p.get_value());
  }
};

/// @}

}  // namespace hexfree
