#include <hexfree/linalg/detail/lines/elimination.hpp>

#include <cstddef>
#include <cstdint>

#include <hexfree/core/detail/mix_bits.hpp>
#include <hexfree/core/detail/parallel.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* factor_label = "hexfree::lines::factorize";
constexpr LocalIndex in_a_chain = -1;

/// A separator has the least hash within `reach` links, and no end of a line or kept unknown so near. That takes no
/// knowledge of where a line begins, and gives each closed line at least one.
struct SeparatorTest {
  static constexpr int reach = 8;

  const LocalIndex* other_port;
  const bool* kept;

  KOKKOS_FUNCTION bool operator()(std::int64_t unknown) const {
    if (kept[unknown]) return true;
    const std::uint64_t own = mix_bits(unknown + 1);
    LocalIndex ports[2] = {static_cast<LocalIndex>(2 * unknown), static_cast<LocalIndex>(2 * unknown + 1)};
    for (int step = 0; step < reach; ++step)
      for (LocalIndex& port : ports) {
        const LocalIndex arrival = other_port[port];
        if (arrival == no_link || kept[arrival / 2] || mix_bits(arrival / 2 + 1) < own) return false;
        port = arrival ^ 1;
      }
    return true;
  }
};

/// The lines with their separators, as a kernel sees them.
struct CutLines {
  const LocalIndex* other_port;
  const LocalIndex* numbers;  // [unknown]: its number among the separators, or in_a_chain.

  KOKKOS_FUNCTION bool ends_chain(LocalIndex port) const {
    return other_port[port] == no_link || numbers[other_port[port] / 2] != in_a_chain;
  }
  /// The port that this one's link leads to, in the remaining lines. It must end a chain.
  KOKKOS_FUNCTION LocalIndex remaining_port(LocalIndex port) const {
    const LocalIndex other = other_port[port];
    return other == no_link ? LocalIndex{no_link} : 2 * numbers[other / 2] + other % 2;
  }
  /// The size of the chain that begins at this port, or 0. Of a chain's two ends, the lower port is its beginning.
  KOKKOS_FUNCTION LocalIndex operator()(std::int64_t item) const {
    const auto first = static_cast<LocalIndex>(item);
    if (numbers[first / 2] != in_a_chain || !ends_chain(first)) return 0;
    LocalIndex size = 1;
    LocalIndex last = first ^ 1;
    for (; !ends_chain(last); last = other_port[last] ^ 1) ++size;
    return first < last ? size : 0;
  }
};

Buffer<LocalIndex> find_separators(const Context& context, const RemainingLines& lines) {
  const Buffer<bool> flags = tabulate<bool>(context, factor_label, lines.graph.size(),
                                            SeparatorTest{lines.graph.other_port.data(), lines.kept.data()});
  const bool* flag = flags.data();
  return select(
      context, "hexfree::lines::separators", flags.size(), KOKKOS_LAMBDA(std::int64_t i) { return flag[i]; });
}

Buffer<LocalIndex> number_separators(const Context& context, LocalIndex size, const Buffer<LocalIndex>& separators) {
  Buffer<LocalIndex> numbers = filled<LocalIndex>(context, factor_label, size, in_a_chain);
  LocalIndex* number = numbers.data();
  const LocalIndex* separator = separators.data();
  for_each_index(
      context, factor_label, separators.size(), KOKKOS_LAMBDA(LocalIndex k) { number[separator[k]] = k; });
  return numbers;
}

/// `first_port` is still the chain's own, in the lines before the round.
Buffer<Chain> find_chains(const Context& context, const CutLines& cut, LocalIndex unknowns) {
  const Buffer<LocalIndex> sizes = tabulate<LocalIndex>(context, factor_label, 2 * std::int64_t{unknowns}, cut);
  const LocalIndex* size = sizes.data();
  const Buffer<LocalIndex> beginnings = select(
      context, factor_label, sizes.size(), KOKKOS_LAMBDA(std::int64_t port) { return size[port] > 0; });
  const LocalIndex* port = beginnings.data();
  Buffer<Chain> chains(context, "hexfree::lines::chains", beginnings.size());
  Chain* chain = chains.data();
  scan(
      context, factor_label, chains.size(), KOKKOS_LAMBDA(std::int64_t k) { return size[port[k]]; },
      KOKKOS_LAMBDA(std::int64_t k, std::int64_t before, std::int64_t own) {
        chain[k] = {static_cast<LocalIndex>(before), static_cast<LocalIndex>(own), port[k], no_link};
      });
  return chains;
}

