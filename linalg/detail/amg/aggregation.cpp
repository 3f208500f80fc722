#include <hexfree/linalg/detail/amg/aggregation.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hexfree::detail {
namespace {

constexpr LocalIndex none = -1;

/// How strongly nodes pull each other: minus the energy between their constants, summed over the components.
class NodeGraph {
 public:
  NodeGraph(const HostMatrix& matrix, const Modes& modes)
      : all_strong_(!modes.only_constants()), pulls_{modes.nodes}, strongest_(modes.nodes) {
    const HostMatrix rows = members_of(modes.node, modes.nodes);
    RowSum sum(modes.nodes);
    for (LocalIndex node = 0; node < modes.nodes; ++node) {
      rows.for_row(node, [&](LocalIndex i, double) {
        matrix.for_row(i, [&](LocalIndex j, double value) {
          if (modes.node[j] == node) return;
          sum.add(modes.node[j],
                  -value * std::inner_product(modes.at(i), modes.at(i) + modes.components, modes.at(j), 0.0));
        });
      });
      sum.move_to(pulls_);
    }
    if (all_strong_)
      for (double& pull : pulls_.values) pull = std::abs(pull);
    for (LocalIndex node = 0; node < modes.nodes; ++node)
      pulls_.for_row(node, [&](LocalIndex, double pull) { strongest_[node] = std::max(strongest_[node], pull); });
  }

  LocalIndex nodes() const { return pulls_.rows(); }

  /// The neighbours whose pull is strong for both nodes, which keeps aggregates within one material.
  template <class Use>
  void for_strong(LocalIndex node, const Use& use) const {
    pulls_.for_row(node, [&](LocalIndex other, double pull) {
      if (all_strong_ || pull > strong * std::sqrt(strongest_[node]) * std::sqrt(strongest_[other])) use(other);
    });
  }

  /// The neighbours whose pull is strong for this node.
  template <class Use>
  void for_influential(LocalIndex node, const Use& use) const {
    pulls_.for_row(node, [&](LocalIndex other, double pull) {
      if (pull > influential * strongest_[node]) use(other, pull);
    });
  }

 private:
  // On stretched trilinear cells the pulls across the strong direction reach 0.25 of the largest, and 0.35 beside a
  // boundary. On cubes the least that counts is 0.5.
  static constexpr double strong = 0.4;
  static constexpr double influential = 0.3;

