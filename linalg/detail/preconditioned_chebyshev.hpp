#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <hexfree/linalg/detail/chebyshev_steps.hpp>

namespace hexfree::detail {

template <Real Number>
using LinearMap = std::function<void(const Vector<Number>& x, Vector<Number>& y)>;

/// A symmetric positive definite matrix M that stands in for an operator.
template <Real Number>
struct Approximation {
  LinearMap<Number> solve;  // y = M^-1 x. The two may be one vector.
  Vector<Number> noise;     // With about the covariance M, so that it weighs all eigenvectors of M^-1 A alike.
  std::size_t bytes = 0;
};

/// Collective. Throws Error on all ranks unless the diagonal is positive.
template <Real Number>
Approximation<Number> diagonal_approximation(const Vector<Number>& diagonal);

/// As Chebyshev, but each step solves with any Approximation where that one divides by the diagonal.
template <Real Number>
class PreconditionedChebyshev {
 public:
  /// It estimates the largest eigenvalue of M^-1 A, since one in the options would be that of A / D. Collective.
  PreconditionedChebyshev(LinearMap<Number> A, Approximation<Number> M, const ChebyshevOptions& options);

  void apply(const Vector<Number>& b, Vector<Number>& x) const { run(b, x, true); }
  void smooth(const Vector<Number>& b, Vector<Number>& x) const { run(b, x, false); }

  std::size_t bytes = 0;

 private:
  double estimate_largest_eigenvalue(Vector<Number>& u, int iterations);
  void run(const Vector<Number>& b, Vector<Number>& x, bool from_zero) const;

  LinearMap<Number> A_;
  LinearMap<Number> solve_;
  mutable Vector<Number> residual_;
  mutable Vector<Number> change_;  // Of x, in the last step.
  std::vector<ChebyshevStep> steps_;
};

}  // namespace hexfree::detail