/// The separators with the links between them that need no chain, and with their own excess.
RemainingLines lines_of_separators(const Context& context, const RemainingLines& lines, const CutLines& cut,
                                   const Buffer<LocalIndex>& separators) {
  const auto count = static_cast<std::int64_t>(separators.size());
  const LocalIndex* separator = separators.data();
  const double* weights = lines.graph.weights.data();
  const double* excess = lines.graph.excess.data();
  const bool* kept = lines.kept.data();
  const auto other_port = KOKKOS_LAMBDA(std::int64_t port) {
    const auto before = static_cast<LocalIndex>(2 * std::int64_t{separator[port / 2]} + port % 2);
    return cut.ends_chain(before) ? cut.remaining_port(before) : LocalIndex{no_link};
  };
  const auto weight = KOKKOS_LAMBDA(std::int64_t port) {
    return weights[2 * std::int64_t{separator[port / 2]} + port % 2];
  };
  const auto own_excess = KOKKOS_LAMBDA(std::int64_t k) { return excess[separator[k]]; };
  const auto is_kept = KOKKOS_LAMBDA(std::int64_t k) { return kept[separator[k]]; };
  return {{tabulate<LocalIndex>(context, factor_label, 2 * count, other_port),
           tabulate<double>(context, factor_label, 2 * count, weight),
           tabulate<double>(context, factor_label, count, own_excess)},
          tabulate<bool>(context, factor_label, count, is_kept)};
}

/// Eliminating an unknown hands its excess on to its two neighbours, and links them by its two couplings in series.
template <class Number>
struct ChainFactorization {
  CutLines cut;
  const double* weights;
  const double* excess;
  Chain* chains;
  ChainMember<Number>* members;
  LocalIndex* remaining_other_port;
  double* remaining_weights;
  double* handed_on;  // [remaining port]: the excess that the chain there gives to the separator.

  KOKKOS_FUNCTION void operator()(std::int64_t k) const {
    Chain chain = chains[k];
    LocalIndex entry = chain.first_port;
    chain.first_port = cut.remaining_port(entry);
    double to_first = weights[entry];
    double excess_of_first = 0;
    double excess_of_next = 0;
    for (LocalIndex m = 0; m < chain.size; ++m) {
      const LocalIndex exit = entry ^ 1;
      const double own = excess[entry / 2] + excess_of_next;
      const double to_next = weights[exit];
      const double pivot = own + to_first + to_next;
      // A line with no excess at all floats. A zero here holds its last unknown at zero.
      const double inverse = pivot > 0 ? 1 / pivot : 0;
      members[chain.start + m] = {entry / 2, static_cast<Number>(inverse), static_cast<Number>(to_next * inverse),
                                  static_cast<Number>(to_first * inverse)};
      excess_of_first += to_first * inverse * own;
      excess_of_next = to_next * inverse * own;
      to_first *= to_next * inverse;
      if (m + 1 == chain.size) chain.last_port = cut.remaining_port(exit);
      entry = cut.other_port[exit];
    }
    chains[k] = chain;
    const bool links =
        chain.first_port != no_link && chain.last_port != no_link && chain.first_port / 2 != chain.last_port / 2;
    hand_on(chain.first_port, excess_of_first, links ? chain.last_port : LocalIndex{no_link}, to_first);
    hand_on(chain.last_port, excess_of_next, links ? chain.first_port : LocalIndex{no_link}, to_first);
  }

  KOKKOS_FUNCTION void hand_on(LocalIndex port, double more_excess, LocalIndex other_port, double weight) const {
    if (port == no_link) return;
    handed_on[port] = more_excess;
    remaining_other_port[port] = other_port;
    remaining_weights[port] = other_port != no_link ? weight : 0;
  }
};

void add_to_excess(const Context& context, const Buffer<double>& handed_on, const LineGraph& graph) {
  const double* more = handed_on.data();
  double* excess = graph.excess.data();
  for_each_index(
      context, factor_label, graph.size(),
      KOKKOS_LAMBDA(std::int64_t i) { excess[i] += more[2 * i] + more[2 * i + 1]; });
}

/// What both passes of a solve read. They have an item for each chain, and then one for each separator.
template <class Number>
struct RoundArrays {
  const Chain* chains;
  std::int64_t chain_count;
  const ChainMember<Number>* members;
  const LocalIndex* separators;
  Number* forward;
};

template <class Number, int parts>
struct ForwardPass {
  RoundArrays<Number> round;
  const Number* b;
  Number* remaining_b;

