#include <hexfree/fem/system/detail/coefficients.hpp>

#include <cmath>
#include <optional>

#include <hexfree/fem/operators/fields.hpp>
#include <hexfree/fem/operators/integrals.hpp>

namespace hexfree::detail {
namespace {

/// Below this ratio of mass * length^2 to stiffness, the mass term adds few iterations. It is no round number,
/// which users' coefficients would hit: rounding errors, and so the number of ranks, would then decide.
constexpr double least_weight_of_mass = 49.7;
/// The same for speed * length.
constexpr double least_reynolds_number = 4.97;

KOKKOS_FUNCTION double mass_after_elimination(const FieldCoefficients& at) {
  return at.first_stiffness > 0 ? -at.coupling / at.first_stiffness : 0;
}

/// One number from the coefficients at a point. A single type for all, so that each use is compiled once.
template <int dim>
struct Derived {
  enum Quantity {
    eliminated_mass,
    own_size,
    whole_size,
    first_mass,
    first_stiffness,
    first_speed,
    coupling,
    laplacian
  };

  PointData<FieldCoefficients> data;
  Quantity quantity;
  double sign = 1;
  double least_mass = 0;

  KOKKOS_FUNCTION double operator()(const SamplePoint<dim>& q) const {
    const FieldCoefficients at = data(q);
    const double own = at.mass + at.diffusion / (q.cell_size() * q.cell_size());
    switch (quantity) {
      case eliminated_mass:
        return mass_after_elimination(at);
      case own_size:
        return own;
      case whole_size:
        return own + mass_after_elimination(at);
      case first_mass:
        return at.first_mass;
      case first_stiffness:
        return at.first_stiffness;
      case first_speed:
        return norm(at.first_velocity);
      case coupling:
        return at.coupling;
      default:
        return least_mass > 0 ? -sign * at.coupling / fmax(at.first_mass, least_mass) : 1;
    }
  }
};

template <int dim>
struct SpeedAndDiffusion {
  PointData<FieldCoefficients> data;
  double sign;

  KOKKOS_FUNCTION Tensor<double, 2> operator()(const SamplePoint<dim>& q) const {
    return {{data(q).speed, sign * data(q).diffusion}};
  }
};

template <int dim>
struct Drift {
  PointData<FieldCoefficients> data;
  PointData<double> weight;

  KOKKOS_FUNCTION Tensor<double, dim> operator()(const SamplePoint<dim>& q) const {
    const FieldCoefficients at = data(q);
    Tensor<double, dim> result{};
    for (int d = 0; d < dim && at.first_stiffness > 0; ++d)
      result[d] = weight(q) * at.first_velocity[d] / at.first_stiffness;
    return result;
  }
};

}  // namespace

template <int dim, Real Number>
PointData<double> CoefficientField<dim, Number>::eliminated_mass() const {
  return make_point_data(field_, Derived<dim>{data_, Derived<dim>::eliminated_mass});
}

template <int dim, Real Number>
double CoefficientField<dim, Number>::sign(bool with_eliminated_mass) const {
  const auto quantity = with_eliminated_mass ? Derived<dim>::whole_size : Derived<dim>::own_size;
  return integral(field_, Derived<dim>{data_, quantity}) < 0 ? -1 : 1;
}

template <int dim, Real Number>
PointData<Tensor<double, 2>> CoefficientField<dim, Number>::speed_and_diffusion(double sign) const {
  return make_point_data(field_, SpeedAndDiffusion<dim>{data_, sign});
}

template <int dim, Real Number>
std::optional<LongWaves<dim>> CoefficientField<dim, Number>::long_waves(double sign, bool may_convect) const {
  using Of = Derived<dim>;
  const double whole = volume(field_, field_.quadrature());
  const double length = std::pow(whole, 1.0 / dim);
  const double mass = integral(field_, Of{data_, Of::first_mass});
  const double stiffness = integral(field_, Of{data_, Of::first_stiffness});
  const bool has_mass = mass * length * length > least_weight_of_mass * stiffness;
  const bool convects =
      may_convect && integral(field_, Of{data_, Of::first_speed}) * length > least_reynolds_number * stiffness;
  if (!(has_mass || convects) || !(sign * integral(field_, Of{data_, Of::coupling}) < 0)) return {};
  LongWaves<dim> result{
      has_mass, make_point_data(field_, Of{data_, Of::laplacian, sign, has_mass ? mass / whole / 100 : 0}), {}};
  if (convects) result.drift = make_point_data(field_, Drift<dim>{data_, result.weight});
  return result;
}

template class CoefficientField<1, float>;
template class CoefficientField<2, float>;
template class CoefficientField<3, float>;
template class CoefficientField<1, double>;
template class CoefficientField<2, double>;
template class CoefficientField<3, double>;

}  // namespace hexfree::detail
