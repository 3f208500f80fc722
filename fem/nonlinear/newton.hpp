#pragma once

#include <concepts>
#include <memory>

#include <hexfree/fem/nonlinear/detail/newton/newton_problem.hpp>
#include <hexfree/fem/nonlinear/newton_options.hpp>

namespace hexfree {

/// Newton's method for F(u) = load, with load steps, a line search and the tangent's multigrid. It keeps the multigrid
/// and its vectors, so make one for all steps of a time loop. It sees each update of its NonlinearOperator.
///
/// With the start u0 and the load factor t, a load step solves F(u) = t load + (1 - t) F(u0). So a solve that starts
/// from the solution of another load goes from that load to the new one.
template <Real Number>
class NewtonSolver {
 public:
  /// Collective. Throws Error if an option is out of range.
  template <int degree, int dim, class Functor, class Rule>
  explicit NewtonSolver(const NonlinearOperator<degree, dim, Number, Functor, Rule>& F,
                        const NewtonOptions& options = {}) {
    set_up(std::make_unique<detail::CompiledNewtonProblem<degree, dim, Number, Functor, Rule>>(F), options);
  }

  /// Starts from the given u, whose Dirichlet entries keep their values. The constrained entries of the load do not
  /// count. However it ends, also by an exception, u and the history are those of the last accepted step.
  /// Collective. Throws Error if a vector does not fit the operator, or if two share storage.
  NewtonReport solve(Vector<Number>& u, const Vector<Number>& load) const { return run(u, load, nullptr); }

  /// The same, but the Dirichlet entries of u move to those of `dirichlet_values`, in step with the load. The tangent
  /// spreads each move over the body, so that no cell at the boundary takes it alone.
  NewtonReport solve(Vector<Number>& u, const Vector<Number>& load, const Vector<Number>& dirichlet_values) const {
    return run(u, load, &dirichlet_values);
  }

 private:
  struct State;

  void set_up(std::unique_ptr<detail::NewtonProblem<Number>> problem, const NewtonOptions& options);
  NewtonReport run(Vector<Number>& u, const Vector<Number>& load, const Vector<Number>* dirichlet_values) const;

  std::shared_ptr<State> state_;
};

/// One NewtonSolver::solve, with a multigrid of its own.
template <int degree, int dim, Real Number, class Functor, class Rule>
NewtonReport newton(const NonlinearOperator<degree, dim, Number, Functor, Rule>& F, Vector<Number>& u,
                    const Vector<Number>& load, const NewtonOptions& options = {}) {
  return NewtonSolver<Number>(F, options).solve(u, load);
}

/// The same with Dirichlet values to move to. Their type is deduced, so that options in braces are not taken for them.
template <int degree, int dim, Real Number, class Functor, class Rule>
NewtonReport newton(const NonlinearOperator<degree, dim, Number, Functor, Rule>& F, Vector<Number>& u,
                    const Vector<Number>& load, const std::same_as<Vector<Number>> auto& dirichlet_values,
                    const NewtonOptions& options = {}) {
  return NewtonSolver<Number>(F, options).solve(u, load, dirichlet_values);
}

}  // namespace hexfree