  bool all_strong_;  // Dropping couplings would spoil other modes than the constants.
  HostMatrix pulls_;
  std::vector<double> strongest_;
};

struct Aggregates {
  std::vector<LocalIndex> of_node;
  LocalIndex count = 0;
};

/// Each aggregate has two nodes or more, so coarsening always ends.
Aggregates find_aggregates(const NodeGraph& graph) {
  Aggregates aggregates{std::vector<LocalIndex>(graph.nodes(), none)};
  std::vector<LocalIndex>& of = aggregates.of_node;
  for (LocalIndex root = 0; root < graph.nodes(); ++root) {
    if (of[root] != none) continue;
    int neighbours = 0;
    int taken = 0;
    graph.for_strong(root, [&](LocalIndex other) {
      ++neighbours;
      if (of[other] != none) ++taken;
    });
    if (neighbours == 0 || taken > 0) continue;
    of[root] = aggregates.count++;
    graph.for_strong(root, [&](LocalIndex other) { of[other] = of[root]; });
  }

  // The rest join the neighbour that pulls hardest, by preference one of the first round, or aggregates grow in chains.
  const std::vector<LocalIndex> first_round = of;
  for (LocalIndex node = 0; node < graph.nodes(); ++node) {
    if (of[node] != none) continue;
    LocalIndex best = none;
    std::pair<bool, double> best_rank{false, 0};
    graph.for_influential(node, [&](LocalIndex other, double pull) {
      const std::pair rank{first_round[other] != none, pull};
      if (rank <= best_rank) return;
      best = other;
      best_rank = rank;
    });
    if (best == none) continue;
    if (of[best] == none) of[best] = aggregates.count++;
    of[node] = of[best];
  }
  return aggregates;
}

/// The prolongation before smoothing. Its columns are the modes on one aggregate, made orthonormal.
struct Tentative {
  HostMatrix prolongation;
  Modes coarse;
  std::vector<int> mode_of_row;         // The mode that each coarse row comes from.
  std::vector<LocalIndex> row_of_mode;  // [aggregate * modes + mode], or none if the mode depends on earlier ones.
};

/// Makes column `mode` of `basis` on the given rows orthonormal to the columns before it, and records its parts.
/// Returns what is left of its norm, and zeroes the column if that is only rounding.
double orthonormalize(Modes& basis, std::span<const LocalIndex> rows, int mode, std::vector<double>& parts) {
  const auto dot = [&](int other) {
    double sum = 0;
    for (const LocalIndex i : rows) sum += basis.at(i)[mode] * basis.at(i)[other];
    return sum;
  };
  const double given_norm = std::sqrt(dot(mode));
  parts.assign(mode, 0);
  for (int pass = 0; pass < 2; ++pass) {
    for (int other = 0; other < mode; ++other) {
      const double part = dot(other);
      parts[other] += part;
      for (const LocalIndex i : rows) basis.at(i)[mode] -= part * basis.at(i)[other];
    }
  }
  const double norm = std::sqrt(dot(mode));
  const bool independent = norm > 1e-10 * given_norm;
  for (const LocalIndex i : rows) basis.at(i)[mode] *= independent ? 1 / norm : 0;
  return independent ? norm : 0;
}

Tentative tentative_prolongation(const std::vector<LocalIndex>& aggregate_of_row, LocalIndex aggregates, Modes basis) {
  const std::size_t count = basis.count;
  Tentative result{{}, {basis.components, basis.count}, {}, std::vector<LocalIndex>(aggregates * count, none)};
  Modes& coarse = result.coarse;
  coarse.nodes = aggregates;
  const HostMatrix members = members_of(aggregate_of_row, aggregates);
  std::vector<double> parts;
  for (LocalIndex aggregate = 0; aggregate < aggregates; ++aggregate) {
    const auto rows = std::span(members.columns).subspan(members.starts[aggregate], members.length(aggregate));
    LocalIndex* row_of = result.row_of_mode.data() + aggregate * count;
    for (int mode = 0; mode < basis.count; ++mode) {
      const double norm = orthonormalize(basis, rows, mode, parts);
      for (int other = 0; other < mode; ++other)
        if (row_of[other] != none) coarse.at(row_of[other])[mode] = parts[other];
      if (norm == 0) continue;
      row_of[mode] = static_cast<LocalIndex>(coarse.node.size());
      coarse.node.push_back(aggregate);
      coarse.values.resize(coarse.node.size() * count);
      coarse.at(row_of[mode])[mode] = norm;
      result.mode_of_row.push_back(mode);
    }
  }

  HostMatrix& prolongation = result.prolongation;
  prolongation.width = static_cast<LocalIndex>(coarse.node.size());
  for (LocalIndex i = 0; i < static_cast<LocalIndex>(aggregate_of_row.size()); ++i) {
    for (std::size_t mode = 0; mode < count && aggregate_of_row[i] != none; ++mode)
      if (basis.at(i)[mode] != 0)
        prolongation.append(result.row_of_mode[aggregate_of_row[i] * count + mode], basis.at(i)[mode]);
    prolongation.end_row();
  }
  return result;
}

}  // namespace

Coarsening aggregate_and_smooth(const HostMatrix& matrix, const std::vector<double>& inverse_diagonal, double bound,
                                const Modes& modes) {
  const NodeGraph graph(matrix, modes);
  const Aggregates aggregates = find_aggregates(graph);
  std::vector<LocalIndex> aggregate_of_row(matrix.rows());
  for (LocalIndex i = 0; i < matrix.rows(); ++i)
    aggregate_of_row[i] = matrix.length(i) > 1 ? aggregates.of_node[modes.node[i]] : none;
  Tentative tentative = tentative_prolongation(aggregate_of_row, aggregates.count, modes);
  const Modes& coarse = tentative.coarse;

  // A row interpolates only from aggregates that influence it, or the stencils would grow along weak directions.
  // What it would take from others moves to its own aggregate, which keeps the constants exact.
  const double damping = 1.7 / bound;
  HostMatrix smoothed{tentative.prolongation.width};
  RowSum sum(smoothed.width);
  std::vector<LocalIndex> influenced_row(aggregates.count, none);
  for (LocalIndex i = 0; i < matrix.rows(); ++i) {
    const LocalIndex own = aggregate_of_row[i];
    const auto add = [&](LocalIndex column, double value) {
      if (!modes.only_constants() || influenced_row[coarse.node[column]] == i) return sum.add(column, value);
      const int mode = tentative.mode_of_row[column];
      const LocalIndex target = tentative.row_of_mode[static_cast<std::size_t>(own) * modes.count + mode];
      if (target == none) return sum.add(column, value);
      sum.add(target, value * coarse.at(column)[mode] / coarse.at(target)[mode]);
    };
    if (own != none) {
      influenced_row[own] = i;
      graph.for_influential(modes.node[i], [&](LocalIndex other, double) {
        if (aggregates.of_node[other] != none) influenced_row[aggregates.of_node[other]] = i;
      });
      matrix.for_row(i, [&](LocalIndex j, double entry) {
        const double weight = (j == i ? 1 : 0) - damping * inverse_diagonal[i] * entry;
        tentative.prolongation.for_row(j, [&](LocalIndex column, double value) { add(column, weight * value); });
      });
    }
    sum.move_to(smoothed);
  }
  return {std::move(smoothed), std::move(tentative.coarse)};
}

}  // namespace hexfree::detail
