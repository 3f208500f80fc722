#pragma once

#include <algorithm>
#include <limits>
#include <vector>

namespace hexfree::detail {

/// Lanczos approaches the largest eigenvalue from below, and a smoother amplifies whatever lies above its bound.
inline constexpr double lanczos_margin = 1.1;

/// The largest eigenvalue of the symmetric tridiagonal matrix of a Lanczos run, by bisection.
/// beside[k] couples the rows k and k + 1.
inline double largest_tridiagonal_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& beside) {
  // A shift lies above the spectrum exactly if shift - T has positive pivots.
  const auto is_above = [&](double shift) {
    double pivot = 1;
    for (std::size_t k = 0; k < diagonal.size() && pivot > 0; ++k)
      pivot = shift - diagonal[k] - (k > 0 ? beside[k - 1] * beside[k - 1] / pivot : 0);
    return pivot > 0;
  };
  double low = *std::max_element(diagonal.begin(), diagonal.end());
  double high = low + (beside.empty() ? 0 : 2 * *std::max_element(beside.begin(), beside.end()));
  for (int step = 0; step < std::numeric_limits<double>::digits; ++step) {
    const double middle = (low + high) / 2;
    (is_above(middle) ? high : low) = middle;
  }
  return high;
}

}  // namespace hexfree::detail
