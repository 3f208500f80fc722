#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include <hexfree/fem/multigrid/multigrid.hpp>

namespace hexfree::detail {

/// The free entries of a diagonal.
struct DiagonalFacts {
  double trace = 0;
  double count = 0;
  double zeros = 0;
  double not_positive = 0;
  bool suits_float = true;  // Each is positive, and so far from the limits of float that a cycle stays within them.
};

/// Collective.
template <Real Number>
DiagonalFacts facts_of_diagonal(const Vector<Number>& diagonal, const LocalConstraints& constraints);

/// The coarsest level of one multigrid.
struct CoarseProblem {
  SparseMatrix<double> matrix;
  std::shared_ptr<const Engine<double>> engine;
  const std::vector<Vector<double>>& rotations;
  bool has_finer_level;
  OperatorKind
      kind;  // Unless it is definite, the library's solver takes a symmetric and definite matrix near this one.
};

/// The solver of the coarsest level, in whichever precision it needs.
class CoarseSolve {
 public:
  /// Takes the user's solver, or else builds an AlgebraicMultigrid: in float if `tries_float` and that suits the
  /// matrix. Collective. Throws Error if the matrix is indefinite and no tangent.
  CoarseSolve(const CoarseProblem& problem, const MultigridOptions& options, bool tries_float);

  void operator()(const Vector<float>& b, Vector<float>& x) const;
  void operator()(const Vector<double>& b, Vector<double>& x) const;

  /// Puts smoothing steps on the level's operator before and after each solve. Collective.
  void surround(const Operator<double>& A, const LevelSmoother<double>& smoother);

  bool in_float() const { return uses_float_; }

  DiagonalFacts diagonal;
  /// An estimate of the least eigenvalue of the matrix divided by its diagonal, outside a null space.
  double least_eigenvalue = 1;
  bool is_approximate = false;  // It is an algebraic multigrid of several levels.
  double shift = 0;             // The share of the diagonal that was added to a tangent's matrix.
  std::size_t bytes = 0;

 private:
  void set_up_own(const CoarseProblem& problem, const Vector<double>& entries, bool tries_float);
  void set_up_for_block(const CoarseProblem& problem, const Vector<double>& entries, bool tries_float);
  void set_up_for_tangent(const CoarseProblem& problem, const Vector<double>& entries, bool tries_float);
  template <Real Number>
  void set_up_algebraic(const CoarseProblem& problem, const Vector<double>& entries);

  std::function<void(const Vector<float>&, Vector<float>&)> in_float_;
  bool uses_float_ = false;
  CoarseSolver in_double_;
  std::shared_ptr<std::vector<Vector<double>>> work_;  // The arguments of in_double_, for a cycle in float.
};

}  // namespace hexfree::detail
