#pragma once

#include <vector>

#include <hexfree/linalg/chebyshev.hpp>

namespace hexfree::detail {

/// Throws Error on all ranks if an option is out of range, or differs between them. Collective.
void check_chebyshev_options(const Context& context, const ChebyshevOptions& options);

/// The step x' = x + momentum (x - previous x) + weight (b - A x) / D.
struct ChebyshevStep {
  double momentum;
  double weight;
};

inline std::vector<ChebyshevStep> chebyshev_steps(const ChebyshevOptions& options, double largest) {
  std::vector<ChebyshevStep> steps;
  if (options.kind == ChebyshevKind::fourth) {
    for (int k = 0; k < options.degree; ++k)
      steps.push_back({k == 0 ? 0 : (2.0 * k - 1) / (2.0 * k + 3), (8.0 * k + 4) / (2.0 * k + 3) / largest});
    return steps;
  }
  const double centre = largest * (1 + 1 / options.smoothing_range) / 2;
  const double radius = largest - centre;
  double ratio = radius / centre;  // T_k / T_(k+1) at centre / radius.
  steps.push_back({0, 1 / centre});
  for (int k = 1; k < options.degree; ++k) {
    const double next = 1 / (2 * centre / radius - ratio);
    steps.push_back({next * ratio, 2 * next / radius});
    ratio = next;
  }
  return steps;
}

}  // namespace hexfree::detail
