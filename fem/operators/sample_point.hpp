#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <string_view>
#include <type_traits>

#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>
#include <hexfree/fem/kernel/matrix_free.hpp>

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

/// What a function of position gets: a QuadraturePoint in double, with coordinates, ids, JxW and inverse Jacobian.
/// It converts to its coordinates, so a function may take a `Tensor<double, dim>` instead.
/// With `components` above 0 it also has the value and the gradient of a field. In a corner of 180 degrees, which only
/// Gauss-Lobatto points reach, the gradient is NaN.
template <int dim, int components = 0>
class SamplePoint
    : public QuadraturePoint<
          dim, double,
          detail::FieldTraits<(components > 0 ? components : 1),
                              (components > 0 ? values | gradients | coordinates : coordinates), gradients>> {
 public:
  /// The coordinates.
  KOKKOS_FUNCTION operator Tensor<double, dim>() const { return this->coordinates(); }

 private:
  friend struct detail::Access;

  KOKKOS_FUNCTION SamplePoint(const detail::Samples& samples, int item)
      : SamplePoint(samples, item, samples.site<dim>(item)) {}

  // NOLINTNEXTLINE(bugprone-branch-clone): the branches differ for other template arguments.
  using Field = detail::FieldAtPoint<double, dim, (components > 0 ? components : 1)>;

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

namespace detail {

/// How many numbers a function's result holds: one, or those of a Tensor.
template <class Result>
inline constexpr int numbers_in = 1;
template <class T, int n>
inline constexpr int numbers_in<Tensor<T, n>> = n* numbers_in<T>;

/// Number k of such a result, row by row.
template <class T>
KOKKOS_FUNCTION double number_at(const T& value, int /*k*/) {
  return value;
}
template <class T, int n>
KOKKOS_FUNCTION double number_at(const Tensor<T, n>& tensor, int k) {
  return number_at(tensor[k / numbers_in<T>], k % numbers_in<T>);
}

template <class Function, int dim, int components = 0>
constexpr int numbers_of() {
  static_assert(
      std::is_invocable_v<const Function&, const SamplePoint<dim, components>&>,
      "hexfree: the function must take a hexfree::Tensor<double, dim> or a hexfree::SamplePoint, and be const");
  return numbers_in<std::decay_t<std::invoke_result_t<const Function&, const SamplePoint<dim, components>&>>>;
}

/// Throws an Error of `function` unless a function's result, or a field, has the space's components.
void require_components(std::string_view function, const Element& element, int components);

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
