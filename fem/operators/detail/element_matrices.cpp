#include <hexfree/fem/operators/detail/element_matrices.hpp>

namespace hexfree::detail {
namespace {

template <class Number>
KOKKOS_FUNCTION Number* find_entry(const MatrixTarget<Number>& target, LocalIndex row, LocalIndex column) {
  if (target.row_starts == nullptr) return row == column ? target.values + row : nullptr;
  std::int64_t low = target.row_starts[row];
  std::int64_t high = target.row_starts[row + 1] - 1;
  while (low < high) {
    const std::int64_t middle = (low + high) / 2;
    if (target.columns[middle] < column)
      low = middle + 1;
    else
      high = middle;
  }
  return target.values + low;
}

}  // namespace

template <Real Number>
ElementMatrices<Number> cell_matrices(const Engine<Number>& engine, const CellWork<Number>& work,
                                      const CellBatch& batch, LocalIndex begin) {
  const CellLayout& layout = engine.layout();
  const int entries = layout.entries_per_cell();
  HostRows rows;
  for (LocalIndex first = 0; first < batch.size; first += layout.block)
    for (int e = 0; e < entries; ++e)
      for (LocalIndex k = first; k < first + layout.block; ++k) {
        if (k >= begin && k < batch.size) rows.add(layout.dofs_of(layout.cell_at[batch.first + k])[e], 1);
        rows.end_row();
      }

  const Buffer<MarkedIndex> indices = own_entries(engine.context(), rows.size());
  Launch<Number> launch = engine.launch(batch);
  launch.dof_indices = launch.result_indices = indices.data();
  launch.overwrite = first_write_mark;
  launch.repeats_dofs = false;
  return {entries, layout.block, engine.constraints().on_free_dofs(rows),
          [&engine, &work, launch, indices](const Number* in, Number* out) {
            work.run(engine.context().execution_space(), launch, in, out);
          }};
}

template <Real Number>
void add_entries(const Context& context, const ElementMatrices<Number>& elements, const MatrixTarget<Number>& target) {
  if (elements.expansion.columns.empty()) return;
  const DeviceRows<Number> expansion(context, elements.expansion);
  const DeviceRows<Number> transposed(context, elements.expansion.transposed());
  const Buffer<Number> arrays(context, "hexfree::probe::arrays", 2 * std::size_t(expansion.size()));
  Number* unit = arrays.data();
  Number* result = unit + expansion.size();
  const OldRowPointers<Number> by_entry = expansion.pointers();
  const OldRowPointers<Number> by_dof = transposed.pointers();
  const int entries = elements.entries;
  const int block = elements.block;

  for (int probe = 0; probe < entries; ++probe) {
    Kokkos::parallel_for(
        "hexfree::probe::unit", index_range(context.execution_space(), expansion.size()),
        KOKKOS_LAMBDA(int k) { unit[k] = k / block % entries == probe ? 1 : 0; });
    elements.multiply(unit, result);
    Kokkos::parallel_for(
        "hexfree::probe::add", index_range(context.execution_space(), transposed.size()),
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
