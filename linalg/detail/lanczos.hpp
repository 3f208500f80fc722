#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include <hexfree/core/context.hpp>

namespace hexfree::detail {

/// Lanczos approaches the largest eigenvalue from below, and a smoother amplifies whatever lies above its bound.
inline constexpr double lanczos_margin = 1.1;

/// A number in [-1, 1) that looks random and depends only on the index.
KOKKOS_INLINE_FUNCTION double noise_at(GlobalIndex index) {
  auto bits = static_cast<std::uint64_t>(index) + 1;
  for (int round = 0; round < 3; ++round) {
    bits *= 0x9e3779b97f4a7c15U;
    bits ^= bits >> 29U;
  }
  return static_cast<double>(bits >> 11U) * 0x1p-52 - 1;
}

/// The largest eigenvalue of the symmetric tridiagonal matrix of a Lanczos run, by bisection.
/// beside[k] couples the rows k and k + 1.
double largest_tridiagonal_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& beside);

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
