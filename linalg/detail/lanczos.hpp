#pragma once

#include <array>
#include <functional>

#include <hexfree/core/context.hpp>

namespace hexfree::detail {

/// Lanczos approaches the largest eigenvalue from below, and a smoother amplifies whatever lies above its bound.
inline constexpr double lanczos_margin = 1.1;

/// A symmetric matrix A with a diagonal D, and three work arrays that may hold anything. All arrays are on the device.
template <Real Number>
struct LanczosProblem {
  LocalIndex size;                 ///< This rank's entries of each array.
  GlobalIndex first = 0;           ///< The global index of the first, so that the start is the same on any ranks.
  bool on_all_ranks = false;       ///< If not, this rank holds the whole matrix, and nothing is communicated.
  const Number* inverse_diagonal;  ///< Zero leaves a row out.
  std::array<Number*, 2> basis;
  Number* product;
  std::function<void(int which)> apply;  ///< Sets product = A basis[which].
};

/// The largest Ritz value of A / D after at most `iterations` applies, by Lanczos in the inner product of D.
/// It is NaN if A gives values that are not finite.
template <Real Number>
double largest_ritz_value(const Context& context, const LanczosProblem<Number>& problem, int iterations);

}  // namespace hexfree::detail
