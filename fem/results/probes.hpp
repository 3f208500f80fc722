#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <hexfree/fem/results/detail/probe_set.hpp>
#include <hexfree/fem/results/detail/results_at.hpp>
#include <hexfree/fem/system/system.hpp>

namespace hexfree {

/// @addtogroup results
/// @{

/// Options of Probes.
struct ProbeOptions {
  /// Whether points outside the mesh are accepted. They then give NaN, and Probes::outside() lists them. Otherwise the
  /// constructor throws Error.
  bool allow_outside = false;
  /// A point that misses the mesh by less than this share of a cell's longest side moves into that cell. So points on a
  /// curved wall are found, though the cells only approximate it.
  double tolerance = 1e-3;
};

namespace detail {

template <int dim, int components, class Function>
struct EvaluateAtProbes {
  static constexpr int numbers = numbers_of<Function, dim, components>();
  Function function;
  Samples samples;
  double* values;

  KOKKOS_FUNCTION void operator()(int item) const {
    const auto result = call_at(function, Access::make_in_kernel<SamplePoint<dim, components>>(samples, item));
    for (int k = 0; k < numbers; ++k) values[std::size_t(item) * numbers + k] = number_at(result, k);
  }
};

}  // namespace detail

/// Points in space, located once, at which a field is read or a source acts. Every rank gives all points, and gets all
/// results on the host. A point between cells belongs to the first of those cells, on any number of ranks.
///
/// Copies share their data and their work space. Every function but the accessors is collective, and throws its errors
/// on all ranks. The constrained entries of a vector are used as they are.
template <int dim, Real Number>
class Probes {
 public:
  /// Locates the points, on the device. Collective. Throws an Error that names a point outside the mesh, unless
  /// ProbeOptions::allow_outside is set.
  Probes(const MatrixFree<dim, Number>& matrix_free, const std::vector<Coordinates<dim>>& points,
         const ProbeOptions& options = {}) {
    const auto& engine = detail::internals(matrix_free);
    std::vector<detail::Point3> padded(points.size());
    for (std::size_t k = 0; k < points.size(); ++k) padded[k] = detail::padded<dim>(points[k]);
    detail::require_same_on_all_ranks(engine->context().communicator(), "Probes",
                                      {{"options.allow_outside", options.allow_outside}});
    const auto locations = detail::locate(engine->restriction().dofs->cells, padded, options.tolerance);
    if (const std::vector<std::size_t>& lost = locations->outside; !lost.empty() && !options.allow_outside)
      throw Error(
          "Probes", "point ", lost.front(), " at ", detail::point_text(dim, padded[lost.front()]),
          " lies outside the mesh", lost.size() > 1 ? detail::join(", as do ", lost.size() - 1, " more") : "",
          ". If it lies on a curved wall, raise options.tolerance. To go on without it, set options.allow_outside.");
    set_ = std::make_shared<const detail::ProbeSet<Number>>(engine, locations);
  }

  /// Locates the points for all fields of a System. The fields count as one, with their components one after another.
  /// Collective.
  Probes(const System<dim, Number>& system, const std::vector<Coordinates<dim>>& points,
         const ProbeOptions& options = {})
      : Probes(detail::as_one_field(system), points, options) {}

  /// Reuses the points of `other` for another field on the same mesh, without a new search. Collective.
  template <Real Other>
  Probes(const MatrixFree<dim, Number>& matrix_free, const Probes<dim, Other>& other)
      : set_(std::make_shared<const detail::ProbeSet<Number>>(detail::internals(matrix_free),
                                                              detail::internals(other).locations)) {}
  /// Reuses the points of `other` for all fields of a System on the same mesh, without a new search. Collective.
  template <Real Other>
  Probes(const System<dim, Number>& system, const Probes<dim, Other>& other)
      : Probes(detail::as_one_field(system), other) {}

  /// The number of points.
  std::size_t size() const { return set_->locations->size; }
  /// The indices of the points that lie outside the mesh, in ascending order.
  const std::vector<std::size_t>& outside() const { return set_->locations->outside; }

  /// The values of u at the points, as [point][component]. Collective. It allocates no device memory.
  std::vector<double> values(const Vector<Number>& u) const { return set_->values(u); }
  /// The values at the points of a derived field on the same mesh, as [point][component]. Collective.
  std::vector<double> values(const DerivedField<dim>& field) const { return set_->values(*detail::internals(field)); }
  /// The gradients of u at the points, as [point][component][direction]. Collective.
  std::vector<double> gradients(const Vector<Number>& u) const { return set_->gradients(u); }

  /// Evaluates a function of the field u at each point, and returns the results in a std::vector. The function takes a
  /// `SamplePoint<dim, components>`, is evaluated on the device, and returns a number or a Tensor. A PointData in the
  /// function gives the value of the nearest quadrature point. Collective.
  template <int components = 1, class Function>
  auto evaluate(const Vector<Number>& u, const Function& function) const {
    using Kernel = detail::EvaluateAtProbes<dim, components, Function>;
    constexpr const char* caller = "Probes::evaluate";
    const detail::Engine<Number>& engine = *set_->engine;
    detail::require_named_components(caller, engine.element(), components);
    const Function bound = detail::sampled_with(caller, engine, engine.options().quadrature, function);
    const std::vector<double> numbers =
        set_->evaluate(caller, u, Kernel::numbers, [&](const detail::Samples& samples, double* out) {
          detail::for_each_index(engine.context(), "hexfree::Probes::evaluate", samples.size(),
                                 Kernel{bound, samples, out});
        });
    std::vector<detail::ResultAt<Function, SamplePoint<dim, components>>> results(size());
    for (std::size_t k = 0; k < results.size(); ++k) detail::set_numbers(&numbers[k * Kernel::numbers], results[k]);
    return results;
  }

  /// Adds the load of point sources to the free entries of b: each basis function's value at each point, times
  /// strengths[point][component]. This is the transpose of values(). The strengths must be the same on all ranks.
  /// Collective. After the first call, the cost is in proportion to the number of points. Throws Error if a point lies
  /// outside the mesh.
  void add_sources(const std::vector<double>& strengths, Vector<Number>& b) const { set_->add_sources(strengths, b); }

 private:
  friend struct detail::Access;

  const detail::ProbeSet<Number>& internals() const { return *set_; }

  std::shared_ptr<const detail::ProbeSet<Number>> set_;
};

/// @}

}  // namespace hexfree
