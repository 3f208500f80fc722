// An aggregate is a root with its strong neighbours, and the nodes left over that then join it. No two roots lie within
// two strong couplings of each other: they are a maximal independent set of distance 2.
//
// Kokkos Kernels' MIS-2 (as of 4.7) takes no instance, so it would run on the default one. By default it also picks the
// roots in a random order, which leaves wider gaps between them: elasticity took up to a quarter more iterations.
#include <hexfree/linalg/detail/amg/aggregation.hpp>

#include <algorithm>
#include <cstdint>

namespace hexfree::detail {
namespace {

constexpr const char* aggregate_label = "hexfree::AlgebraicMultigrid::aggregate";

enum class Role : std::uint8_t { undecided, root, barred };

/// Nodes may become roots in the order of the rows, but the even blocks of rows go before the odd ones. Without the
/// blocks, each root of a long thin mesh would wait for the one before it, from end to end. Where blocks meet, the
/// aggregates are uneven, which can cost an iteration. So the blocks are small only where the couplings form lines.
LocalIndex rows_of_block(const SparseRows<double>& neighbours) {
  const bool forms_lines = neighbours.columns.size() < 4 * static_cast<std::size_t>(neighbours.size());
  return forms_lines ? 1 << 15 : 1 << 20;
}

/// One round of the search for roots. A node becomes a root once all nodes within two couplings whose turn is earlier
/// are barred, and it then bars all within two couplings. A role never changes once it is decided, so a thread that
/// misses another's decision merely waits for a round: the roots are those that one thread would pick, turn by turn.
struct RootRound {
  RowPointers<double> strong;
  volatile Role* roles;
  LocalIndex* awaited;  // What held each node up in its last search, or no_index. It saves most searches.
  LocalIndex block;

  KOKKOS_FUNCTION LocalIndex turn_of(LocalIndex node) const {
    return (node & block) != 0 ? node + static_cast<LocalIndex>(max_local_size) : node;
  }

  KOKKOS_FUNCTION void operator()(LocalIndex node) const {
    if (roles[node] != Role::undecided) return;
    if (awaited[node] != no_index && roles[awaited[node]] != Role::barred) return;
    const LocalIndex begin = strong.starts[node];
    const LocalIndex end = strong.starts[node + 1];
    LocalIndex rival = rival_beside(node, node);
    for (LocalIndex k = begin; k < end && rival == no_index; ++k) rival = rival_beside(strong.columns[k], node);
    awaited[node] = rival;
    if (rival != no_index) return;

    roles[node] = Role::root;
    for (LocalIndex k = begin; k < end; ++k) {
      const LocalIndex neighbour = strong.columns[k];
      roles[neighbour] = Role::barred;
      for (LocalIndex m = strong.starts[neighbour], last = strong.starts[neighbour + 1]; m < last; ++m) {
        const LocalIndex other = strong.columns[m];
        if (other != node) roles[other] = Role::barred;
      }
    }
  }

