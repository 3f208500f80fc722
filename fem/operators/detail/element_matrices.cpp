#include <hexfree/fem/operators/detail/element_matrices.hpp>

#include <cstdint>

namespace hexfree::detail {
namespace {

template <class Number>
KOKKOS_FUNCTION Number* find_entry(const MatrixTarget<Number>& target, LocalIndex row, LocalIndex column) {
  if (target.row_starts == nullptr) return row == column ? target.values + row : nullptr;
  const std::int64_t start = target.row_starts[row];
  return target.values + start + first_not_below(target.columns + start, target.row_starts[row + 1] - start, column);
}

/// A row for each position among the batch's interleaved indices. Those of the cells before `begin` are empty.
template <class Number>
SparseRows<Number> free_terms_of_cells(const Restriction& restriction, const CellBatch& batch, LocalIndex begin) {
  const int entries = restriction.entries_per_cell();
  const int block = restriction.schedule->block;
  const MarkedIndex* indices = restriction.indices.data() + std::size_t(batch.first) * entries;
  const DofRoles roles = restriction.constraints->roles();
  const LocalIndex end = batch.size;
  return build_rows<Number>(
      restriction.context(), "hexfree::probe::expansion", std::int64_t{restriction.schedule->padded(end)} * entries,
      roles.formula_count > 0, KOKKOS_LAMBDA(LocalIndex k, RowWriter<Number> & add) {
        const LocalIndex cell = k / (entries * block) * block + k % block;
        if (cell >= begin && cell < end) roles.add_free_terms(static_cast<LocalIndex>(indices[k] & index_bits), 1, add);
      });
}

}  // namespace

template <Real Number>
ElementMatrices<Number> cell_matrices(const Engine<Number>& engine, const CellWork<Number>& work,
                                      const CellBatch& batch, LocalIndex begin) {
  const SparseRows<Number> rows = free_terms_of_cells<Number>(engine.restriction(), batch, begin);
  const Buffer<MarkedIndex> indices = own_entries(engine.context(), rows.size());
  Launch<Number> launch = engine.launch(batch);
  launch.dof_indices = launch.result_indices = indices.data();
  launch.overwrite = first_write_mark;
  launch.repeats_dofs = false;
  return {engine.restriction().entries_per_cell(), engine.schedule().block, engine.partitioner()->local_size(), rows,
          [&engine, &work, launch, indices](const Number* in, Number* out) {
            work.run(engine.context().execution_space(), launch, in, out);
          }};
}

template <Real Number>
void add_entries(const Context& context, const ElementMatrices<Number>& elements, const MatrixTarget<Number>& target) {
  if (elements.expansion.columns.empty()) return;
  const SparseRows<Number>& expansion = elements.expansion;
  const SparseRows<Number> rows_of_dofs = transposed(context, expansion, elements.dofs, EmptyRows::drop);
  const Buffer<Number> arrays(context, "hexfree::probe::arrays", 2 * std::size_t(expansion.size()));
  Number* unit = arrays.data();
  Number* result = unit + expansion.size();
  const RowPointers<Number> by_entry = expansion.pointers();
  const RowPointers<Number> by_dof = rows_of_dofs.pointers();
  const int entries = elements.entries;
  const int block = elements.block;

  for (int probe = 0; probe < entries; ++probe) {
    Kokkos::parallel_for(
        "hexfree::probe::unit", index_range(context.execution_space(), expansion.size()),
        KOKKOS_LAMBDA(int k) { unit[k] = k / block % entries == probe ? 1 : 0; });
    elements.multiply(unit, result);
    Kokkos::parallel_for(
        "hexfree::probe::add", index_range(context.execution_space(), rows_of_dofs.size()),
        KOKKOS_LAMBDA(LocalIndex row) {
          for (LocalIndex k = by_dof.starts[row]; k < by_dof.starts[row + 1]; ++k) {
            const LocalIndex entry = by_dof.columns[k];
            const LocalIndex probed = entry + (probe - entry / block % entries) * block;
            for (LocalIndex m = by_entry.starts[probed]; m < by_entry.starts[probed + 1]; ++m)
              if (Number* sum = find_entry(target, by_dof.target(row), by_entry.columns[m]))
                *sum += by_dof.weight(k) * by_entry.weight(m) * result[entry];
          }
        });
  }
}

template ElementMatrices<float> cell_matrices(const Engine<float>&, const CellWork<float>&, const CellBatch&,
                                              LocalIndex);
template ElementMatrices<double> cell_matrices(const Engine<double>&, const CellWork<double>&, const CellBatch&,
                                               LocalIndex);
template void add_entries(const Context&, const ElementMatrices<float>&, const MatrixTarget<float>&);
template void add_entries(const Context&, const ElementMatrices<double>&, const MatrixTarget<double>&);

}  // namespace hexfree::detail
