#pragma once

#include <memory>
#include <optional>

#include <hexfree/linalg/operator.hpp>

namespace hexfree {

/// @addtogroup solvers
/// @{

/// The family of the Chebyshev polynomial that multiplies the error.
enum class ChebyshevKind {
  first,  ///< Minimal on the upper part of the spectrum, whose width ChebyshevOptions::smoothing_range gives.
  fourth  ///< Minimal when weighted by the square root of the eigenvalue, as a V-cycle needs. It has no range to tune.
};

/// The options of a Chebyshev iteration. The defaults suit a preconditioner; a smoother may want a lower degree.
struct ChebyshevOptions {
  /// The number of steps, which is the degree of the polynomial that multiplies the error. 1 is damped Jacobi.
  int degree = 4;
  /// The first kind damps the eigenvalues in [largest / smoothing_range, largest].
  double smoothing_range = 20;
  /// The most applies of A that the Lanczos estimate of the largest eigenvalue may take.
  int lanczos_iterations = 20;
  /// The polynomial's family.
  ChebyshevKind kind = ChebyshevKind::first;
  /// An upper bound of the eigenvalues of D^-1 A, with D the diagonal. If given, it replaces the Lanczos estimate.
  std::optional<double> largest_eigenvalue = {};
};

/// A fixed number of Chebyshev steps on a symmetric positive (semi)definite A, scaled by its diagonal. A step is one
/// apply of A and one kernel of at most 6 passes over a vector, with no allocation and no fence. Copies share the work
/// vectors, so they must not be used at the same time.
template <Real Number>
class Chebyshev {
 public:
  /// Sets up the iteration for A and its diagonal, and keeps a copy of A. The work vectors take the ghost layout of
  /// `diagonal`. Collective. Throws Error on all ranks if the diagonal is not positive, or if an option is out of
  /// range.
  template <LinearOperator<Number> Operator>
  Chebyshev(const Operator& A, const Vector<Number>& diagonal, const ChebyshevOptions& options = {}) {
    const auto copy = std::make_shared<const Operator>(A);
    set_up(copy, detail::OperatorRef<Number>::to(*copy), diagonal, options);
  }

  /// Overwrites x with the result of the steps from a zero start, which takes degree - 1 applies of A.
  /// This is a symmetric positive definite preconditioner. Collective.
  void apply(const Vector<Number>& b, Vector<Number>& x) const;

  /// Improves the given x as a solution of A x = b, which takes `degree` applies of A. Collective.
  void smooth(const Vector<Number>& b, Vector<Number>& x) const;

  /// The upper bound of the eigenvalues of D^-1 A that is in use: the given one, or 1.1 times the Lanczos estimate.
  double largest_eigenvalue() const;

 private:
  struct State;

  void set_up(std::shared_ptr<const void> owner, detail::OperatorRef<Number> A, const Vector<Number>& diagonal,
              const ChebyshevOptions& options);

  std::shared_ptr<State> state_;
};

/// @}

}  // namespace hexfree
