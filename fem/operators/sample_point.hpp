#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string_view>

#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>
#include <hexfree/fem/kernel/matrix_free.hpp>
#include <hexfree/fem/operators/detail/point_function.hpp>

namespace hexfree {
namespace detail {

inline constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

/// Whether the tangents span no volume but for rounding, as in a corner of 180 degrees. The determinant of the adjugate
/// is det^(dim - 1), and is set against the lengths of its rows.
template <int dim>
KOKKOS_FUNCTION bool is_flat(const Metric<double, dim>& metric) {
  double volume = 1;
  double box = 1;
  for (int r = 0; r < dim; ++r) {
    double length = 0;
    for (int c = 0; c < dim; ++c) length += ::fabs(metric.adjugate[r][c]);
    box *= length;
    if (r > 0) volume *= ::fabs(metric.det);
  }
  return volume <= 1e-12 * box;
}

}  // namespace detail

/// @addtogroup functions
/// @{

/// The point that integral(), make_point_data() and similar calls pass to your function: a QuadraturePoint in double,
/// with coordinates, ids, JxW and the inverse Jacobian. It converts to its coordinates, so a function of position may
/// take a `Tensor<double, dim>` instead.
///
/// With `components` above 0 the point also has the value and the gradient of a field. In a corner of 180 degrees,
/// which only Gauss-Lobatto points reach, the gradient is NaN.
template <int dim, int components = 0>
class SamplePoint
    : public QuadraturePoint<
          dim, double,
          detail::FieldTraits<std::max(components, 1),
                              (components > 0 ? values | gradients | coordinates : coordinates), gradients>> {
 public:
  /// Converts to the point's coordinates.
  KOKKOS_FUNCTION operator Tensor<double, dim>() const { return this->coordinates(); }
  /// Coordinate d of the point, so that a function with an `auto` parameter can read x[0]. A point that has a
  /// field cannot be indexed, since the index could mean a component of the field.
  KOKKOS_FUNCTION double operator[](int d) const {
    static_assert(components == 0, "hexfree: at a point with a field, write q.get_value()[c] or q.coordinates()[d]");
    return this->coordinates()[d];
  }

 private:
  friend struct detail::Access;

  KOKKOS_FUNCTION SamplePoint(const detail::Samples& samples, int item)
      : SamplePoint(samples, item, samples.site<dim>(item)) {}

  using Field = detail::FieldAtPoint<double, dim, std::max(components, 1)>;

  KOKKOS_FUNCTION explicit SamplePoint(const detail::PointSite<double, dim>& site)
      : SamplePoint::QuadraturePoint(
            detail::Access::make_in_kernel<typename SamplePoint::QuadraturePoint>(site, Field{})) {}

  KOKKOS_FUNCTION SamplePoint(const detail::Samples& samples, int item, const detail::PointSite<double, dim>& site)
      : SamplePoint::QuadraturePoint(
            detail::Access::make_in_kernel<typename SamplePoint::QuadraturePoint>(site, field(samples, item, site))) {}

  KOKKOS_FUNCTION static Field field(const detail::Samples& samples, int item,
                                     const detail::PointSite<double, dim>& site) {
    if constexpr (components > 0) {
      detail::Metric<double, dim> metric = site.metric;
      if (detail::is_flat(metric)) metric.det = detail::no_number;
      return detail::to_real_cell<detail::FieldTraits<components, gradients, nothing>>(
          samples.field_at<dim, components>(item), metric);
    } else {
      return {};
    }
  }
};

/// @}

namespace detail {

template <class Function, int dim, int components = 0>
constexpr int numbers_of() {
  return numbers_in<ResultOf<Function, SamplePoint<dim, components>>>;
}

/// Throws an Error of `function` unless the result of a user's function has a number for each component of the space.
void require_components(std::string_view function, const Element& element, int components);

/// Throws an Error of `function` unless its template argument is the number of the space's components.
void require_named_components(std::string_view function, const Element& element, int components);

/// A copy of the function whose PointData can be read at the SamplePoints of this rule. Collective.
template <Real Number, class Function>
auto sampled_with(std::string_view caller, const Engine<Number>& engine, const Quadrature& rule,
                  const Function& function) {
  return bound_to({caller, engine.restriction().schedule, rule}, function);
}

/// Calls use(samples) for each batch of cells, with the field of `u` if that is given. Collective.
template <Real Number>
void for_each_batch(std::string_view function, const Engine<Number>& engine, const Quadrature& rule,
                    const Vector<Number>* u, const std::function<void(const Samples&)>& use);

}  // namespace detail
}  // namespace hexfree
