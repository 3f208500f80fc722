#include <algorithm>

#include <hexfree/fem/operators/detail/operator_terms.hpp>

namespace hexfree {
namespace detail {
namespace {

/// Two free DoFs couple if they meet in a cell. An owned DoF has a diagonal entry in any case.
class Couplings {
 public:
  explicit Couplings(const CellLayout& layout) : last_row_(layout.constraints->roles.size(), -1) {
    HostRows listed;
    for (LocalIndex cell = 0; cell < layout.cells->size; ++cell) {
      for (int e = 0; e < layout.entries_per_cell(); ++e) listed.add(layout.dofs_of(cell)[e], 1);
      listed.end_row();
    }
    dofs_of_cells_ = layout.constraints->on_free_dofs(listed);
    cells_of_dofs_ = dofs_of_cells_.transposed();
    owned_ = layout.constraints->partitioner->owned_size();
  }

  /// Calls use(row, columns) for each local row in turn. The columns come in any order.
  template <class Use>
  void for_each_row(const Use& use) {
    std::fill(last_row_.begin(), last_row_.end(), -1);
    std::vector<LocalIndex> columns;
    LocalIndex listed = 0;
    for (LocalIndex row = 0; row < static_cast<LocalIndex>(last_row_.size()); ++row) {
      columns.clear();
      const auto couple = [&](LocalIndex column) {
        if (std::exchange(last_row_[column], row) != row) columns.push_back(column);
      };
      if (row < owned_) couple(row);
      if (listed < cells_of_dofs_.size() && cells_of_dofs_.targets[listed] == row) {
        for (LocalIndex k = cells_of_dofs_.starts[listed]; k < cells_of_dofs_.starts[listed + 1]; ++k) {
          const LocalIndex cell = cells_of_dofs_.columns[k];
          for (LocalIndex m = dofs_of_cells_.starts[cell]; m < dofs_of_cells_.starts[cell + 1]; ++m)
            couple(dofs_of_cells_.columns[m]);
        }
        ++listed;
      }
      use(row, columns);
    }
  }

 private:
  HostRows dofs_of_cells_;
  HostRows cells_of_dofs_;
  std::vector<LocalIndex> last_row_;
  LocalIndex owned_ = 0;
};

template <class Number>
struct MatrixArrays {
  Buffer<std::int64_t> row_starts;
  Buffer<LocalIndex> columns;
  Buffer<Number> values;
};

template <class Number>
MatrixArrays<Number> zero_matrix(const CellLayout& layout) {
  const Context& context = layout.context;
  Couplings couplings(layout);
  std::vector<std::int64_t> starts{0};
  couplings.for_each_row([&](LocalIndex, const auto& columns) { starts.push_back(starts.back() + columns.size()); });
  const auto nonzeros = static_cast<std::size_t>(starts.back());
  require_host_bytes("Operator::assemble", "the matrix", (runs_on_host ? 8.0 + sizeof(Number) : 4.0) * nonzeros);
  const Buffer<Number> values(context, "hexfree::matrix::values", nonzeros);
  Kokkos::deep_copy(context.execution_space(), values.view(), Number(0));

  std::vector<LocalIndex> all_columns(nonzeros);
  couplings.for_each_row([&](LocalIndex row, auto& columns) {
    std::sort(columns.begin(), columns.end());
    std::copy(columns.begin(), columns.end(), all_columns.begin() + starts[row]);
  });
  return {to_device(context, "hexfree::matrix::row_starts", starts),
          to_device(context, "hexfree::matrix::columns", all_columns), values};
}

/// A constrained row has its diagonal entry alone.
template <class Number>
void set_identity_rows(const CellLayout& layout, const MatrixTarget<Number>& matrix) {
  const LocalIndex* rows = layout.constrained.data();
  Kokkos::parallel_for(
      "hexfree::matrix::identity_rows", index_range(layout.context.execution_space(), layout.constrained.size()),
      KOKKOS_LAMBDA(LocalIndex k) { matrix.values[matrix.row_starts[rows[k]]] = 1; });
}

}  // namespace
}  // namespace detail

template <Real Number>
SparseMatrix<Number> Operator<Number>::assemble() const {
  const detail::Region region("hexfree::Operator::assemble");
  const detail::Engine<Number>& engine = *terms_->engine;
  const detail::CellLayout& layout = engine.layout();
  detail::MatrixArrays<Number> arrays;
  engine.context().communicator().fail_together("Operator::assemble", [&] {
    arrays = detail::zero_matrix<Number>(layout);
    const detail::MatrixTarget<Number> target{arrays.row_starts.data(), arrays.columns.data(), arrays.values.data()};
    for (const detail::CellBatch& batch : layout.batches(detail::cells_per_probe(layout)))
      detail::add_entries(engine.context(), detail::cell_matrices(engine, *terms_, batch), target);
    for (const auto& term : terms_->faces) detail::add_entries(engine.context(), term.matrices(), target);
    detail::set_identity_rows(layout, target);
  });
  return {engine.context(), engine.partitioner(), arrays.row_starts, arrays.columns, arrays.values};
}

template SparseMatrix<float> Operator<float>::assemble() const;
template SparseMatrix<double> Operator<double>::assemble() const;

}  // namespace hexfree
