#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <hexfree/linalg/detail/chebyshev_steps.hpp>
#include <hexfree/linalg/detail/lines/line_solver.hpp>

namespace hexfree::detail {

/// As Chebyshev, but each step solves with a LineMatrix M where that one divides by the diagonal.
template <Real Number>
class LineChebyshev {
 public:
  using Apply = std::function<void(const Vector<Number>& x, Vector<Number>& y)>;

  /// It estimates the largest eigenvalue of M^-1 A, since one in the options would be that of A / D. Collective.
  LineChebyshev(const Context& context, Apply A, const LineMatrix& lines, const ChebyshevOptions& options);

  void apply(const Vector<Number>& b, Vector<Number>& x) const { run(b, x, true); }
  void smooth(const Vector<Number>& b, Vector<Number>& x) const { run(b, x, false); }

  std::size_t bytes() const { return solver_.bytes() + 2 * change_.memory_consumption(); }

 private:
  double estimate_largest_eigenvalue(const LineMatrix& lines, int iterations);
  void run(const Vector<Number>& b, Vector<Number>& x, bool from_zero) const;

  Apply A_;
  LineSolver<Number> solver_;
  mutable Vector<Number> residual_;
  mutable Vector<Number> change_;  // Of x, in the last step.
  std::vector<ChebyshevStep> steps_;
};

}  // namespace hexfree::detail
