#pragma once

// Vectors and per-point data from functions. A function is evaluated on the device, in double. It takes a SamplePoint
// or the coordinates, and returns a number or a Tensor. All calls are collective.
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/fem/operators/detail/view_rules.hpp>
#include <hexfree/fem/operators/sample_point.hpp>

namespace hexfree {
namespace detail {

/// Writes [cell][component][point].
using PointValues = std::function<void(const Samples&, double* values)>;

template <int dim, class Function>
struct EvaluateFunction {
  static constexpr int components = numbers_of<Function, dim>();
  Function function;
  Samples samples;
  double* values;
  bool times_JxW;

  KOKKOS_FUNCTION void operator()(int item) const {
    const auto point = Access::make_in_kernel<SamplePoint<dim>>(samples, item);
    const auto result = call_at(function, point);
    for (int c = 0; c < components; ++c)
      values[samples.place(item, 0, c, components)] = number_at(result, c) * (times_JxW ? point.JxW() : 1);
  }
};

/// Throws an Error of `caller` if the function behind `values` reads a View of another rule. Collective.
template <Real Number>
void refuse_views_of_other_rules(std::string_view caller, const Engine<Number>& engine, const Quadrature& rule,
                                 FunctionBytes function, const PointValues& values);

/// Where a function is evaluated.
enum class At { nodes, points_times_JxW };

template <int dim, Real Number, class Function>
PointValues point_values(std::string_view caller, const MatrixFree<dim, Number>& matrix_free, const Function& function,
                         At where) {
  const Engine<Number>& engine = *detail::internals(matrix_free);
  require_components(caller, engine.element(), numbers_of<Function, dim>());
  const Quadrature rule = where == At::nodes ? gauss_lobatto(matrix_free.degree() + 1) : matrix_free.quadrature();
  PointValues values_of = [&engine, bound = sampled_with(caller, engine, rule, function), where](const Samples& samples,
                                                                                                 double* values) {
    Kokkos::parallel_for("hexfree::evaluate_function", index_range(engine.context().execution_space(), samples.size()),
                         EvaluateFunction<dim, Function>{bound, samples, values, where == At::points_times_JxW});
  };
  refuse_views_of_other_rules(caller, engine, rule, bytes_of(function), values_of);
  return values_of;
}

template <int dim, int components, class Number, class Function>
struct FillPointData {
  static constexpr int numbers = numbers_of<Function, dim, components>();
  Function function;
  Samples samples;
  Number* data;
  std::int64_t size;

  KOKKOS_FUNCTION void operator()(int item) const {
    const auto point = Access::make_in_kernel<SamplePoint<dim, components>>(samples, item);
    const auto result = call_at(function, point);
    for (int k = 0; k < numbers; ++k) data[k * size + point.index()] = static_cast<Number>(number_at(result, k));
  }
};

/// Throws an Error with the bytes asked for, on all ranks.
template <class View, class... Extents>
View allocate_together(const Context& context, std::size_t bytes, Extents... extents) {
  View view;
  if (runs_on_host) require_host_bytes(context.communicator(), "point_data", "the data", static_cast<double>(bytes));
  context.communicator().fail_together("point_data", [&] {
    try {
      view = View(Kokkos::view_alloc(std::string("hexfree::point_data"), Kokkos::WithoutInitializing), extents...);
    } catch (const std::exception&) {
      throw Error("point_data", "out of memory: the data asks for ", bytes, " bytes on rank ", context.rank(), ".");
    }
  });
  return view;
}

template <int components, int dim, Real Number, class Function>
auto make_point_view(const MatrixFree<dim, Number>& matrix_free, const Vector<Number>* u, const Function& function) {
  using Fill = FillPointData<dim, components, Number, Function>;
  const Context& context = matrix_free.context();
  const std::int64_t size = std::int64_t{matrix_free.local_cells()} * matrix_free.points_per_cell();
  const std::size_t bytes = size * Fill::numbers * sizeof(Number);
  const Engine<Number>& engine = *detail::internals(matrix_free);
  const Function bound = sampled_with("point_data", engine, matrix_free.quadrature(), function);
  const auto fill = [&](const auto& data) {
    remember_view(engine.cells(), data.data(), matrix_free.quadrature());
    for_each_batch("point_data", engine, matrix_free.quadrature(), u, [&](const Samples& samples) {
      Kokkos::parallel_for("hexfree::point_data", index_range(context.execution_space(), samples.size()),
                           Fill{bound, samples, data.data(), size});
    });
    return data;
  };
  if constexpr (Fill::numbers == 1)
    return fill(allocate_together<DeviceView<Number>>(context, bytes, size));
  else
    return fill(allocate_together<Kokkos::View<Number**, Kokkos::LayoutLeft, MemorySpace>>(context, bytes, size,
                                                                                           Fill::numbers));
}

template <int dim, int components, class Function>
struct FillPointStore {
  using Result = ResultOf<Function, SamplePoint<dim, components>>;
  Function function;
  Samples samples;
  PointArray array;
  LocalIndex first_place;

