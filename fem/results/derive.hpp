#pragma once

#include <functional>
#include <memory>

#include <hexfree/fem/operators/detail/view_rules.hpp>
#include <hexfree/fem/results/derived_field.hpp>
#include <hexfree/fem/results/detail/results_at.hpp>
#include <hexfree/fem/system/system.hpp>

namespace hexfree {

/// @addtogroup results
/// @{

/// The options of derive().
struct DeriveOptions {
  /// Takes the mean within each material alone, so that the field may jump between materials as a stress does.
  bool by_material = false;
};

namespace detail {

template <int dim, int components, class Function>
struct DeriveAtNodes {
  static constexpr int numbers = numbers_of<Function, dim, components>();
  Function function;
  Samples samples;
  int degree;
  double* values;  // [cell][number][node]

  /// In a corner of 180 degrees there is no gradient, so the next node towards the cell's middle stands in.
  KOKKOS_FUNCTION int item_with_gradient(int item) const {
    if (!is_flat(samples.template site<dim>(item).metric)) return item;
    int other = item;
    for (int d = 0, stride = 1; d < dim; ++d, stride *= degree + 1) {
      const int i = item % samples.points / stride % (degree + 1);
      other += i == 0 ? stride : i == degree ? -stride : 0;
    }
    return other;
  }

  KOKKOS_FUNCTION void operator()(int item) const {
    const auto result =
        call_at(function, Access::make_in_kernel<SamplePoint<dim, components>>(samples, item_with_gradient(item)));
    for (int k = 0; k < numbers; ++k) values[samples.place(item, 0, k, numbers)] = number_at(result, k);
  }
};

/// Suits a function's PointData to the nodes: each takes the value of the nearest quadrature point. Collective.
StoreVisitor stores_at_nodes(const Restriction& restriction);

/// The mean over the cells at each node of `target` of what `at_nodes` writes. Collective.
template <Real Number>
std::shared_ptr<const LayeredField> mean_at_nodes(const Engine<Number>& engine, const Vector<Number>& u,
                                                  const std::shared_ptr<const DofMap>& target, bool by_material,
                                                  FunctionBytes function,
                                                  const std::function<void(const Samples&, double*)>& at_nodes);

template <int components, int dim, Real Number, class Function>
DerivedField<dim> derive_on(const Mesh<dim>& mesh, const Engine<Number>& engine, const Vector<Number>& u,
                            const Function& function, const DeriveOptions& options) {
  using Kernel = DeriveAtNodes<dim, components, Function>;
  require_named_components("derive", engine.element(), components);
  const int degree = engine.element().degree;
  const Space<dim> space(mesh, {degree, Kernel::numbers});
  const Function bound = with_stores(function, stores_at_nodes(engine.restriction()));
  const auto at_nodes = [&](const Samples& samples, double* values) {
    for_each_index(engine.context(), "hexfree::derive", samples.size(), Kernel{bound, samples, degree, values});
  };
  return Access::make<DerivedField<dim>>(
      space, mean_at_nodes(engine, u, internals(space), options.by_material, bytes_of(function), at_nodes));
}

}  // namespace detail

/// Computes a field at the nodes, such as a stress, from a function of the field u. The function takes a
/// `SamplePoint<dim, components>`, is evaluated on the device, and returns a number or a Tensor. Each node gets the
/// mean of the function's values in the node's cells. A PointData in the function gives the value of the nearest
/// quadrature point. Collective. Throws Error unless the MatrixFree has a Space with these components.
template <int components = 1, int dim, Real Number, class Function>
DerivedField<dim> derive(const MatrixFree<dim, Number>& matrix_free, const Vector<Number>& u, const Function& function,
                         const DeriveOptions& options = {}) {
  return detail::derive_on<components>(matrix_free.space().mesh(), *detail::internals(matrix_free), u, function,
                                       options);
}

/// Computes a field at the nodes of the highest degree, from a function of all fields of a System. The function's
/// SamplePoint has the components of the fields one after another, and `components` is their total. Collective. The
/// overload for a MatrixFree gives the details.
template <int components, int dim, Real Number, class Function>
DerivedField<dim> derive(const System<dim, Number>& system, const Vector<Number>& x, const Function& function,
                         const DeriveOptions& options = {}) {
  return detail::derive_on<components>(system.field(0).space().mesh(), *detail::internals(system)->joined, x, function,
                                       options);
}

/// @}

}  // namespace hexfree
