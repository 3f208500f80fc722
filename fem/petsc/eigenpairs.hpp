#pragma once

#include <string>
#include <vector>

#include <hexfree/fem/operators/operator.hpp>
#include <hexfree/linalg/solver.hpp>

namespace hexfree {
namespace petsc {

/// @addtogroup petsc
/// @{

/// The options of lowest_eigenpairs. They must agree on all ranks.
struct EigenOptions {
  /// The tolerance of each pair's residual, relative to 1 / lambda, in the problem K^-1 M x = x / lambda. The error of
  /// an eigenvalue is about its square, or that of the linear solves if it is greater.
  double rtol = 1e-7;
  /// The options of the solves with K, by conjugate gradients. Keep their rtol well below that of the eigenpairs. For a
  /// body without supports, set their null_space, for example to rigid_body_modes(). These modes then come first, with
  /// the eigenvalue 0.
  SolverOptions linear = {.rtol = 1e-9, .max_iterations = 1000};
  /// Options of SLEPc, such as "-eps_ncv 40 -eps_monitor". Their prefix on the command line is eigen_.
  std::string options{};
};

/// What lowest_eigenpairs has found.
struct Eigenpairs {
  /// The eigenvalues in ascending order, each as often as it occurs. In a vibration, an eigenvalue is the square of the
  /// angular frequency.
  std::vector<double> values;
  /// The eigenvectors, with x_i^T M x_j = 1 for i = j, and else 0. They are zero at fixed DoFs, and meet the affine
  /// constraints without their constants.
  std::vector<Vector<double>> vectors;
  int solves = 0;             ///< The number of linear solves with K.
  int linear_iterations = 0;  ///< The number of iterations of all solves with K.
  /// A sentence for each given option that SLEPc has not read.
  std::vector<std::string> notes;
};

/// @}

}  // namespace petsc

namespace detail {
petsc::Eigenpairs find_lowest_eigenpairs(const Operator<double>& K, const Operator<double>& M,
                                         OperatorRef<double> preconditioner, int count,
                                         const petsc::EigenOptions& options);
}

namespace petsc {

/// @addtogroup petsc
/// @{

/// The `count` lowest eigenpairs of K x = lambda M x on the free DoFs, so constrained rows give no false modes.
/// K and M are symmetric and positive definite, and have the same constraints. The preconditioner is one for K, such as
/// its multigrid or a direct Solver.
///
/// SLEPc's Krylov-Schur method iterates with K^-1 M, and hexfree's conjugate gradients do each solve.
/// Collective. Throws Error on all ranks if a solve or SLEPc does not converge, or if hexfree was built without SLEPc.
template <LinearOperator<double> Preconditioner>
Eigenpairs lowest_eigenpairs(const Operator<double>& K, const Operator<double>& M, const Preconditioner& preconditioner,
                             int count, const EigenOptions& options = {}) {
  return detail::find_lowest_eigenpairs(K, M, detail::OperatorRef<double>::to(preconditioner), count, options);
}

/// @}

}  // namespace petsc
}  // namespace hexfree
