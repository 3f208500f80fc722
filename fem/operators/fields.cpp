#include <hexfree/fem/operators/fields.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include <hexfree/fem/kernel/detail/sampling/dirichlet_nodes.hpp>
#include <hexfree/fem/space/detail/dofs_by_id.hpp>
#include <hexfree/fem/space/detail/first_holders.hpp>

namespace hexfree::detail {
namespace {

template <class Number>
void write_nodes(const Restriction& restriction, const CellBatch& batch, const FirstHolders::Test& is_first,
                 const double* values, Number* x) {
  const BatchIndices indices(restriction, batch);
  const LocalIndex* cell_ids = restriction.schedule->cell_ids.data() + batch.first;
  for_each_entry(
      restriction.context(), "hexfree::interpolate", batch.size, indices.entries, KOKKOS_LAMBDA(int cell, int entry) {
        const auto dof = static_cast<LocalIndex>(indices(cell, entry) & index_bits);
        if (is_first(dof, cell_ids[cell], entry)) x[dof] = static_cast<Number>(values[cell * indices.entries + entry]);
      });
}

/// Sets the DoFs [begin, end) of the list.
template <class Number>
void interpolate_listed(const Sampler& sampler, const NodeList& list, LocalIndex begin, LocalIndex end,
                        const PointValues& values, Number* x) {
  for (LocalIndex first = begin; first < end; first += tuning::points_per_batch) {
    const LocalIndex count = std::min(end - first, LocalIndex{tuning::points_per_batch});
    const Buffer<double> map = sampler.map_at(list.picks.data() + first, count);
    const Samples samples = sampler.sample(list.picks.data() + first, count, map.data());
    const int width = samples.components;
    const Buffer<double> results(sampler.context(), "hexfree::interpolate", std::size_t(count) * width);
    values(samples, results.data());
    const double* result = results.data();
    const LocalIndex* dofs = list.dofs.data() + first;
    const int* components = list.components.data() + first;
    for_each_index(
        sampler.context(), "hexfree::interpolate", count, KOKKOS_LAMBDA(LocalIndex k) {
          x[dofs[k]] = static_cast<Number>(result[std::int64_t{k} * width + components[k]]);
        });
  }
}

}  // namespace

void require_components(std::string_view function, const Element& element, int components) {
  if (components != element.components)
    throw Error(function, "the function has ", components, " components, but the MatrixFree has ", element.components,
                ".");
}

void require_named_components(std::string_view function, const Element& element, int components) {
  if (components != element.components)
    throw Error(function, "the field has ", element.components, " components, but the call expects ", components,
                ". Write ", function, "<", element.components, ">(...).");
}

template <Real Number>
void refuse_views_of_other_rules(std::string_view caller, const Engine<Number>& engine, const Quadrature& rule,
                                 FunctionBytes function, const PointValues& values) {
  const auto other = other_rule_of_views(engine.cells(), function, rule, engine.options().quadrature);
  if (!other) return;
  // A trial pass, so that a refusal leaves the vector as it was.
  const IndexWatch watch(caller, engine.context(), true);
  engine.context().communicator().fail_together(caller, [&] {
    const Sampler sampler(engine.restriction(), rule);
    const Buffer<double> results = sampler.point_array();
    for (const CellBatch& batch : sampler.batches()) values(watch.watched(sampler.sample(batch)), results.data());
  });
  if (watch.has_seen_index())
    throw Error(caller, "the function reads per-point data at q.index(), which was made at ", other->name(),
                ", but it is called at ", rule.name(), ". To project the data, call add_source with a MatrixFree of ",
                "the data's rule, and solve with Mass.");
}

template <Real Number>
void for_each_batch(std::string_view function, const Engine<Number>& engine, const Quadrature& rule,
                    const Vector<Number>* u, const std::function<void(const Samples&)>& use) {
  if (u != nullptr) {
    engine.check_vector(function, "u", u->partitioner().get());
    u = &engine.update_ghosts(*u);
  }
  engine.context().communicator().fail_together(function, [&] {
    const Sampler sampler(engine.restriction(), rule);
    for (const CellBatch& batch : sampler.batches())
      use(u != nullptr ? sampler.sample(batch, u->data()) : sampler.sample(batch));
  });
}

template <Real Number>
void interpolate_values(const Engine<Number>& engine, const PointValues& values, Vector<Number>& x) {
  engine.check_vector("interpolate", "x", x.partitioner().get());
  const Region region("hexfree::interpolate");
  engine.context().communicator().fail_together("interpolate", [&] {
    const Sampler sampler(engine.restriction(), gauss_lobatto(engine.element().degree + 1));
    const Buffer<double> at_nodes = sampler.point_array();
    const FirstHolders holders(engine.dofs());
    for (const CellBatch& batch : sampler.batches()) {
      values(sampler.sample(batch), at_nodes.data());
      write_nodes(engine.restriction(), batch, holders.test(), at_nodes.data(), x.data());
    }
  });
}

template <Real Number>
void interpolate_dirichlet_values(const Engine<Number>& engine, const PointValues& values, Vector<Number>& x,
                                  const std::vector<int>* boundary_ids) {
  constexpr const char* function = "interpolate_dirichlet";
  engine.check_vector(function, "x", x.partitioner().get());
  const Region region("hexfree::interpolate");
  const std::vector<int> ids = boundary_ids != nullptr
                                   ? checked_boundary_ids(function, engine.cells(), *boundary_ids, Parts::allowed)
                                   : std::vector<int>();
  const DirichletNodes& nodes = engine.dirichlet_nodes(function);
  const NodeList& list = boundary_ids != nullptr ? nodes.by_id(function) : nodes.all();
  engine.context().communicator().fail_together(function, [&] {
    if (boundary_ids == nullptr) interpolate_listed(nodes.sampler(), list, 0, list.size(), values, x.data());
    for (const int id : ids) {
      const auto [begin, end] = nodes.range_of(id);
      interpolate_listed(nodes.sampler(), list, begin, end, values, x.data());
    }
  });
}

template <Real Number>
void add_source_values(const Engine<Number>& engine, const PointValues& values, Vector<Number>& b) {
  const Region region("hexfree::add_source");
  engine.add_sums("add_source", b, [&](Number* sums) {
    const Sampler sampler(engine.restriction(), engine.options().quadrature);
    const Buffer<double> at_points = sampler.point_array();
    for (const CellBatch& batch : sampler.batches()) {
      values(sampler.sample(batch), at_points.data());
      sampler.integrate(batch, at_points.data(), sums, dirichlet_mark);
    }
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define HEXFREE_INSTANTIATE(Number)                                                                                    \
  template void for_each_batch(std::string_view, const Engine<Number>&, const Quadrature&, const Vector<Number>*,      \
                               const std::function<void(const Samples&)>&);                                            \
  template void refuse_views_of_other_rules(std::string_view, const Engine<Number>&, const Quadrature&, FunctionBytes, \
                                            const PointValues&);                                                       \
  template void interpolate_values(const Engine<Number>&, const PointValues&, Vector<Number>&);                        \
  template void interpolate_dirichlet_values(const Engine<Number>&, const PointValues&, Vector<Number>&,               \
                                             const std::vector<int>*);                                                 \
  template void add_source_values(const Engine<Number>&, const PointValues&, Vector<Number>&);
// NOLINTEND(bugprone-macro-parentheses)
HEXFREE_INSTANTIATE(float)
HEXFREE_INSTANTIATE(double)
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree::detail