  KOKKOS_FUNCTION void operator()(int item) const {
    const auto point = Access::make_in_kernel<SamplePoint<dim, components>>(samples, item);
    write_value<Result>(call_at(function, point), array, first_place + item / array.points, item % array.points);
  }
};

template <int components, int dim, Real Number, class Function>
auto fill_point_store(const MatrixFree<dim, Number>& matrix_free, const Vector<Number>* u, const Function& function) {
  using Fill = FillPointStore<dim, components, Function>;
  constexpr const char* caller = "make_point_data";
  const Engine<Number>& engine = *detail::internals(matrix_free);
  const Function bound = sampled_with(caller, engine, matrix_free.quadrature(), function);
  SharedStore store;
  engine.context().communicator().fail_together(caller, [&] {
    store = std::make_shared<const PointStore>(engine.restriction().schedule, matrix_free.quadrature(),
                                               format_of<typename Fill::Result>());
  });
  for_each_batch(caller, engine, store->rule, u, [&](const Samples& samples) {
    const auto first_place = static_cast<LocalIndex>(samples.cell_ids - engine.schedule().cell_ids.data());
    for_each_index(engine.context(), "hexfree::make_point_data", samples.size(),
                   Fill{bound, samples, store->array, first_place});
  });
  store->fill_padding();
  return Access::make<PointData<typename Fill::Result>>(store);
}

template <Real Number>
void interpolate_values(const Engine<Number>& engine, const PointValues& values, Vector<Number>& x);
template <Real Number>
void interpolate_dirichlet_values(const Engine<Number>& engine, const PointValues& values, Vector<Number>& x,
                                  const std::vector<int>* boundary_ids);
template <Real Number>
void add_source_values(const Engine<Number>& engine, const PointValues& values, Vector<Number>& b);

}  // namespace detail

/// @addtogroup functions
/// @{

/// Sets each owned entry of x to the function's value at its node. The function takes a position or a SamplePoint, and
/// returns a number for each component. Collective. Throws Error if the number of components differs.
template <int dim, Real Number, class Function>
void interpolate(const MatrixFree<dim, Number>& matrix_free, const Function& function, Vector<Number>& x) {
  detail::interpolate_values(*detail::internals(matrix_free),
                             detail::point_values("interpolate", matrix_free, function, detail::At::nodes), x);
}

/// Sets the fixed entries of x to the function's values at their nodes, and keeps the other entries. The function is as
/// for interpolate(). Collective.
template <int dim, Real Number, class Function>
void interpolate_dirichlet(const MatrixFree<dim, Number>& matrix_free, const Function& function, Vector<Number>& x) {
  detail::interpolate_dirichlet_values(
      *detail::internals(matrix_free),
      detail::point_values("interpolate_dirichlet", matrix_free, function, detail::At::nodes), x, nullptr);
}

/// Sets the fixed entries of x on the boundaries or parts with these ids to the function's values at their nodes. The
/// function is as for interpolate(). Collective. The first call lists the entries of every id, and each later call
/// costs in proportion to the entries that it sets.
template <int dim, Real Number, class Function>
void interpolate_dirichlet(const MatrixFree<dim, Number>& matrix_free, const std::vector<int>& boundary_ids,
                           const Function& function, Vector<Number>& x) {
  detail::interpolate_dirichlet_values(
      *detail::internals(matrix_free),
      detail::point_values("interpolate_dirichlet", matrix_free, function, detail::At::nodes), x, &boundary_ids);
}

/// Adds the integral of the function times each basis function to the free entries of b, with the MatrixFree's
/// quadrature rule. The function takes a position or a SamplePoint, and returns a number for each component.
/// Collective.
template <int dim, Real Number, class Function>
void add_source(const MatrixFree<dim, Number>& matrix_free, const Function& function, Vector<Number>& b) {
  detail::add_source_values(*detail::internals(matrix_free),
                            detail::point_values("add_source", matrix_free, function, detail::At::points_times_JxW), b);
}

/// Stores a function of position or of a SamplePoint at every quadrature point, as a PointData of the type that the
/// function returns: a number, a Tensor or a trivially copyable struct. Collective.
template <int dim, Real Number, class Function>
auto make_point_data(const MatrixFree<dim, Number>& matrix_free, const Function& function) {
  return detail::fill_point_store<0, dim, Number>(matrix_free, nullptr, function);
}

/// Stores a function of the field u at every quadrature point, as a PointData of the type that the function returns.
/// The function takes a `SamplePoint<dim, components>`. Collective. Throws Error unless `components` is that of the
/// MatrixFree.
template <int components = 1, int dim, Real Number, class Function>
auto make_point_data(const MatrixFree<dim, Number>& matrix_free, const Vector<Number>& u, const Function& function) {
  detail::require_named_components("make_point_data", detail::internals(matrix_free)->element(), components);
  return detail::fill_point_store<components>(matrix_free, &u, function);
}

/// Stores a function of position or of a SamplePoint at every quadrature point, in a new Kokkos View that a functor
/// reads as `data(q.index())`. If the function returns a Tensor, its number k, counted row by row, is
/// `data(q.index(), k)`, and the View has Kokkos::LayoutLeft. Collective.
///
/// The View may be written to, but it knows neither its mesh nor its quadrature rule. Prefer make_point_data().
template <int dim, Real Number, class Function>
auto point_data(const MatrixFree<dim, Number>& matrix_free, const Function& function) {
  return detail::make_point_view<0, dim, Number>(matrix_free, nullptr, function);
}

/// Stores a function of the field u at every quadrature point, in a new Kokkos View with the layout that the other
/// overload describes. The function takes a `SamplePoint<dim, components>`. Collective. Throws Error unless
/// `components` is that of the MatrixFree.
template <int components = 1, int dim, Real Number, class Function>
auto point_data(const MatrixFree<dim, Number>& matrix_free, const Vector<Number>& u, const Function& function) {
  detail::require_named_components("point_data", detail::internals(matrix_free)->element(), components);
  return detail::make_point_view<components>(matrix_free, &u, function);
}

/// @}

}  // namespace hexfree
