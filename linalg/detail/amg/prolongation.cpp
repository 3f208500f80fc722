#include <hexfree/linalg/detail/amg/prolongation.hpp>

#include <hexfree/linalg/detail/amg/aggregation.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* smoothing_label = "hexfree::AlgebraicMultigrid::smooth_prolongation";

/// Whether each entry of `product` lies in a column of an aggregate that influences the entry's row.
Buffer<bool> influenced_entries(const Context& context, const SparseRows<double>& product, const NodeGraph& graph,
                                const Aggregates& aggregates, const Modes& fine, const Modes& coarse) {
  Buffer<bool> marks = filled<bool>(context, smoothing_label, product.columns.size(), graph.all_strong);
  if (graph.all_strong) return marks;
  bool* is_influenced = marks.data();
  const RowPointers<double> rows = product.pointers();
  const PullPointers pulls = graph.pointers();
  const LocalIndex* node_of_row = fine.node.data();
  const LocalIndex* aggregate_of_node = aggregates.of_node.data();
  const LocalIndex* aggregate_of_column = coarse.node.data();
  for_each_index(
      context, smoothing_label, product.size(), KOKKOS_LAMBDA(LocalIndex i) {
        const LocalIndex node = node_of_row[i];
        const LocalIndex own = aggregate_of_node[node];
        LocalIndex last = own;
        for (LocalIndex k = pulls.starts[node]; k < pulls.starts[node + 1]; ++k) {
          const LocalIndex aggregate = aggregate_of_node[pulls.columns[k]];
          if (aggregate == own || aggregate == last || !pulls.is_influential(node, k)) continue;
          last = aggregate;
          for (LocalIndex m = rows.starts[i], end = rows.starts[i + 1]; m < end; ++m)
            is_influenced[m] |= aggregate_of_column[rows.columns[m]] == aggregate;
        }
      });
  return marks;
}

/// The rows of T - damping A T / D, for the tentative prolongation T.
///
/// A row interpolates only from its own aggregate and those that influence it, or the stencils would grow along weak
/// directions. What it would take from others moves to the same mode of its own, which keeps the constants exact.
struct SmoothedRows {
  RowPointers<double> tentative, product;  // T and A T.
  const bool* is_influenced;               // Of each entry of A T.
  const double* inverse_diagonal;
  double damping;
  const LocalIndex* aggregate_of_row;
  ModePointers coarse;
  const int* mode_of_row;

  KOKKOS_FUNCTION void operator()(LocalIndex i, RowWriter<double>& write) const {
    const LocalIndex own = aggregate_of_row[i];
    if (own == no_index) return;
    const double factor = -damping * inverse_diagonal[i];
    const LocalIndex end = product.starts[i + 1];
    const auto write_unless_moved = [&](LocalIndex k) {
      if (product.weights[k] != 0 && (is_influenced[k] || !has_mode(own, mode_of_row[product.columns[k]])))
        write(product.columns[k], factor * product.weights[k]);
    };
    LocalIndex k = product.starts[i];
    for (; k < end && product.columns[k] < coarse.node_starts[own]; ++k) write_unless_moved(k);
    for (LocalIndex column = coarse.node_starts[own]; column < coarse.node_starts[own + 1]; ++column) {
      const double weight = entry_at(tentative, i, column) + factor * gathered_in(i, column);
      if (weight != 0) write(column, weight);
    }
    for (; k < end; ++k)
      if (product.columns[k] >= coarse.node_starts[own + 1]) write_unless_moved(k);
  }

  /// The entry of A T in a column of the row's own aggregate, with all that moves there.
  KOKKOS_FUNCTION double gathered_in(LocalIndex i, LocalIndex target) const {
    const int mode = mode_of_row[target];
    double sum = 0;
    for (LocalIndex k = product.starts[i]; k < product.starts[i + 1]; ++k) {
      const LocalIndex column = product.columns[k];
      if (column == target)
        sum += product.weights[k];
      else if (!is_influenced[k] && mode_of_row[column] == mode)
        sum += product.weights[k] * coarse.at(column)[mode] / coarse.at(target)[mode];
    }
    return sum;
  }

  KOKKOS_FUNCTION bool has_mode(LocalIndex aggregate, int mode) const {
    for (LocalIndex row = coarse.node_starts[aggregate]; row < coarse.node_starts[aggregate + 1]; ++row)
      if (mode_of_row[row] == mode) return true;
    return false;
  }
};

}  // namespace

Coarsening aggregate_and_smooth(const Context& context, const SparseRows<double>& matrix,
                                const Buffer<double>& inverse_diagonal, double bound, const Modes& modes) {
  const NodeGraph graph = node_graph(context, matrix, modes);
  const Aggregates aggregates = find_aggregates(context, graph);
  const RowPointers<double> rows = matrix.pointers();
  const LocalIndex* node_of_row = modes.node.data();
  const LocalIndex* aggregate_of_node = aggregates.of_node.data();
  const Buffer<LocalIndex> aggregate_of_row = tabulate<LocalIndex>(
      context, "hexfree::AlgebraicMultigrid::aggregate_of_row", matrix.size(), KOKKOS_LAMBDA(LocalIndex i)->LocalIndex {
        if (rows.length(i) <= 1) return no_index;
        return aggregate_of_node[node_of_row[i]];
      });
  const Tentative tentative = tentative_prolongation(context, aggregate_of_row, aggregates.count, modes);

  const Region region(smoothing_label);
  const SparseRows<double> product =
      sparse_product(context, matrix, tentative.prolongation, static_cast<LocalIndex>(tentative.mode_of_row.size()));
  const Buffer<bool> influenced = influenced_entries(context, product, graph, aggregates, modes, tentative.coarse);
  const SmoothedRows smoothed{.tentative = tentative.prolongation.pointers(),
                              .product = product.pointers(),
                              .is_influenced = influenced.data(),
                              .inverse_diagonal = inverse_diagonal.data(),
                              .damping = 1.7 / bound,
                              .aggregate_of_row = aggregate_of_row.data(),
                              .coarse = tentative.coarse.pointers(),
                              .mode_of_row = tentative.mode_of_row.data()};
  return {build_rows<double>(context, smoothing_label, matrix.size(), true, smoothed), tentative.coarse};
}

}  // namespace hexfree::detail
