#include <hexfree/fem/operators/fields.hpp>

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include <hexfree/fem/space/detail/dof_flags.hpp>
#include <hexfree/fem/space/detail/first_holders.hpp>

namespace hexfree::detail {
namespace {

/// Which owned DoFs an interpolation writes.
struct ChosenDofs {
  bool dirichlet_only;
  DofRoles roles;
  const std::uint8_t* flags;  // Null for all.

  KOKKOS_FUNCTION bool operator()(LocalIndex dof) const {
    return (!dirichlet_only || roles.is_dirichlet(dof)) && (flags == nullptr || flags[dof] != 0);
  }
};

template <class Number>
void write_nodes(const Restriction& restriction, const CellBatch& batch, const FirstHolders::Test& is_first,
                 const ChosenDofs& is_chosen, const double* values, Number* x) {
  const BatchIndices indices(restriction, batch);
  const LocalIndex* cell_ids = restriction.schedule->cell_ids.data() + batch.first;
  for_each_entry(
      restriction.context(), "hexfree::interpolate", batch.size, indices.entries, KOKKOS_LAMBDA(int cell, int entry) {
        const auto dof = static_cast<LocalIndex>(indices(cell, entry) & index_bits);
        if (is_chosen(dof) && is_first(dof, cell_ids[cell], entry))
          x[dof] = static_cast<Number>(values[cell * indices.entries + entry]);
      });
}

template <class Number>
void interpolate_chosen(std::string_view function, const Engine<Number>& engine, const PointValues& values,
                        const ChosenDofs& chosen, Vector<Number>& x) {
  const Region region("hexfree::interpolate");
  const Quadrature nodes = gauss_lobatto(engine.element().degree + 1);
  engine.context().communicator().fail_together(function, [&] {
    const Sampler sampler(engine.restriction(), nodes);
    const Buffer<double> at_nodes = sampler.point_array();
    const FirstHolders holders(engine.dofs());
    for (const CellBatch& batch : sampler.batches()) {
      values(sampler.sample(batch), at_nodes.data());
      write_nodes(engine.restriction(), batch, holders.test(), chosen, at_nodes.data(), x.data());
    }
  });
}

}  // namespace

void require_components(std::string_view function, const Element& element, int components) {
  if (components != element.components)
    throw Error(function, "the function has ", components, " components, but the MatrixFree has ", element.components,
                ".");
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
  interpolate_chosen("interpolate", engine, values, {false, {}, nullptr}, x);
}

template <Real Number>
void interpolate_dirichlet_values(const Engine<Number>& engine, const PointValues& values, Vector<Number>& x,
                                  const std::vector<int>* boundary_ids) {
  constexpr const char* function = "interpolate_dirichlet";
  engine.check_vector(function, "x", x.partitioner().get());
  DofFlags on_boundary;
  if (boundary_ids != nullptr) {
    const Context& context = engine.context();
    context.communicator().fail_together(function, [&] {
      on_boundary = filled<std::uint8_t>(context, "hexfree::interpolate::flags", engine.partitioner()->local_size(), 0);
    });
    flag_boundary(function, engine.dofs(), {.ids = *boundary_ids}, on_boundary);
    flag_at_owners(function, context, *engine.partitioner(), on_boundary);
  }
  interpolate_chosen(function, engine, values, {true, engine.constraints().roles(), on_boundary.data()}, x);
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
