#include <hexfree/fem/operators/detail/operator_terms.hpp>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <hexfree/fem/operators/rigid_body_modes.hpp>
#include <hexfree/fem/space/detail/interleaving.hpp>

namespace hexfree {
namespace detail {
namespace {

/// Two free DoFs couple if they meet in a cell. An owned DoF has a diagonal entry in any case.
/// A row is the union of the sorted DoFs of its cells, which it merges with a cursor for each cell.
struct Couplings {
  RowPointers<float> dofs_of_cells;
  RowPointers<float> cells_of_dofs;
  LocalIndex* cursors;  // [entry of cells_of_dofs]
  LocalIndex owned;

  /// Returns the row's length. Writes its columns, rising, unless that pointer is null.
  KOKKOS_FUNCTION LocalIndex merge(LocalIndex row, LocalIndex* columns) const {
    constexpr LocalIndex none = max_local_size + 1;
    const LocalIndex begin = cells_of_dofs.starts[row];
    const LocalIndex end = cells_of_dofs.starts[row + 1];
    LocalIndex next = row < owned ? row : none;
    for (LocalIndex k = begin; k < end; ++k) {
      cursors[k] = dofs_of_cells.starts[cells_of_dofs.columns[k]];
      next = dofs_of_cells.columns[cursors[k]] < next ? dofs_of_cells.columns[cursors[k]] : next;
    }
    LocalIndex length = 0;
    for (; next != none; ++length) {
      const LocalIndex column = next;
      if (columns != nullptr) columns[length] = column;
      next = none;
      for (LocalIndex k = begin; k < end; ++k) {
        const LocalIndex last = dofs_of_cells.starts[cells_of_dofs.columns[k] + 1];
        LocalIndex cursor = cursors[k];
        while (cursor < last && dofs_of_cells.columns[cursor] == column) ++cursor;
        cursors[k] = cursor;
        if (cursor < last && dofs_of_cells.columns[cursor] < next) next = dofs_of_cells.columns[cursor];
      }
    }
    return length;
  }
};

SparseRows<float> free_dofs_of_cells(const Restriction& restriction) {
  const CellDofs dofs = restriction.dofs->of_cells;
  const DofRoles roles = restriction.constraints->roles();
  SparseRows<float> rows = build_rows<float>(
      restriction.context(), "hexfree::matrix::dofs_of_cells", restriction.dofs->cells->size, false,
      KOKKOS_LAMBDA(LocalIndex cell, RowWriter<float> & add) {
        for (int entry = 0; entry < dofs.entries(); ++entry) roles.add_free_terms(dofs(cell, entry), 1, add);
      });
  sort_rows(restriction.context(), rows);
  return rows;
}

template <class Number>
struct MatrixArrays {
  Buffer<std::int64_t> row_starts;
  Buffer<LocalIndex> columns;
  Buffer<Number> values;
};

template <class Number>
MatrixArrays<Number> zero_matrix(const Restriction& restriction) {
  const Region region("hexfree::Operator::assemble::pattern");
  const Context& context = restriction.context();
  const Partitioner& partitioner = *restriction.constraints->partitioner;
  const LocalIndex rows = partitioner.local_size();
  const SparseRows<float> dofs_of_cells = free_dofs_of_cells(restriction);
  const SparseRows<float> cells_of_dofs = transposed(context, dofs_of_cells, rows, EmptyRows::keep);
  const Buffer<LocalIndex> cursors(context, "hexfree::matrix::cursors", cells_of_dofs.columns.size());
  const Couplings couplings{dofs_of_cells.pointers(), cells_of_dofs.pointers(), cursors.data(),
                            partitioner.owned_size()};

  const Buffer<std::int64_t> row_starts = tabulate<std::int64_t>(
      context, "hexfree::matrix::row_starts", rows + 1,
      KOKKOS_LAMBDA(LocalIndex row) { return row < rows ? couplings.merge(row, nullptr) : 0; });
  const auto nonzeros = static_cast<std::size_t>(counts_to_starts(context, row_starts));
  if (runs_on_host) require_host_bytes("Operator::assemble", "the matrix", (4.0 + sizeof(Number)) * nonzeros);
  const Buffer<LocalIndex> columns(context, "hexfree::matrix::columns", nonzeros);
  const Buffer<Number> values = filled<Number>(context, "hexfree::matrix::values", nonzeros, 0);
  const std::int64_t* start = row_starts.data();
  LocalIndex* column = columns.data();
  for_each_index(
      context, "hexfree::matrix::columns", rows,
      KOKKOS_LAMBDA(LocalIndex row) { couplings.merge(row, column + start[row]); });
  return {row_starts, columns, values};
}

/// A constrained row has its diagonal entry alone.
template <class Number>
void set_identity_rows(const Restriction& restriction, const MatrixTarget<Number>& matrix) {
  const LocalIndex* rows = restriction.constraints->constrained.data();
  Kokkos::parallel_for(
      "hexfree::matrix::identity_rows",
      index_range(restriction.context().execution_space(), restriction.constraints->constrained.size()),
      KOKKOS_LAMBDA(LocalIndex k) { matrix.values[matrix.row_starts[rows[k]]] = 1; });
}

MatrixField matrix_field(const DofMap& dofs) {
  MatrixField field{dofs.partitioner->owned_size(), interleaves_components(dofs) ? dofs.element.components : 1, {}};
  std::vector<Vector<double>> rotations = rotations_of(dofs, dofs.partitioner);
  if (!rotations.empty()) field.rigid_body_modes = translations_of(dofs, dofs.partitioner);
  for (Vector<double>& rotation : rotations) field.rigid_body_modes.push_back(std::move(rotation));
  return field;
}

MatrixFields matrix_fields(const std::shared_ptr<const DofMap>& dofs) {
  return [dofs] {
    std::vector<MatrixField> fields;
    for (const auto& field : dofs->field_maps.empty() ? std::vector{dofs} : dofs->field_maps)
      fields.push_back(matrix_field(*field));
    return fields;
  };
}

}  // namespace
}  // namespace detail

template <Real Number>
SparseMatrix<Number> Operator<Number>::assemble() const {
  const detail::Region region("hexfree::Operator::assemble");
  terms_->require_linear("Operator::assemble");
  const detail::Engine<Number>& engine = *terms_->engine;
  const detail::Restriction& restriction = engine.restriction();
  detail::MatrixArrays<Number> arrays;
  engine.context().communicator().fail_together("Operator::assemble", [&] {
    arrays = detail::zero_matrix<Number>(restriction);
    const detail::MatrixTarget<Number> target{arrays.row_starts.data(), arrays.columns.data(), arrays.values.data()};
    for (const detail::CellBatch& batch : engine.schedule().batches(detail::cells_per_probe(restriction)))
      detail::add_entries(engine.context(), detail::cell_matrices(engine, *terms_, batch), target);
    for (const auto& term : terms_->faces) detail::add_entries(engine.context(), term.matrices(), target);
    detail::set_identity_rows(restriction, target);
  });
  return detail::Access::make<SparseMatrix<Number>>(engine.context(), engine.partitioner(), arrays.row_starts,
                                                    arrays.columns, arrays.values,
                                                    detail::matrix_fields(restriction.dofs));
}

template SparseMatrix<float> Operator<float>::assemble() const;
template SparseMatrix<double> Operator<double>::assemble() const;

}  // namespace hexfree
