#pragma once

#include <concepts>
#include <memory>

#include <hexfree/fem/nonlinear/detail/newton/newton_problem.hpp>
#include <hexfree/fem/nonlinear/newton_options.hpp>

namespace hexfree {

/// @addtogroup nonlinear
/// @{

/// Newton's method for F(u) = load, with load steps, a line search and the tangent's multigrid. It keeps the multigrid
/// and its vectors, so make one solver for all steps of a time loop. It sees each update of its NonlinearOperator.
///
/// With the start u0 and the load factor t, a load step solves F(u) = t load + (1 - t) F(u0). So a solve that starts
/// from the solution of another load goes from that load to the new one.
template <Real Number>
class NewtonSolver {
 public:
  /// Makes a solver for the operator F. Collective. Throws Error if an option is out of range.
  template <int degree, int dim, class Functor, class Rule>
  explicit NewtonSolver(const NonlinearOperator<degree, dim, Number, Functor, Rule>& F,
                        const NewtonOptions& options = {}) {
    set_up(std::make_unique<detail::CompiledNewtonProblem<degree, dim, Number, Functor, Rule>>(F), options);
  }

  /// Solves F(u) = load, starting from the given u, whose fixed entries keep their values. The constrained entries of
  /// the load are ignored. However the solve ends, also by an exception, u and the history are those of the last
  /// accepted load step. Collective. Throws Error if a vector does not fit the operator, or if two share storage.
  NewtonReport solve(Vector<Number>& u, const Vector<Number>& load) const { return run(u, load, nullptr); }

  /// Solves F(u) = load as the other overload does, while the fixed entries of u move to those of `dirichlet_values`,
  /// in step with the load. The tangent spreads each move over the body, so that the cells at the boundary do not take
  /// it alone. Collective.
  NewtonReport solve(Vector<Number>& u, const Vector<Number>& load, const Vector<Number>& dirichlet_values) const {
    return run(u, load, &dirichlet_values);
  }

 private:
  struct State;

  void set_up(std::unique_ptr<detail::NewtonProblem<Number>> problem, const NewtonOptions& options);
  NewtonReport run(Vector<Number>& u, const Vector<Number>& load, const Vector<Number>* dirichlet_values) const;

  std::shared_ptr<State> state_;
};

/// Solves F(u) = load by one NewtonSolver::solve(), starting from the given u. Each call builds a new multigrid, so use
/// a NewtonSolver in a time loop. Collective.
template <int degree, int dim, Real Number, class Functor, class Rule>
NewtonReport newton(const NonlinearOperator<degree, dim, Number, Functor, Rule>& F, Vector<Number>& u,
                    const Vector<Number>& load, const NewtonOptions& options = {}) {
  return NewtonSolver<Number>(F, options).solve(u, load);
}

/// Solves F(u) = load by one NewtonSolver::solve(), while the fixed entries of u move to those of the Vector
/// `dirichlet_values`. That argument's type is deduced, so that options in braces are not mistaken for it. Collective.
template <int degree, int dim, Real Number, class Functor, class Rule>
NewtonReport newton(const NonlinearOperator<degree, dim, Number, Functor, Rule>& F, Vector<Number>& u,
                    const Vector<Number>& load, const std::same_as<Vector<Number>> auto& dirichlet_values,
                    const NewtonOptions& options = {}) {
  return NewtonSolver<Number>(F, options).solve(u, load, dirichlet_values);
}

/// @}

}  // namespace hexfree
