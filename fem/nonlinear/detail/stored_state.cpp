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
  PointArray array;
  int words;
  int value_count;
  bool with_gradients;

  template <int dim>
  KOKKOS_FUNCTION void write(unsigned place, int point, int component, double value,
                             const Tensor<double, dim>& gradient) const {
    auto* out = static_cast<double*>(array.first);
    if (value_count > 0) out[array.position(place, words, component, point)] = value;
    for (int d = 0; with_gradients && d < dim; ++d)
      out[array.position(place, words, value_count + component * dim + d, point)] = gradient[d];
  }
};

template <int dim>
void store_batch(const Context& context, const Samples& samples, LocalIndex first_place, bool mapped,
                 const StateWriter& writer) {
  for_each_index(
      context, state_label, samples.size(), KOKKOS_LAMBDA(int item) {
        const Metric<double, dim> metric = samples.site<dim>(item).metric;
        for (int c = 0; c < samples.components; ++c) {
          Tensor<double, dim> gradient;
          for (int d = 0; d < dim; ++d) gradient[d] = samples.field[samples.place(item, 1 + d, c, samples.components)];
          if (mapped) gradient = reciprocal(metric.det) * (transpose(metric.adjugate) * gradient);
          writer.write(first_place + item / samples.points, item % samples.points, c,
                       samples.field[samples.place(item, 0, c, samples.components)], gradient);
        }
      });
}

template <int dim, class Number>
void store_faces(const Context& context, const FacePoints<Number>& points, const StateWriter& writer) {
  const int components = writer.value_count;
  for_each_index(
      context, state_label, points.size, KOKKOS_LAMBDA(std::int64_t item) {
        for (int c = 0; c < components; ++c) {
          Tensor<Number, dim> gradient{};
          for (int part = 1; writer.with_gradients && part <= dim; ++part)
            gradient += points.entry(item, part, c, components) * points.template vector<dim>(item, 1 + part);
          writer.write(item / points.per_face, static_cast<int>(item % points.per_face), c,
                       points.entry(item, 0, c, components), tensor_cast<double>(gradient));
        }
      });
}

}  // namespace

template <Real Number>
SharedStore state_on_cells(const char* function, const Engine<Number>& engine, const Vector<Number>& u, Flags flags) {
  const Element& element = engine.element();
  const int value_count = (flags & values) != 0 ? element.components : 0;
  const bool with_gradients = (flags & gradients) != 0;
  const int words = std::max(1, value_count + (with_gradients ? element.components * element.dim : 0));
  SharedStore store;
  engine.context().communicator().fail_together(function, [&] {
    store = std::make_shared<const PointStore>(engine.restriction().schedule, engine.options().quadrature,
                                               PointFormat{words, sizeof(double), true});
  });
  const StateWriter writer{store->array, words, value_count, with_gradients};
  for_each_batch(function, engine, store->rule, &u, [&](const Samples& samples) {
    const auto first_place = static_cast<LocalIndex>(samples.cell_ids - engine.schedule().cell_ids.data());
    with_dimension(element.dim, [&](auto dim) {
      store_batch<decltype(dim)::value>(engine.context(), samples, first_place, (flags & reference_cell) == 0, writer);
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
      const PointFormat format{term.field_entries(), sizeof(double), true};
      stores.push_back(std::make_shared<const PointStore>(engine.restriction().schedule, engine.options().quadrature,
                                                          format, term.keys()));
      const StateWriter writer{stores.back()->array, format.words, engine.element().components, term.with_gradients()};
      with_dimension(engine.element().dim, [&](auto dim) {
        store_faces<decltype(dim)::value>(engine.context(), term.evaluate(u.data()), writer);
      });
    }
  });
  return stores;
}

template SharedStore state_on_cells(const char*, const Engine<float>&, const Vector<float>&, Flags);
template SharedStore state_on_cells(const char*, const Engine<double>&, const Vector<double>&, Flags);
template std::vector<SharedStore> states_on_faces(const char*, const OperatorTerms<float>&, const Vector<float>&);
template std::vector<SharedStore> states_on_faces(const char*, const OperatorTerms<double>&, const Vector<double>&);

}  // namespace hexfree::detail
