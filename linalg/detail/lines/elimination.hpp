#pragma once

// One round of Gaussian elimination on all lines at once. Separators cut each line into short chains, and a thread
// eliminates each chain. The separators are left, and form lines again, about 17 times shorter. So a line of any
// length is solved exactly in a few rounds.
//
//   before:  o--o--o--S--o--o--o--o--S--o--o        after:  S-----S
#include <cstddef>

#include <hexfree/linalg/detail/lines/line_matrix.hpp>

namespace hexfree::detail {

/// Lines, and the unknowns in them that no round may eliminate.
struct RemainingLines {
  LineGraph graph;
  Buffer<bool> kept;
};

/// An unknown of a chain, and its row of the factors. Its pivot d is the sum of its excess and its two couplings: to
/// the next unknown, and through those before it to the separator where the chain begins.
template <Real Number>
struct alignas(16) ChainMember {
  LocalIndex unknown;
  Number inverse_pivot;
  Number to_next;   // That coupling over d.
  Number to_first;  // Likewise.
};

struct Chain {
  LocalIndex start;  // Among the members.
  LocalIndex size;
  LocalIndex first_port;  // Those of the separators at its two ends in the remaining lines, or no_link.
  LocalIndex last_port;
};

template <Real Number>
class EliminationRound {
 public:
  /// Factorizes the chains, and replaces `lines` by what is left. The unknowns keep their order and their ports.
  EliminationRound(const Context& context, RemainingLines& lines);

  /// The right-hand side of the remaining lines, as three parts for each unknown: its own, and one from each port.
  const Number* remaining_b() const { return remaining_b_.data(); }
  /// Where their solution must be put.
  Number* remaining_x() const { return remaining_x_.data(); }

  /// Sets remaining_b. Unknown i has the sum of `parts` numbers from b[parts * i] on.
  void eliminate(const Number* b, int parts) const;
  /// Sets all of x from remaining_x.
  void substitute(Number* x) const;

  std::size_t bytes() const;

 private:
  Context context_;
  Buffer<Chain> chains_;
  Buffer<ChainMember<Number>> members_;
  Buffer<LocalIndex> separators_;
  Buffer<Number> forward_;  // [member]: its right-hand side when its turn comes.
  Buffer<Number> remaining_b_;
  Buffer<Number> remaining_x_;
};

}  // namespace hexfree::detail
