#pragma once

// Integrals over all ranks' cells, summed on the device in double.
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include <hexfree/fem/operators/detail/view_rules.hpp>
#include <hexfree/fem/operators/sample_point.hpp>

namespace hexfree {
namespace detail {

template <int dim, int components, class Function>
struct SumOverPoints {
  Function function;
  Samples samples;

  KOKKOS_FUNCTION void operator()(int item, double& sum) const {
    const auto point = Access::make_in_kernel<SamplePoint<dim, components>>(samples, item);
    sum += number_at(call_at(function, point), 0) * point.JxW();
  }
};

/// The sum of `sum_of_batch` over all ranks' cells. Where the function behind it reads a View at q.index(), the default
/// rule gives way to that of the View, and another rule is refused. Collective.
template <Real Number>
double sum_over_batches(const Engine<Number>& engine, const Vector<Number>* u, const Quadrature& rule,
                        FunctionBytes function, const std::function<double(const Samples&)>& sum_of_batch);

template <int components, int dim, Real Number, class Function>
double sum_over_points(const MatrixFree<dim, Number>& matrix_free, const Vector<Number>* u, const Function& function,
                       Quadrature rule) {
  static_assert(numbers_of<Function, dim, components>() == 1, "hexfree: an integrand must return one number");
  const Engine<Number>& engine = *detail::internals(matrix_free);
  if (rule.size == 0) rule = rule_of_data(function).value_or(rule);
  const Function bound = sampled_with("integral", engine, rule, function);
  return sum_over_batches(engine, u, rule, bytes_of(function), [&](const Samples& samples) {
    double sum = 0;
    Kokkos::parallel_reduce("hexfree::integral", index_range(engine.context().execution_space(), samples.size()),
                            SumOverPoints<dim, components, Function>{bound, samples}, sum);
    return sum;
  });
}

struct One {
  template <class Point>
  KOKKOS_FUNCTION double operator()(const Point& /*q*/) const {
    return 1;
  }
};

/// An exact solution is a function of position, so an index means a coordinate though the point has a field.
template <int dim, int components>
struct PointOfExact : SamplePoint<dim, components> {
  KOKKOS_FUNCTION double operator[](int d) const { return this->coordinates()[d]; }
};

template <int dim, int components, class Exact>
struct SquaredError {
  Exact exact;

  KOKKOS_FUNCTION auto exact_at(const SamplePoint<dim, components>& q) const {
    if constexpr (CanBeCalled<Exact, PointOfExact<dim, components>>)
      return call_at(exact, PointOfExact<dim, components>{q});
    else
      return call_at(exact, Access::make_in_kernel<SamplePoint<dim>>(Access::site(q)));
  }

  KOKKOS_FUNCTION double operator()(const SamplePoint<dim, components>& q) const {
    const auto expected = exact_at(q);
    double sum = 0;
    for (int c = 0; c < components; ++c) {
      const double difference = number_at(q.get_value(), c) - number_at(expected, c);
      sum += difference * difference;
    }
    return sum;
  }
};

template <Real Number>
std::vector<double> estimate_error(const Engine<Number>& engine, const Vector<Number>& u);

}  // namespace detail

/// @addtogroup functions
/// @{

/// The integral over the mesh of a function of position or of a `SamplePoint<dim>`, which returns one number.
/// Collective.
///
/// The default quadrature rule, of size 0, stands for degree + 2 Gauss points. For a function that reads per-point
/// data, it stands for the rule of that data.
template <int dim, Real Number, class Function>
double integral(const MatrixFree<dim, Number>& matrix_free, const Function& function, const Quadrature& rule = {}) {
  return detail::sum_over_points<0, dim, Number>(matrix_free, nullptr, function, rule);
}

/// The integral over the mesh of a function of the field u. The function takes a `SamplePoint<dim, components>`, and
/// returns one number. The constrained entries of u are used as they are. Collective. Throws Error unless `components`
/// is that of the MatrixFree.
///
/// The default quadrature rule has degree + 2 Gauss points, or is that of the per-point data that the function reads.
template <int components = 1, int dim, Real Number, class Function>
double integral(const MatrixFree<dim, Number>& matrix_free, const Vector<Number>& u, const Function& function,
                const Quadrature& rule = {}) {
  detail::require_named_components("integral", detail::internals(matrix_free)->element(), components);
  return detail::sum_over_points<components>(matrix_free, &u, function, rule);
}

/// The volume of the mesh: its area in 2D, and its length in 1D. The default quadrature rule has degree + 2 Gauss
/// points. Collective.
template <int dim, Real Number>
double volume(const MatrixFree<dim, Number>& matrix_free, const Quadrature& rule = {}) {
  return integral(matrix_free, detail::One{}, rule);
}

/// The L2 norm of u - exact, for a function of position that returns a number for each component. The constrained
/// entries of u are used as they are. The default quadrature rule is that of integral(). Collective.
template <int dim, Real Number, class Function>
double l2_error(const MatrixFree<dim, Number>& matrix_free, const Vector<Number>& u, const Function& exact,
                const Quadrature& rule = {}) {
  constexpr int components = detail::numbers_of<Function, dim>();
  detail::require_components("l2_error", detail::internals(matrix_free)->element(), components);
  return std::sqrt(integral<components>(matrix_free, u, detail::SquaredError<dim, components, Function>{exact}, rule));
}

/// An error indicator for each local cell, for mark_by_error_fraction() or mark_by_cell_fraction(). It is the L2 norm
/// over the cell of the gradient of u minus a continuous mean of that gradient. The indicator is also large where a
/// coefficient jumps, since the true gradient jumps there. Collective.
template <int dim, Real Number>
std::vector<double> estimate_error(const MatrixFree<dim, Number>& matrix_free, const Vector<Number>& u) {
  return detail::estimate_error(*detail::internals(matrix_free), u);
}

/// @}

}  // namespace hexfree
