#include <hexfree/fem/operators/detail/operator_terms.hpp>

namespace hexfree {
namespace detail {
namespace {

/// Entry (i, q) is the product of basis function i, or its slope, with itself or its slope at point q.
Matrix1D squared_basis(const Matrix1D& first, const Matrix1D& second) {
  Matrix1D product = first;
  for (std::size_t k = 0; k < product.entries.size(); ++k) product.entries[k] *= second.entries[k];
  return product.transposed();
}

/// In a plain cell each node is one DoF, whose entry is the sum over the terms and the points of the term times a
/// product of one-dimensional factors. That takes three sweeps a term.
template <class Number>
void add_diagonal_of_plain_cells(const Engine<Number>& engine, const PointPhysics<Number>& physics, Number* diagonal) {
  const CellLayout& layout = engine.layout();
  const Context& context = engine.context();
  const int dim = engine.cells().dim;
  const BasisMatrices& basis = engine.basis();
  const DeviceMatrix<double> by_slopes[3] = {{context, squared_basis(basis.to_points, basis.to_points)},
                                             {context, squared_basis(basis.to_points, basis.slopes)},
                                             {context, squared_basis(basis.slopes, basis.slopes)}};
  const Sampler sampler(layout, engine.options().quadrature);
  const Buffer<double> terms = sampler.point_array((dim + 1) * (dim + 2) / 2);
  const Buffer<double> at_nodes(context, "hexfree::diagonal::nodes",
                                std::size_t(sampler.capacity()) * layout.entries_per_cell());
  std::vector<CellBatch> batches;
  for (int g = 0; g < static_cast<int>(layout.groups.size()); ++g)
    layout.split(g, 0, layout.groups[g].plain, sampler.capacity(), batches);

  for (const CellBatch& batch : batches) {
    physics.diagonal_terms(context, sampler.sample(batch), terms.data());
    const std::int64_t arrays = batch.size * engine.cells().components;
    bool started = false;
    for (int b = 0, term = 0; b <= dim; ++b)
      for (int a = 0; a <= b; ++a, ++term) {
        if (!physics.couples(a, b) && !physics.couples(b, a)) continue;
        std::vector<const DeviceMatrix<double>*> matrices(dim);
        for (int d = 0; d < dim; ++d) matrices[d] = &by_slopes[(a == 1 + d ? 1 : 0) + (b == 1 + d ? 1 : 0)];
        sampler.contraction().run(context, matrices, arrays, terms.data() + term * arrays * sampler.points(),
                                  at_nodes.data(), std::exchange(started, true));
      }
    if (started) sampler.scatter(batch, at_nodes.data(), diagonal, dirichlet_mark);
  }
}

/// Where nodes hang, repeat or depend on others, a DoF's entry also takes in entries off the cell's diagonal.
template <class Number>
void add_diagonal_of_other_cells(const Engine<Number>& engine, const CellWork<Number>& work, Number* diagonal) {
  const CellLayout& layout = engine.layout();
  for (int g = 0; g < static_cast<int>(layout.groups.size()); ++g) {
    const CellGroup& group = layout.groups[g];
    if (group.plain == group.size) continue;
    std::vector<CellBatch> batches;
    layout.split(g, group.plain / layout.block * layout.block, group.size, cells_per_probe(layout), batches);
    for (const CellBatch& batch : batches)
      add_entries(engine.context(), cell_matrices(engine, work, batch, group.first + group.plain - batch.first),
                  {nullptr, nullptr, diagonal});
  }
}

}  // namespace
}  // namespace detail

template <Real Number>
Vector<Number> Operator<Number>::diagonal() const {
  const detail::Region region("hexfree::Operator::diagonal");
  const detail::Engine<Number>& engine = *terms_->engine;
  Vector<Number> result = make_vector();
  engine.context().communicator().fail_together("Operator::diagonal", [&] {
    detail::add_diagonal_of_plain_cells(engine, *terms_->cells, result.data());
    detail::add_diagonal_of_other_cells(engine, *terms_, result.data());
    for (const auto& term : terms_->faces)
      detail::add_entries(engine.context(), term.matrices(), {nullptr, nullptr, result.data()});
  });
  engine.compress(result);
  engine.set_constrained(nullptr, 1, result.data());
  return result;
}

template Vector<float> Operator<float>::diagonal() const;
template Vector<double> Operator<double>::diagonal() const;

}  // namespace hexfree
