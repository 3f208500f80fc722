#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <hexfree/linalg/detail/first_rank.hpp>
#include <hexfree/linalg/detail/lines/elimination.hpp>

namespace hexfree::detail {

/// The inverse of a LineMatrix. Each rank eliminates all but the unknowns at its links to other ranks, and rank 0
/// solves for those. So the result does not depend on where the ranks cut the lines, but for rounding.
template <Real Number>
class LineSolver {
 public:
  /// Collective.
  LineSolver(const Context& context, const LineMatrix& matrix);

  /// Sets the owned entries of x, which may be b. Collective. It allocates nothing, and on one rank it does not fence.
  void apply(const Vector<Number>& b, Vector<Number>& x) const;

  std::size_t bytes() const;

 private:
  Context context_;
  std::vector<EliminationRound<Number>> own_rounds_;
  // The rest is empty unless some line runs through several ranks.
  Buffer<Number> kept_b_;
  std::optional<FirstRank<Number>> first_rank_;
  std::vector<EliminationRound<Number>> gathered_rounds_;
};

}  // namespace hexfree::detail
