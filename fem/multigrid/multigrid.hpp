#pragma once

#include <hexfree/fem/operators/operator.hpp>
#include <hexfree/linalg/chebyshev.hpp>

namespace hexfree {

/// Overwrites x with an approximate solution of the coarsest level's A x = b. Collective.
using CoarseSolver = std::function<void(const Vector<double>& b, Vector<double>& x)>;

/// The options of make_multigrid.
struct MultigridOptions {
  /// The smoother of every level, before and after the coarse correction.
  ChebyshevOptions smoother = {.degree = 4, .smoothing_range = 12, .lanczos_iterations = 15};
  /// A level with stretched cells takes up to four times the smoother's steps, over a range widened to suit them.
  bool follow_stretch = true;
  /// At degree 1, the mesh is coarsened while it can be and has more DoFs than this.
  GlobalIndex coarse_size = 1000;
  /// Makes the solver of the coarsest level from its matrix. The default is an AlgebraicMultigrid.
  /// If the solver is not a fixed linear operator, set SolverOptions::flexible.
  std::function<CoarseSolver(const SparseMatrix<double>&)> coarse_solver = {};
};

/// One level of a Multigrid.
struct MultigridLevel {
  int degree;         ///< Its element's.
  GlobalIndex cells;  ///< Of all ranks.
  GlobalIndex dofs;   ///< Of all ranks.
};

namespace detail {

template <Real Number>
class Cycle {
 public:
  virtual ~Cycle() = default;
  virtual void apply(const Vector<Number>& b, Vector<Number>& x) const = 0;

  std::vector<MultigridLevel> levels;
  std::vector<int> smoothing_steps;
  std::size_t bytes = 0;
};

}  // namespace detail

/// A V-cycle, as a preconditioner for a symmetric positive (semi)definite operator. make_multigrid makes one.
/// Copies share their work vectors, so they must not run at the same time.
template <Real Number>
class Multigrid {
 public:
  /// For hexfree's own use.
  explicit Multigrid(std::shared_ptr<const detail::Cycle<Number>> cycle) : cycle_(std::move(cycle)) {}

  /// Overwrites x with the result of one cycle from a zero start. Collective. It allocates nothing.
  void apply(const Vector<Number>& b, Vector<Number>& x) const { cycle_->apply(b, x); }

  /// The levels, the finest first.
  const std::vector<MultigridLevel>& levels() const { return cycle_->levels; }
  /// The smoother's steps on each level but the coarsest, before the coarse correction and again after it.
  const std::vector<int>& smoothing_steps() const { return cycle_->smoothing_steps; }
  /// The bytes of the levels' operators, transfers and vectors on this rank. What levels share counts for each.
  std::size_t memory_consumption() const { return cycle_->bytes; }

 private:
  std::shared_ptr<const detail::Cycle<Number>> cycle_;
};

namespace detail {

template <int dim, Real Number>
using LevelFactory = std::function<Operator<Number>(const MatrixFree<dim, Number>&)>;

template <int dim, Real Level, Real Number>
Multigrid<Number> build_multigrid(const MatrixFree<dim, Number>& matrix_free, const LevelFactory<dim, Level>& on_level,
                                  const LevelFactory<dim, double>& on_coarsest, const MultigridOptions& options);

/// The functor for one level: what its `rebind` returns, or else itself.
template <int dim, Real Number, class Functor>
auto rebound(const Functor& functor, const MatrixFree<dim, Number>& level) {
  if constexpr (requires { functor.template rebind<Number>(level); })
    return functor.template rebind<Number>(level);
  else
    return functor;
}

/// The level's degree is `degree` or one of its halvings.
template <int degree, int dim, Real Number, class Functor>
Operator<Number> level_operator(const MatrixFree<dim, Number>& level, const Functor& functor,
                                const BoundaryTerms<dim>& terms) {
  if constexpr (degree > 1)
    if (level.degree() < degree) return level_operator<degree / 2>(level, functor, terms);
  return make_operator<degree>(level, rebound(functor, level), terms);
}

template <Real Level, Real Number>
constexpr void check_level_precision() {
  static_assert(sizeof(Level) <= sizeof(Number), "hexfree: levels in double need a MatrixFree in double");
}

}  // namespace detail

/// Builds the levels for a PointFunctor: the degree is halved down to 1, and then the mesh is coarsened. They work in
/// the precision `Level`, with degree + 1 Gauss points. A functor that holds per-point data needs a member
/// `template <class Number> auto rebind(const MatrixFree<dim, Number>& level) const` that makes it for a level.
/// Collective. Throws Error unless the MatrixFree has a Space and all its constraints are boundaries.
template <int degree, Real Level = float, int dim, Real Number, class Functor>
Multigrid<Number> make_multigrid(const MatrixFree<dim, Number>& matrix_free, const Functor& functor,
                                 const BoundaryTerms<dim>& boundary_terms = {}, const MultigridOptions& options = {}) {
  detail::check_level_precision<Level, Number>();
  if (matrix_free.degree() != degree)
    throw Error("make_multigrid", "the degree is ", degree, ", but the MatrixFree has degree ", matrix_free.degree(),
                ".");
  return detail::build_multigrid<dim, Level>(
      matrix_free,
      [&](const MatrixFree<dim, Level>& level) {
        return detail::level_operator<degree>(level, functor, boundary_terms);
      },
      [&](const MatrixFree<dim, double>& level) { return detail::level_operator<1>(level, functor, boundary_terms); },
      options);
}

/// The same for a built-in operator, at the degree of the MatrixFree.
template <Real Level = float, int dim, Real Number, class Functor>
Multigrid<Number> make_multigrid(const MatrixFree<dim, Number>& matrix_free, const Functor& functor,
                                 const BoundaryTerms<dim>& boundary_terms = {}, const MultigridOptions& options = {}) {
  static_assert(BuiltIn<Functor, dim>, "hexfree: name the degree of your own functor, as in make_multigrid<4>(...)");
  detail::check_level_precision<Level, Number>();
  const auto factory = [&](const auto& level) { return make_operator(level, functor, boundary_terms); };
  return detail::build_multigrid<dim, Level>(matrix_free, factory, factory, options);
}

}  // namespace hexfree
