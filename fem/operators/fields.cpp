#include <hexfree/fem/operators/fields.hpp>

#include <limits>

#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree::detail {
namespace {

/// Gives each owned DoF the value of one node that holds it and does not hang: that of the least cell and entry.
/// Other nodes differ from it by rounding or, across a periodic boundary, by position.
template <class Number>
struct NodalWriter {
  BatchIndices indices;
  const LocalIndex* cell_ids;
  const HangingCode* codes;
  int dim;
  int nodes;
  LocalIndex owned;
  unsigned long long* writers;  // [owned DoF]
  const double* values;         // Null in the pass that finds the writers.
  Number* x;

  KOKKOS_FUNCTION bool hangs(HangingCode code, int entry) const {
    const int i = entry % nodes;
    const int j = entry / nodes % nodes;
    const int k = entry / nodes / nodes % nodes;
    return line_hangs(code, dim, nodes - 1, 0, j, k) || line_hangs(code, dim, nodes - 1, 1, i, k) ||
           (dim == 3 && line_hangs(code, dim, nodes - 1, 2, i, j));
  }

  KOKKOS_FUNCTION void operator()(int item) const {
    const int place = indices.first + item / indices.entries;
    const int entry = item % indices.entries;
    const auto dof = static_cast<LocalIndex>(indices[item] & index_bits);
    if (dof >= owned || (codes != nullptr && hangs(codes[place], entry))) return;
    const unsigned long long writer = static_cast<unsigned long long>(cell_ids[place]) * indices.entries + entry;
    if (values == nullptr)
      Kokkos::atomic_fetch_min(writers + dof, writer);
    else if (writers[dof] == writer)
      x[dof] = static_cast<Number>(values[item]);
  }
};

template <class Number>
void copy_listed(const Context& context, const std::vector<LocalIndex>& dofs, const Number* src, Number* dst) {
  const Buffer<LocalIndex> list = to_device(context, "hexfree::interpolate::dofs", dofs);
  stream(
      context, "hexfree::interpolate::copy", inputs(static_cast<LocalIndex>(list.size()), list.data()),
      KOKKOS_LAMBDA(LocalIndex, LocalIndex dof) { dst[dof] = src[dof]; });
}

}  // namespace

void require_components(std::string_view function, const LocalCells& cells, int components) {
  if (components != cells.components)
    throw Error(function, "the function has ", components, " components, but the MatrixFree has ", cells.components,
                ".");
}

template <Real Number>
void for_each_batch(std::string_view function, const Engine<Number>& engine, const Quadrature& rule,
                    const Vector<Number>* u, const std::function<void(const Samples&)>& use) {
  if (u != nullptr) {
    engine.check_vector(function, "u", u->partitioner().get());
    engine.update_ghosts(*u);
  }
  engine.context().communicator().fail_together(function, [&] {
    const Sampler sampler(engine.layout(), rule);
    for (const CellBatch& batch : sampler.batches())
      use(u != nullptr ? sampler.sample(batch, u->data()) : sampler.sample(batch));
  });
}

template <Real Number>
void interpolate_values(const Engine<Number>& engine, const PointValues& values, Vector<Number>& x) {
  engine.check_vector("interpolate", "x", x.partitioner().get());
  const CellLayout& layout = engine.layout();
  const Context& context = engine.context();
  context.communicator().fail_together("interpolate", [&] {
    const Sampler sampler(layout, gauss_lobatto(layout.cells->degree + 1));
    const Buffer<double> at_nodes = sampler.point_array();
    const Buffer<unsigned long long> writers(context, "hexfree::interpolate::writers", x.owned_size());
    Kokkos::deep_copy(context.execution_space(), writers.view(), std::numeric_limits<unsigned long long>::max());
    for (const bool writes : {false, true})
      for (const CellBatch& batch : sampler.batches()) {
        if (writes) values(sampler.sample(batch), at_nodes.data());
        Kokkos::parallel_for("hexfree::interpolate",
                             index_range(context.execution_space(), batch.size * layout.entries_per_cell()),
                             NodalWriter<Number>{{layout, batch},
                                                 layout.cell_ids.data(),
                                                 layout.hanging_codes.data(),
                                                 layout.cells->dim,
                                                 layout.cells->degree + 1,
                                                 x.owned_size(),
                                                 writers.data(),
                                                 writes ? at_nodes.data() : nullptr,
                                                 x.data()});
      }
  });
}

template <Real Number>
void interpolate_dirichlet_values(const Engine<Number>& engine, const PointValues& values, Vector<Number>& x,
                                  const std::vector<int>* boundary_ids) {
  engine.check_vector("interpolate_dirichlet", "x", x.partitioner().get());
  std::vector<std::uint8_t> chosen;
  if (boundary_ids != nullptr)
    chosen = dofs_on_boundary("interpolate_dirichlet", engine.cells(), {.ids = *boundary_ids});
  std::vector<LocalIndex> dofs;
  const std::vector<DofRole>& roles = engine.constraints().roles;
  for (LocalIndex dof = 0, owned = x.owned_size(); dof < owned; ++dof)
    if (roles[dof] == DofRole::dirichlet && (boundary_ids == nullptr || chosen[dof] != 0)) dofs.push_back(dof);
  Vector<Number> everywhere(x);
  interpolate_values(engine, values, everywhere);
  copy_listed(engine.context(), dofs, everywhere.data(), x.data());
}

template <Real Number>
void add_source_values(const Engine<Number>& engine, const PointValues& values, Vector<Number>& b) {
  engine.add_sums("add_source", b, [&](Number* sums) {
    const Sampler sampler(engine.layout(), engine.options().quadrature);
    const Buffer<double> at_points = sampler.point_array();
    for (const CellBatch& batch : sampler.batches()) {
      values(sampler.sample(batch), at_points.data());
      sampler.integrate(batch, at_points.data(), sums, dirichlet_mark);
    }
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define HEXFREE_INSTANTIATE(Number)                                                                               \
  template void for_each_batch(std::string_view, const Engine<Number>&, const Quadrature&, const Vector<Number>*, \
                               const std::function<void(const Samples&)>&);                                       \
  template void interpolate_values(const Engine<Number>&, const PointValues&, Vector<Number>&);                   \
  template void interpolate_dirichlet_values(const Engine<Number>&, const PointValues&, Vector<Number>&,          \
                                             const std::vector<int>*);                                            \
  template void add_source_values(const Engine<Number>&, const PointValues&, Vector<Number>&);
// NOLINTEND(bugprone-macro-parentheses)
HEXFREE_INSTANTIATE(float)
HEXFREE_INSTANTIATE(double)
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree::detail
