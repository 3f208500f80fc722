#pragma once

// Integrals over boundaries. A function is evaluated on the device, in double.
#include <cstdint>
#include <functional>
#include <vector>

#include <hexfree/fem/operators/boundary_data.hpp>
#include <hexfree/fem/results/detail/results_at.hpp>
#include <hexfree/fem/system/system.hpp>

namespace hexfree {
namespace detail {

/// Writes [number][item], times JxW.
using FaceIntegrand = std::function<void(const FacePoints<double>&, const StoreVisitor&, double* terms)>;

template <Real Number>
std::vector<double> sum_over_faces(const Engine<Number>& engine, const std::vector<int>& ids, const Vector<Number>* u,
                                   int components, int numbers, const FaceIntegrand& integrand);

template <int dim, int components, class Function>
struct TermsOnFaces {
  using Result = ResultAt<Function, BoundarySample<dim, components>>;
  Function function;
  FacePoints<double> points;
  double* terms;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const auto point = Access::make_in_kernel<BoundarySample<dim, components>>(points, item);
    const auto value = call_at(function, point);
    for (int k = 0; k < numbers_in<Result>; ++k) terms[k * points.size + item] = number_at(value, k) * point.JxW();
  }
};

template <int components, int dim, Real Number, class Function>
auto integrate_on_faces(const MatrixFree<dim, Number>& matrix_free, const std::vector<int>& ids,
                        const Vector<Number>* u, const Function& function) {
  using Terms = TermsOnFaces<dim, components, Function>;
  const auto integrand = [&](const FacePoints<double>& points, const StoreVisitor& visitor, double* terms) {
    for_each_index(matrix_free.context(), "hexfree::boundary_integral", points.size,
                   Terms{with_stores(function, visitor), points, terms});
  };
  typename Terms::Result result{};
  set_numbers(
      sum_over_faces(*internals(matrix_free), ids, u, components, numbers_in<typename Terms::Result>, integrand).data(),
      result);
  return result;
}

}  // namespace detail

/// @addtogroup results
/// @{

/// The integral of a function of position or of a `BoundarySample<dim>`, over the faces with any of these ids. It uses
/// the MatrixFree's quadrature rule, and a face that has several of the ids counts once. The function returns a number
/// or a Tensor, and so does the integral. Collective.
template <int dim, Real Number, class Function>
auto boundary_integral(const MatrixFree<dim, Number>& matrix_free, const std::vector<int>& boundary_ids,
                       const Function& function) {
  return detail::integrate_on_faces<0, dim, Number>(matrix_free, boundary_ids, nullptr, function);
}

/// The integral of a function of the field u, over the faces with any of these ids. The function takes a
/// `BoundarySample<dim, components>`, which has the value and the gradient of u. Collective. The overload without a
/// vector gives the details.
template <int components = 1, int dim, Real Number, class Function>
auto boundary_integral(const MatrixFree<dim, Number>& matrix_free, const std::vector<int>& boundary_ids,
                       const Vector<Number>& u, const Function& function) {
  return detail::integrate_on_faces<components>(matrix_free, boundary_ids, &u, function);
}

/// The integral of a function of all fields of a System, over the faces with any of these ids. The function's
/// BoundarySample has the components of the fields one after another, and `components` is their total. Collective.
template <int components, int dim, Real Number, class Function>
auto boundary_integral(const System<dim, Number>& system, const std::vector<int>& boundary_ids, const Vector<Number>& x,
                       const Function& function) {
  return detail::integrate_on_faces<components>(detail::as_one_field(system), boundary_ids, &x, function);
}

/// @}

}  // namespace hexfree
