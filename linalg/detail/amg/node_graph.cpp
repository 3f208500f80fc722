#include <hexfree/linalg/detail/amg/node_graph.hpp>

#include <cmath>

namespace hexfree::detail {
namespace {

constexpr const char* strength_label = "hexfree::AlgebraicMultigrid::strength";

/// The pull of each other node on each row. A node's rows are consecutive, so its entries in a row are too.
SparseRows<double> pulls_on_rows(const Context& context, const SparseRows<double>& matrix, const ModePointers& modes) {
  const RowPointers<double> rows = matrix.pointers();
  return build_rows<double>(
      context, strength_label, matrix.size(), true, KOKKOS_LAMBDA(LocalIndex i, RowWriter<double> & write) {
        const LocalIndex own = modes.node[i];
        double pull = 0;
        for (LocalIndex k = rows.starts[i], end = rows.starts[i + 1]; k < end; ++k) {
          const LocalIndex j = rows.columns[k];
          const LocalIndex node = modes.node[j];
          for (int c = 0; c < modes.components; ++c) pull -= rows.weights[k] * (modes.at(i)[c] * modes.at(j)[c]);
          if (k + 1 < end && modes.node[rows.columns[k + 1]] == node) continue;
          if (node != own) write(node, pull);
          pull = 0;
        }
      });
}

}  // namespace

NodeGraph node_graph(const Context& context, const SparseRows<double>& matrix, const Modes& modes) {
  const Region region(strength_label);
  const LocalIndex nodes = modes.nodes();
  SparseRows<double> pulls = pulls_on_rows(context, matrix, modes.pointers());
  const bool rows_are_nodes = modes.count == 1 && nodes == matrix.size();
  if (!rows_are_nodes) {
    const Buffer<LocalIndex> rows = tabulate<LocalIndex>(
        context, strength_label, matrix.size(), KOKKOS_LAMBDA(LocalIndex i) { return i; });
    pulls = sparse_product(context, {.starts = modes.node_starts, .columns = rows}, pulls, nodes);
  }

  const bool all_strong = !modes.pointers().only_constants();
  const LocalIndex* starts = pulls.starts.data();
  double* pull = pulls.weights.data();
  const Buffer<double> strongest = tabulate<double>(
      context, strength_label, nodes, KOKKOS_LAMBDA(LocalIndex node) {
        double largest = 0;
        for (LocalIndex k = starts[node]; k < starts[node + 1]; ++k) {
          if (all_strong && pull[k] < 0) pull[k] = -pull[k];
          if (pull[k] > largest) largest = pull[k];
        }
        return largest;
      });
  return {pulls, strongest, all_strong};
}

SparseRows<double> strong_neighbours(const Context& context, const NodeGraph& graph) {
  const PullPointers pulls = graph.pointers();
  const double share = graph.all_strong ? 0 : strong_share;
  const LocalIndex nodes = graph.pulls.size();
  // Of the two entries that join a pair of nodes, the one in the earlier row decides for both.
  const Buffer<bool> marks = filled<bool>(context, strength_label, graph.pulls.columns.size(), false);
  bool* is_strong = marks.data();
  for_each_index(
      context, strength_label, nodes, KOKKOS_LAMBDA(LocalIndex node) {
        const double own_part = share * std::sqrt(pulls.strongest[node]);
        for (LocalIndex k = pulls.starts[node]; k < pulls.starts[node + 1]; ++k) {
          const LocalIndex other = pulls.columns[k];
          if (other < node || !(pulls.weights[k] > own_part * std::sqrt(pulls.strongest[other]))) continue;
          const LocalIndex begin = pulls.starts[other];
          const LocalIndex back = begin + first_not_below(pulls.columns + begin, pulls.length(other), node);
          if (back < pulls.starts[other + 1] && pulls.columns[back] == node) is_strong[k] = is_strong[back] = true;
        }
      });
  return build_rows<double>(
      context, strength_label, nodes, false, KOKKOS_LAMBDA(LocalIndex node, RowWriter<double> & write) {
        for (LocalIndex k = pulls.starts[node], end = pulls.starts[node + 1]; k < end; ++k)
          if (is_strong[k]) write(pulls.columns[k]);
      });
}

}  // namespace hexfree::detail
