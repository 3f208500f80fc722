#include <hexfree/fem/multigrid/detail/smoothers/springs.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace hexfree::detail {
namespace {

constexpr const char* springs_label = "hexfree::lines::springs";

/// Node i takes the coefficient of point i, in each direction.
template <class Number>
struct SpringsOfBatch {
  Element element;
  const HangingCode* codes;
  Number* stiffness;
  double inverse_weights[max_degree + 1];  // Of the rule, which the terms are multiplied by.
  double widths[max_degree + 1];           // The part of the unit interval that a node stands for.
  double inverse_lengths[max_degree + 1];  // From a node to the next.
  Samples samples{};
  const Number* terms = nullptr;
  bool has_mass = false;
  bool has_stiffness = false;

  KOKKOS_FUNCTION double coefficient(int item, int component, int part) const {
    if (!(part == 0 ? has_mass : has_stiffness)) return 0;
    return fmax(static_cast<double>(terms[samples.place(item, part * (part + 3) / 2, component, element.components)]),
                0.0);
  }

  KOKKOS_FUNCTION void operator()(int item, int component) const {
    const int n = element.degree + 1;
    const LocalIndex cell = samples.cell_ids[item / samples.points];
    const int node = item % samples.points;
    const int hanging = hanging_directions(code_or_zero(codes, cell), element.dim, element.degree, node);
    double volume = 1;
    for (int d = 0, rest = node; d < element.dim; ++d, rest /= n)
      volume *= widths[rest % n] * inverse_weights[rest % n];
    Number* out =
        stiffness + ((std::int64_t{cell} * element.components + component) * samples.points + node) * (1 + element.dim);
    out[0] = static_cast<Number>(volume * coefficient(item, component, 0));
    for (int d = 0, stride = 1; d < element.dim; ++d, stride *= n) {
      const int i = node / stride % n;
      double spring = 0;
      if (i + 1 < n)
        spring = volume / (widths[i] * inverse_weights[i]) * inverse_lengths[i] *
                 (coefficient(item, component, 1 + d) * inverse_weights[i] +
                  coefficient(item + stride, component, 1 + d) * inverse_weights[i + 1]) /
                 2;
      // A hanging line holds the DoFs of its parent's line. That is twice as long, so its springs are half as stiff,
      // and each of the two children along it gives half of that.
      out[1 + d] = static_cast<Number>((hanging >> d & 1) != 0 ? spring / 4 : spring);
    }
  }
};

template <class Number>
Buffer<Number> stiffness_of_cells(const OperatorTerms<Number>& A) {
  const Engine<Number>& engine = *A.engine;
  const Context& context = engine.context();
  const Element element = engine.element();
  const int parts = 1 + element.dim;
  Buffer<Number> stiffness(context, springs_label,
                           std::size_t(engine.cells().size) * element.entries_per_cell() * parts);
  SpringsOfBatch<Number> kernel{element, engine.cells().hanging_codes.data(), stiffness.data(), {}, {}, {}};
  const std::vector<double> nodes = lagrange_nodes(element.degree);
  const std::vector<double> widths = gauss_lobatto(element.degree + 1).weights();
  for (int i = 0; i <= element.degree; ++i) {
    kernel.inverse_weights[i] = 1 / engine.basis().weights[i];
    kernel.widths[i] = widths[i];
    if (i < element.degree) kernel.inverse_lengths[i] = 1 / (nodes[i + 1] - nodes[i]);
  }
  const Sampler sampler(engine.restriction(), engine.options().quadrature);
  const Buffer<Number> terms(context, springs_label,
                             std::size_t(sampler.capacity()) * element.entries_per_cell() * parts * (parts + 1) / 2);
  kernel.terms = terms.data();
  kernel.has_mass = A.cells->couples(0, 0);
  kernel.has_stiffness = A.cells->couples(1, 1);
  for (const CellBatch& batch : sampler.batches()) {
    kernel.samples = sampler.sample(batch);
    A.cells->diagonal_terms(context, kernel.samples, terms.data());
    for_each_entry(context, springs_label, kernel.samples.size(), element.components, kernel);
  }
  return stiffness;
}

template <class Number>
SparseRows<float> positions_of_free_dofs(const Engine<Number>& engine, const SpringPointers<Number>& springs) {
  const int entries = springs.dofs.entries();
  const SparseRows<float> dofs = build_rows<float>(
      engine.context(), springs_label, std::int64_t{engine.cells().size} * entries, springs.roles.formula_count > 0,
      KOKKOS_LAMBDA(LocalIndex position, RowWriter<float> & add) {
        springs.roles.add_free_terms(springs.dofs(position / entries, position % entries), 1, add);
      });
  return transposed(engine.context(), dofs, engine.partitioner()->local_size(), EmptyRows::keep);
}

}  // namespace

template <Real Number>
Springs<Number>::Springs(const OperatorTerms<Number>& A) : stiffness_(stiffness_of_cells(A)) {
  const Engine<Number>& engine = *A.engine;
  if (!A.faces.empty())
    boundary_terms_ = filled<Number>(engine.context(), springs_label, engine.partitioner()->local_size(), 0);
  for (const auto& term : A.faces)
    add_entries(engine.context(), term.matrices(), {nullptr, nullptr, boundary_terms_.data()});
  pointers = {engine.element(),  engine.dofs().of_cells, engine.constraints().roles(),
              stiffness_.data(), boundary_terms_.data(), {}};
  positions_ = positions_of_free_dofs(engine, pointers);
  pointers.positions = positions_.pointers();
}

template class Springs<float>;
template class Springs<double>;

}  // namespace hexfree::detail
