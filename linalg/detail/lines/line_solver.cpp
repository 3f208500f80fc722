#include <hexfree/linalg/detail/lines/line_solver.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/detail/listed_entries.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* solver_function = "make_multigrid";
constexpr const char* solver_label = "hexfree::lines::between_ranks";

/// Eliminates until only so many unknowns are left: those that are kept.
template <class Number>
std::vector<EliminationRound<Number>> factorize(const Context& context, RemainingLines& lines, LocalIndex kept) {
  std::vector<EliminationRound<Number>> rounds;
  do {
    rounds.emplace_back(context, lines);
  } while (lines.graph.size() > kept);
  return rounds;
}

template <class Number>
void eliminate_all(const std::vector<EliminationRound<Number>>& rounds, const Number* b) {
  rounds.front().eliminate(b, 1);
  for (std::size_t k = 1; k < rounds.size(); ++k) rounds[k].eliminate(rounds[k - 1].remaining_b(), 3);
}

template <class Number>
void substitute_all(const std::vector<EliminationRound<Number>>& rounds, Number* x) {
  for (std::size_t k = rounds.size() - 1; k > 0; --k) rounds[k].substitute(rounds[k - 1].remaining_x());
  rounds.front().substitute(x);
}

template <class Number>
void sum_parts(const Context& context, const Number* parts, const Buffer<Number>& sums) {
  Number* sum = sums.data();
  for_each_index(
      context, solver_label, sums.size(),
      KOKKOS_LAMBDA(std::int64_t i) { sum[i] = parts[3 * i] + parts[3 * i + 1] + parts[3 * i + 2]; });
}

Buffer<bool> flag_unknowns(const Context& context, LocalIndex size, const std::vector<LocalIndex>& unknowns) {
  Buffer<bool> flags = filled<bool>(context, solver_label, size, false);
  static_assert(sizeof(bool) == sizeof(std::uint8_t));
  set_entries_at(context, reinterpret_cast<std::uint8_t*>(flags.data()), unknowns,
                 std::vector<std::uint8_t>(unknowns.size(), 1));
  return flags;
}

/// A kept unknown on its way to rank 0, with global indices.
struct KeptUnknown {
  GlobalIndex index;
  GlobalIndex other_port[2];
  double weights[2];
  double excess;
};

/// `graph` holds the unknowns that `kept` lists.
std::vector<KeptUnknown> describe(const Context& context, const LineMatrix& matrix, const std::vector<LocalIndex>& kept,
                                  const LineGraph& graph) {
  const GlobalIndex first = matrix.partitioner->owned_range().begin;
  const std::vector<LocalIndex> other_port = to_host(context, graph.other_port);
  const std::vector<double> weights = to_host(context, graph.weights);
  const std::vector<double> excess = to_host(context, graph.excess);
  const auto global_port = [&](LocalIndex port) {
    return port == no_link ? GlobalIndex{no_link} : 2 * (first + kept[port / 2]) + port % 2;
  };
  std::vector<KeptUnknown> result;
  result.reserve(kept.size());
  for (std::size_t k = 0; k < kept.size(); ++k)
    result.push_back({first + kept[k],
                      {global_port(other_port[2 * k]), global_port(other_port[2 * k + 1])},
                      {weights[2 * k], weights[2 * k + 1]},
                      excess[k]});
  for (const RemoteLink& link : matrix.remote_links)
    result[std::ranges::lower_bound(kept, link.port / 2) - kept.begin()].other_port[link.port % 2] = link.other_port;
  return result;
}

/// The unknowns come by rising index.
RemainingLines joined_lines(const Context& context, const std::vector<KeptUnknown>& unknowns) {
  std::vector<LocalIndex> other_port;
  std::vector<double> weights;
  std::vector<double> excess;
  for (const KeptUnknown& unknown : unknowns) {
    for (const GlobalIndex port : unknown.other_port) {
      const auto place = std::ranges::lower_bound(unknowns, port / 2, {}, &KeptUnknown::index) - unknowns.begin();
      other_port.push_back(port == no_link ? no_link : static_cast<LocalIndex>(2 * place + port % 2));
    }
    weights.insert(weights.end(), {unknown.weights[0], unknown.weights[1]});
    excess.push_back(unknown.excess);
  }
  return {{to_device(context, solver_label, other_port), to_device(context, solver_label, weights),
           to_device(context, solver_label, excess)},
          filled<bool>(context, solver_label, unknowns.size(), false)};
}

}  // namespace

template <Real Number>
LineSolver<Number>::LineSolver(const Context& context, const LineMatrix& matrix) : context_(context) {
  const Region region("hexfree::lines::factorize");
  const Communicator& comm = context.communicator();
  std::vector<KeptUnknown> described;
  comm.fail_together(solver_function, [&] {
    std::vector<LocalIndex> kept;
    for (const RemoteLink& link : matrix.remote_links) kept.push_back(link.port / 2);
    kept = sorted_distinct(kept);
    RemainingLines lines{matrix.graph, flag_unknowns(context, matrix.graph.size(), kept)};
    own_rounds_ = factorize<Number>(context, lines, static_cast<LocalIndex>(kept.size()));
    described = describe(context, matrix, kept, lines.graph);
    kept_b_ = {context, solver_label, kept.size()};
  });
  if (comm.max(std::ssize(described)) == 0) return;

  first_rank_.emplace(solver_function, context, static_cast<LocalIndex>(described.size()));
  const std::vector<KeptUnknown> gathered = Routing(comm, std::vector<int>(described.size(), 0)).send(described);
  comm.fail_together(solver_function, [&] {
    RemainingLines lines = joined_lines(context, gathered);
    gathered_rounds_ = factorize<Number>(context, lines, 0);
  });
}

template <Real Number>
void LineSolver<Number>::apply(const Vector<Number>& b, Vector<Number>& x) const {
  eliminate_all(own_rounds_, b.data());
  if (first_rank_) {
    sum_parts(context_, own_rounds_.back().remaining_b(), kept_b_);
    first_rank_->solve(kept_b_.data(), own_rounds_.back().remaining_x(), [&](const Number* whole_b, Number* whole_x) {
      eliminate_all(gathered_rounds_, whole_b);
      substitute_all(gathered_rounds_, whole_x);
    });
  }
  substitute_all(own_rounds_, x.data());
}

template <Real Number>
std::size_t LineSolver<Number>::bytes() const {
  std::size_t sum = kept_b_.bytes() + (first_rank_ ? first_rank_->bytes() : 0);
  for (const auto* rounds : {&own_rounds_, &gathered_rounds_})
    for (const EliminationRound<Number>& round : *rounds) sum += round.bytes();
  return sum;
}

template class LineSolver<float>;
template class LineSolver<double>;

}  // namespace hexfree::detail
