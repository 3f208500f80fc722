#include <hexfree/fem/nonlinear/detail/stored_state.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include <hexfree/fem/operators/detail/operator_terms.hpp>
#include <hexfree/fem/operators/sample_point.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* state_label = "hexfree::Tangent::state";

/// Writes one component at one point.
struct StateWriter {
  StateWriter(const StateParts& given, int dim, int component_count)
      : parts(given),
        components(component_count),
        value_count(count_below(parts.values, components)),
        words(std::max(1, value_count + dim * count_below(parts.gradients, components))) {}

  PointFormat format() const { return {words, sizeof(double), true}; }

  template <int dim>
  KOKKOS_FUNCTION void write(unsigned place, int point, int c, double value,
                             const Tensor<double, dim>& gradient) const {
    auto* out = static_cast<double*>(array.first);
    if (holds_component(parts.values, c))
      out[array.position(place, words, count_below(parts.values, c), point)] = value;
    if (!holds_component(parts.gradients, c)) return;
    const int first = value_count + count_below(parts.gradients, c) * dim;
    for (int d = 0; d < dim; ++d) out[array.position(place, words, first + d, point)] = gradient[d];
  }

  StateParts parts;
  int components;
  int value_count;
  int words;
  PointArray array;
};

template <int dim>
void store_batch(const Context& context, const Samples& samples, LocalIndex first_place, const StateWriter& writer) {
  for_each_index(
      context, state_label, samples.size(), KOKKOS_LAMBDA(int item) {
        const Metric<double, dim> metric = samples.site<dim>(item).metric;
        for (int c = 0; c < samples.components; ++c) {
          Tensor<double, dim> gradient;
          for (int d = 0; d < dim; ++d) gradient[d] = samples.field[samples.place(item, 1 + d, c, samples.components)];
          if (!writer.parts.on_reference_cell)
            gradient = reciprocal(metric.det) * (transpose(metric.adjugate) * gradient);
          writer.write(first_place + item / samples.points, item % samples.points, c,
                       samples.field[samples.place(item, 0, c, samples.components)], gradient);
        }
      });
}

template <int dim, class Number>
void store_faces(const Context& context, const FacePoints<Number>& points, const StateWriter& writer) {
  for_each_index(
      context, state_label, points.size, KOKKOS_LAMBDA(std::int64_t item) {
        for (int c = 0; c < writer.components; ++c) {
          Tensor<Number, dim> gradient{};
          for (int part = 1; writer.parts.gradients != 0 && part <= dim; ++part)
            gradient += points.entry(item, part, points.first + c) * points.template vector<dim>(item, 1 + part);
          writer.write(item / points.per_face, static_cast<int>(item % points.per_face), c,
                       points.entry(item, 0, points.first + c), tensor_cast<double>(gradient));
        }
      });
}

}  // namespace

template <Real Number>
SharedStore state_on_cells(const char* function, const Engine<Number>& engine, const Vector<Number>& u,
                           const StateParts& parts) {
  const Element& element = engine.element();
  StateWriter writer(parts, element.dim, element.components);
  SharedStore store;
  engine.context().communicator().fail_together(function, [&] {
    store =
        std::make_shared<const PointStore>(engine.restriction().schedule, engine.options().quadrature, writer.format());
  });
  writer.array = store->array;
  for_each_batch(function, engine, store->rule, &u, [&](const Samples& samples) {
    const auto first_place = static_cast<LocalIndex>(samples.cell_ids - engine.schedule().cell_ids.data());
    with_dimension(element.dim, [&](auto dim) {
      store_batch<decltype(dim)::value>(engine.context(), samples, first_place, writer);
    });
  });
  store->fill_padding();
  return store;
}

template <Real Number>
std::vector<SharedStore> states_on_faces(const char* function, const OperatorTerms<Number>& residual,
                                         const Vector<Number>& u) {
  const Engine<Number>& engine = *residual.engine;
  std::vector<SharedStore> stores;
  engine.context().communicator().fail_together(function, [&] {
    for (const FaceIntegral<Number>& term : residual.faces) {
      StateWriter writer({all_components, term.with_gradients() ? all_components : 0}, engine.element().dim,
                         term.functor_components());
      stores.push_back(std::make_shared<const PointStore>(engine.restriction().schedule, engine.options().quadrature,
                                                          writer.format(), term.keys()));
      writer.array = stores.back()->array;
      with_dimension(engine.element().dim, [&](auto dim) {
        store_faces<decltype(dim)::value>(engine.context(), term.evaluate(u.data()), writer);
      });
    }
  });
  return stores;
}

template SharedStore state_on_cells(const char*, const Engine<float>&, const Vector<float>&, const StateParts&);
template SharedStore state_on_cells(const char*, const Engine<double>&, const Vector<double>&, const StateParts&);
template std::vector<SharedStore> states_on_faces(const char*, const OperatorTerms<float>&, const Vector<float>&);
template std::vector<SharedStore> states_on_faces(const char*, const OperatorTerms<double>&, const Vector<double>&);

}  // namespace hexfree::detail