  KOKKOS_FUNCTION Number entry(std::int64_t i) const {
    return parts == 1 ? b[i] : b[3 * i] + b[3 * i + 1] + b[3 * i + 2];
  }
  KOKKOS_FUNCTION void hand_on(LocalIndex port, Number value) const {
    if (port != no_link) remaining_b[3 * std::int64_t{port / 2} + 1 + port % 2] = value;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    if (const std::int64_t k = item - round.chain_count; k >= 0) {
      remaining_b[3 * k] = entry(round.separators[k]);
      return;
    }
    const Chain chain = round.chains[item];
    Number for_first = 0;
    Number for_next = 0;
    for (LocalIndex m = chain.start; m < chain.start + chain.size; ++m) {
      const ChainMember<Number> member = round.members[m];
      const Number value = entry(member.unknown) + for_next;
      round.forward[m] = value;
      for_first += member.to_first * value;
      for_next = member.to_next * value;
    }
    hand_on(chain.first_port, for_first);
    hand_on(chain.last_port, for_next);
  }
};

template <class Number>
struct BackwardPass {
  RoundArrays<Number> round;
  const Number* remaining_x;
  Number* x;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    if (const std::int64_t k = item - round.chain_count; k >= 0) {
      x[round.separators[k]] = remaining_x[k];
      return;
    }
    const Chain chain = round.chains[item];
    const Number first = chain.first_port != no_link ? remaining_x[chain.first_port / 2] : Number(0);
    Number next = chain.last_port != no_link ? remaining_x[chain.last_port / 2] : Number(0);
    for (LocalIndex m = chain.start + chain.size - 1; m >= chain.start; --m) {
      const ChainMember<Number> member = round.members[m];
      next = member.inverse_pivot * round.forward[m] + member.to_first * first + member.to_next * next;
      x[member.unknown] = next;
    }
  }
};

}  // namespace

template <Real Number>
EliminationRound<Number>::EliminationRound(const Context& context, RemainingLines& lines)
    : context_(context), separators_(find_separators(context, lines)) {
  const LineGraph& graph = lines.graph;
  const auto remaining = static_cast<std::int64_t>(separators_.size());
  const Buffer<LocalIndex> numbers = number_separators(context, graph.size(), separators_);
  const CutLines cut{graph.other_port.data(), numbers.data()};
  chains_ = find_chains(context, cut, graph.size());
  members_ = {context, "hexfree::lines::factors", static_cast<std::size_t>(graph.size() - remaining)};
  forward_ = {context, "hexfree::lines::forward", members_.size()};
  remaining_b_ = filled<Number>(context, "hexfree::lines::remaining_b", 3 * remaining, 0);
  remaining_x_ = {context, "hexfree::lines::remaining_x", separators_.size()};

  const RemainingLines left = lines_of_separators(context, lines, cut, separators_);
  const Buffer<double> handed_on = filled<double>(context, factor_label, 2 * remaining, 0);
  for_each_index(
      context, factor_label, chains_.size(),
      ChainFactorization<Number>{cut, graph.weights.data(), graph.excess.data(), chains_.data(), members_.data(),
                                 left.graph.other_port.data(), left.graph.weights.data(), handed_on.data()});
  add_to_excess(context, handed_on, left.graph);
  lines = left;
}

template <Real Number>
void EliminationRound<Number>::eliminate(const Number* b, int parts) const {
  constexpr const char* label = "hexfree::lines::eliminate";
  const RoundArrays<Number> round{chains_.data(), static_cast<std::int64_t>(chains_.size()), members_.data(),
                                  separators_.data(), forward_.data()};
  const std::int64_t items = round.chain_count + static_cast<std::int64_t>(separators_.size());
  if (parts == 1)
    for_each_index(context_, label, items, ForwardPass<Number, 1>{round, b, remaining_b_.data()});
  else
    for_each_index(context_, label, items, ForwardPass<Number, 3>{round, b, remaining_b_.data()});
}

template <Real Number>
void EliminationRound<Number>::substitute(Number* x) const {
  const RoundArrays<Number> round{chains_.data(), static_cast<std::int64_t>(chains_.size()), members_.data(),
                                  separators_.data(), forward_.data()};
  for_each_index(context_, "hexfree::lines::substitute", chains_.size() + separators_.size(),
                 BackwardPass<Number>{round, remaining_x_.data(), x});
}

template <Real Number>
std::size_t EliminationRound<Number>::bytes() const {
  return chains_.bytes() + members_.bytes() + separators_.bytes() + forward_.bytes() + remaining_b_.bytes() +
         remaining_x_.bytes();
}

template class EliminationRound<float>;
template class EliminationRound<double>;

}  // namespace hexfree::detail