  /// A neighbour of `middle` that is not barred and has its turn before `node`, or no_index.
  KOKKOS_FUNCTION LocalIndex rival_beside(LocalIndex middle, LocalIndex node) const {
    for (LocalIndex k = strong.starts[middle + 1] - 1, first = strong.starts[middle]; k >= first; --k) {
      const LocalIndex other = strong.columns[k];
      if (turn_of(other) < turn_of(node) && roles[other] != Role::barred) return other;
    }
    return no_index;
  }
};

/// Each node's role, which is root or barred. `work` has an entry for each node.
Buffer<Role> pick_roots(const Context& context, const SparseRows<double>& neighbours, const Buffer<LocalIndex>& work) {
  const LocalIndex nodes = neighbours.size();
  const RowPointers<double> strong = neighbours.pointers();
  Buffer<Role> roles = tabulate<Role>(
      context, aggregate_label, nodes,
      KOKKOS_LAMBDA(LocalIndex node) { return strong.length(node) > 0 ? Role::undecided : Role::barred; });
  fill(context, work, no_index);
  const Role* role = roles.data();
  const auto is_undecided = KOKKOS_LAMBDA(std::int64_t node) { return role[node] == Role::undecided; };
  // One thread needs two rounds, and a GPU hundreds, so the host looks less and less often.
  for (int rounds = 2; first_where(context, aggregate_label, nodes, is_undecided) < nodes;
       rounds = std::min(2 * rounds, 64)) {
    for (int round = 0; round < rounds; ++round)
      for_each_index(context, aggregate_label, nodes,
                     RootRound{strong, roles.data(), work.data(), rows_of_block(neighbours)});
  }
  return roles;
}

/// A number that looks random, and differs for any two nodes.
KOKKOS_INLINE_FUNCTION std::uint32_t lot_of(LocalIndex node) {
  auto bits = static_cast<std::uint32_t>(node);
  for (int round = 0; round < 2; ++round) {
    bits *= 0x9e3779b1U;
    bits ^= bits >> 15U;
  }
  return bits;
}

/// The influential neighbour that pulls hardest, or no_index. One beside a root is preferred, or aggregates would
/// grow in chains.
KOKKOS_INLINE_FUNCTION LocalIndex best_neighbour(const PullPointers& pulls, const LocalIndex* root_of,
                                                 LocalIndex node) {
  LocalIndex best = no_index;
  bool best_has_root = false;
  double best_pull = 0;
  for (LocalIndex k = pulls.starts[node]; k < pulls.starts[node + 1]; ++k) {
    if (!pulls.is_influential(node, k)) continue;
    const bool has_root = root_of[pulls.columns[k]] != no_index;
    if (has_root == best_has_root ? pulls.weights[k] <= best_pull : best_has_root) continue;
    best = pulls.columns[k];
    best_has_root = has_root;
    best_pull = pulls.weights[k];
  }
  return best;
}

}  // namespace

Aggregates find_aggregates(const Context& context, const NodeGraph& graph) {
  const Region region(aggregate_label);
  const LocalIndex nodes = graph.pulls.size();
  const PullPointers pulls = graph.pointers();
  const SparseRows<double> neighbours = strong_neighbours(context, graph);
  const RowPointers<double> strong = neighbours.pointers();
  Aggregates aggregates{Buffer<LocalIndex>(context, aggregate_label, nodes)};
  const Buffer<Role> roles = pick_roots(context, neighbours, aggregates.of_node);
  Role* role = roles.data();

  const Buffer<LocalIndex> roots = tabulate<LocalIndex>(
      context, aggregate_label, nodes, KOKKOS_LAMBDA(LocalIndex node)->LocalIndex {
        if (role[node] == Role::root) return node;
        for (LocalIndex k = strong.starts[node]; k < strong.starts[node + 1]; ++k)
          if (role[strong.columns[k]] == Role::root) return strong.columns[k];
        return no_index;
      });
  const LocalIndex* root_of = roots.data();
  const Buffer<LocalIndex> leaders = tabulate<LocalIndex>(
      context, aggregate_label, nodes, KOKKOS_LAMBDA(LocalIndex node) {
        return root_of[node] != no_index ? root_of[node] : best_neighbour(pulls, root_of, node);
      });
  const LocalIndex* leader_of = leaders.data();

  // Each node joins its leader's aggregate. Far from the roots, leaders may form long chains, or rings. There a node
  // whose lot beats both a follower's and its leader's becomes a root too. That follower cannot, so the two stay
  // joined.
  for_each_index(
      context, aggregate_label, nodes, KOKKOS_LAMBDA(LocalIndex follower) {
        const LocalIndex node = leader_of[follower];
        if (node == no_index || root_of[node] != no_index || lot_of(node) < lot_of(follower)) return;
        const LocalIndex leader = leader_of[node];
        if (leader == no_index || (root_of[leader] == no_index && lot_of(node) > lot_of(leader)))
          role[node] = Role::root;
      });

  LocalIndex* aggregate_of = aggregates.of_node.data();
  aggregates.count = static_cast<LocalIndex>(scan(
      context, aggregate_label, nodes, KOKKOS_LAMBDA(std::int64_t node) { return role[node] == Role::root ? 1 : 0; },
      KOKKOS_LAMBDA(std::int64_t node, std::int64_t before, std::int64_t is_root) {
        if (is_root != 0) aggregate_of[node] = static_cast<LocalIndex>(before);
      }));
  for_each_index(
      context, aggregate_label, nodes, KOKKOS_LAMBDA(LocalIndex node) {
        LocalIndex root = node;
        while (root != no_index && role[root] != Role::root) root = leader_of[root];
        if (root != node) aggregate_of[node] = root != no_index ? aggregate_of[root] : no_index;
      });
  return aggregates;
}

}  // namespace hexfree::detail
