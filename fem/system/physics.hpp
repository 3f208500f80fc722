#pragma once

// Functors for a System of a vector field and a pressure, in that order. They use the public interface alone. The
// pressure's degree should be one below that of the vector field.
#include <hexfree/core/tensor_algebra.hpp>
#include <hexfree/fem/kernel/field_uses.hpp>

namespace hexfree {

/// Slow flow: -viscosity laplace(u) + grad p = f and div u = 0. A boundary without Dirichlet data is an outflow, with
/// viscosity du/dn = p n.
template <int dim = 3>
struct Stokes {
  using Fields = hexfree::Fields<Uses<dim, gradients>, Uses<1, values>>;  ///< The velocity and the pressure.
  double viscosity;                                                       ///< It must be positive.

  /// At one point.
  template <class Velocity, class Pressure>
  KOKKOS_FUNCTION void operator()(Velocity& u, Pressure& p) const {
    u.submit_gradient(viscosity * u.get_gradient());
    u.submit_divergence(-p.get_value());
    p.submit_value(-u.get_divergence());
  }
};

/// For make_nonlinear: the same with the terms mass u + (u . grad) u, at a density of 1.
template <int dim = 3>
struct NavierStokes {
  using Fields = hexfree::Fields<Uses<dim, values | gradients>, Uses<1, values>>;  ///< The velocity and the pressure.
  double viscosity;                                                                ///< The kinematic one.
  double mass = 0;  ///< For a time step, such as 1 / dt for implicit Euler. The old velocity then goes to the load.

  /// At one point.
  template <class Velocity, class Pressure>
  KOKKOS_FUNCTION void operator()(Velocity& u, Pressure& p) const {
    Stokes<dim>{viscosity}(u, p);
    u.submit_value(mass * u.get_value() + u.get_gradient() * u.get_value());
  }
};

/// Linear elasticity in the displacement and the pressure, which does not lock. The stress is 2 mu dev eps(u) - p 1,
/// and p is -(bulk modulus) div u. In 2D it is plane strain.
template <int dim = 3>
struct MixedElasticity {
  using Fields = hexfree::Fields<Uses<dim, gradients>, Uses<1, values>>;  ///< The displacement and the pressure.
  double mu;                                                              ///< The shear modulus.
  double poisson;                                                         ///< Poisson's ratio, above -1 and up to 0.5.

  /// At one point.
  template <class Displacement, class Pressure>
  KOKKOS_FUNCTION void operator()(Displacement& u, Pressure& p) const {
    using Number = typename Displacement::Number;
    const Number compliance = Number(3 - 6 * poisson) / Number(2 * mu * (1 + poisson));
    u.submit_symmetric_gradient(2 * mu * u.get_symmetric_gradient());
    u.submit_divergence(-p.get_value() - Number(2.0 / 3 * mu) * u.get_divergence());
    p.submit_value(-u.get_divergence() - compliance * p.get_value());
  }
};

}  // namespace hexfree
