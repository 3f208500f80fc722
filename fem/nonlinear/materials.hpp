#pragma once

// Functors for make_nonlinear. They use the public interface alone, so each can be the start of your own. In 2D they
// are in plane strain.
#include <limits>

#include <hexfree/core/tensor_algebra.hpp>
#include <hexfree/fem/kernel/options.hpp>

namespace hexfree {

/// @addtogroup nonlinear
/// @{

/// A functor for make_nonlinear(): a compressible neo-Hookean solid under large strain, in plane strain in 2D. With
/// F = I + grad u and J = det F, its energy is kappa / 4 (J^2 - 1 - 2 ln J) + mu / 2 (J^(-2/3) F : F - 3). It rejects a
/// state with J <= 0.
template <int dim = 3>
struct NeoHooke {
  static_assert(dim == 2 || dim == 3, "hexfree: a solid has 2 or 3 dimensions");
  static constexpr Flags evaluate = gradients;  ///< The functor reads and submits gradients.
  static constexpr int components = dim;        ///< The number of components of the displacement.
  double mu;                                    ///< The shear modulus.
  double kappa;                                 ///< The bulk modulus.

  /// The first Piola-Kirchhoff stress, for a deformation gradient F of ordinary or dual numbers.
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Matrix<Scalar, dim> stress(const Matrix<Scalar, dim>& F) const {
    const Scalar J = hexfree::det(F);
    const Scalar root = reciprocal_cbrt(J);
    const Scalar reciprocal = root * root * root;
    const Scalar shear = mu * (root * root);
    const Scalar first_invariant = dim == 3 ? dot(F, F) : dot(F, F) + 1;
    return shear * F + (kappa / 2 * (J - reciprocal) - shear * reciprocal * first_invariant / 3) * hexfree::cofactor(F);
  }

  /// Submits the first Piola-Kirchhoff stress at one quadrature point.
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Point& q) const {
    const auto F = identity + q.get_gradient();
    if (hexfree::det(F) <= 0) q.reject();
    q.submit_gradient(stress(F));
  }
};

/// The history that J2Plasticity keeps at each quadrature point.
struct PlasticState {
  Matrix<double, 3> strain{};  ///< The plastic strain. It has three rows in plane strain too.
  /// The equivalent plastic strain: sqrt(2/3) times the sum of the norms of the plastic strain's increments.
  double equivalent_strain = 0;
};

/// A functor for make_nonlinear(): von Mises plasticity under small strain, with linear isotropic hardening, in plane
/// strain in 2D. Each step is integrated by the radial return.
template <int dim = 3>
struct J2Plasticity {
  static_assert(dim == 2 || dim == 3, "hexfree: a solid has 2 or 3 dimensions");
  static constexpr Flags evaluate = gradients;  ///< The functor reads and submits gradients.
  static constexpr int components = dim;        ///< The number of components of the displacement.
  using History = PlasticState;                 ///< What the functor keeps at each quadrature point.
  double mu;                                    ///< The shear modulus.
  double kappa;                                 ///< The bulk modulus.
  double yield_stress;                          ///< The yield stress in a tension test, before any hardening.
  double hardening = 0;                         ///< The rise of the yield stress for each unit of equivalent strain.

  /// The stress at this total strain, of ordinary or dual numbers. On entry `state` is that at the start of the step,
  /// and on return that at its end.
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Matrix<Scalar, 3> stress(const Matrix<Scalar, dim>& strain, PlasticState& state) const {
    using Number = decltype(value_of(strain[0][0]));
    Matrix<Scalar, 3> total{};
    for (int r = 0; r < dim; ++r)
      for (int c = 0; c < dim; ++c) total[r][c] = strain[r][c];
    Matrix<Scalar, 3> elastic = hexfree::deviatoric_part(total) - tensor_cast<Number>(state.strain);

    // Both are measured as the von Mises stress divided by 3 mu.
    const Scalar trial = Number(root_of_two_thirds) * hexfree::norm(elastic);
    const Number limit = (Number(yield_stress) + Number(hardening) * Number(state.equivalent_strain)) / Number(3 * mu);
    // A committed state lies on the yield surface but for rounding. It counts as elastic, so that a step can unload.
    if (trial > limit + rounding<Number> * (limit + hexfree::norm(value_of(total)))) {
      const Scalar increment = (trial - limit) * Number(3 * mu / (3 * mu + hardening));
      const Matrix<Scalar, 3> flow = increment / trial * elastic;
      elastic -= flow;
      state.strain += value_of(flow);
      state.equivalent_strain += value_of(increment);
    }
    return 2 * mu * elastic + kappa * trace(total) * identity;
  }

  /// Submits the stress at one quadrature point, and proposes the new PlasticState.
  template <class Point>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Point& q) const {
    PlasticState state = q.history();
    const auto whole = stress(q.get_symmetric_gradient(), state);
    typename Point::Gradient flux;
    for (int r = 0; r < dim; ++r)
      for (int c = 0; c < dim; ++c) flux[r][c] = whole[r][c];
    q.submit_gradient(flux);
    q.propose_history(state);
  }

 private:
  static constexpr double root_of_two_thirds = 0.81649658092772603;
  template <class Number>
  static constexpr Number rounding = 32 * std::numeric_limits<Number>::epsilon();
};

/// A functor for a NonlinearBoundaryTerm: a pressure on the deformed surface of a solid, which follows the surface's
/// normal and area. The pressure grows with the load factor, from `start` to `pressure`.
template <int dim = 3>
struct FollowerPressure {
  static constexpr Flags evaluate = gradients;  ///< The functor reads the gradient.
  static constexpr int components = dim;        ///< The number of components of the displacement.
  double pressure;                              ///< The pressure at load factor 1, positive if it presses on the solid.
  double start = 0;                             ///< The pressure at load factor 0, which the solid is already under.

  /// Submits the pressure's part of the residual at one quadrature point of a face.
  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    const double present = start + q.load_factor() * (pressure - start);
    q.submit_value(present * (hexfree::cofactor(identity + q.get_gradient()) * q.normal()));
  }
};

/// @}

}  // namespace hexfree
