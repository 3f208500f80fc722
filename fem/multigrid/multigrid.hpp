#pragma once

#include <algorithm>
#include <any>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/fem/multigrid/detail/cycle/rebind.hpp>
#include <hexfree/fem/multigrid/detail/data/level_data.hpp>
#include <hexfree/fem/multigrid/hierarchy.hpp>
#include <hexfree/fem/multigrid/smoother.hpp>
#include <hexfree/fem/operators/operator.hpp>
#include <hexfree/linalg/chebyshev.hpp>

namespace hexfree {

/// @addtogroup multigrid
/// @{

/// A function that overwrites x with an approximate solution of A x = b, for the matrix A that it was made from, such
/// as that of the coarsest level. It is called on all ranks together.
using CoarseSolver = std::function<void(const Vector<double>& b, Vector<double>& x)>;

/// The options of make_multigrid.
struct MultigridOptions {
  /// The Chebyshev steps of every level, before and after the coarse correction. To change one value, assign to it:
  /// `{.smoother = {.degree = 2}}` would give the others the defaults of ChebyshevOptions.
  ChebyshevOptions smoother = {.degree = 4, .smoothing_range = 12, .lanczos_iterations = 15};
  /// If true, a level with thin cells or a strongly anisotropic coefficient smooths along lines of nodes. A level whose
  /// cells are stretched in another way takes up to four times the smoother's steps, over a range of eigenvalues that
  /// is widened to suit them.
  bool follow_stretch = true;
  /// At degree 1, the mesh is coarsened while it can be and has more DoFs than this. With a MultigridHierarchy, its own
  /// HierarchyOptions::coarse_size applies: leave this one at its default, or give the same value.
  GlobalIndex coarse_size = HierarchyOptions().coarse_size;
  /// Makes the solver of the coarsest level from its matrix, and again at each Multigrid::update. The default is an
  /// AlgebraicMultigrid. If the solver is not a fixed linear operator, set SolverOptions::flexible.
  std::function<CoarseSolver(const SparseMatrix<double>&)> coarse_solver = {};
  /// Makes your own Smoother for each level, instead of the library's.
  SmootherFactory make_smoother = {};
};

namespace detail {

/// What a Multigrid reports of its choices.
struct CycleFacts {
  std::vector<std::string> smoothers;
  std::vector<int> smoothing_steps;
  std::string coarse_method;
  bool in_double = false;
  std::vector<std::string> notes;
};

/// The operators, smoothers and coarse solver on a hierarchy.
template <Real Number>
class Cycle {
 public:
  virtual ~Cycle() = default;
  virtual void apply(const Vector<Number>& b, Vector<Number>& x) const = 0;
  /// See OperatorRef.
  virtual bool guess_solution(const Vector<Number>& b, Vector<Number>& x) const = 0;

  CycleFacts facts;
  std::size_t bytes = 0;
};

/// A Cycle, and the means to make it again. It hides the types that Multigrid does not name.
template <Real Number>
class MultigridState {
 public:
  virtual ~MultigridState() = default;
  /// The arguments hold pointers to a functor and to BoundaryTerms. An empty `terms` keeps the present ones.
  virtual void update(const std::any& functor, const std::any& terms) = 0;

  std::shared_ptr<const Cycle<Number>> cycle;
  std::vector<MultigridLevel> levels;
  CycleFacts facts;  // Those of the cycle, at an address that an update keeps.
  BufferPool pool;   // Empty unless updates reuse their memory.
};

}  // namespace detail

/// A multigrid V-cycle, as a preconditioner for a symmetric positive (semi)definite operator. make_multigrid() makes
/// one. Copies share all their data, so they must not be used at the same time, and an update reaches each of them.
template <Real Number>
class Multigrid {
 public:
  /// Overwrites x with the result of one V-cycle for A x = b, from a zero start. Collective. It allocates nothing.
  void apply(const Vector<Number>& b, Vector<Number>& x) const { state_->cycle->apply(b, x); }

  /// Takes another functor of the same type, such as one with new coefficients, and keeps the levels and the transfers.
  /// Each level's operator, diagonal and smoother and the coarse solver are rebuilt, with the result that
  /// make_multigrid() would give. The multigrid of a Tangent or a DiagonalBlock takes one of those instead of a
  /// functor.
  ///
  /// Collective. If it throws, as it does for a functor of another type, the multigrid stays as it was. To allow that,
  /// the old smoothers stay in memory until the new ones are complete.
  template <class Functor>
  void update(const Functor& functor) {
    state_->update(&functor, {});
  }
  /// Updates the multigrid for another functor of the same type, and replaces the boundary terms. An empty
  /// `BoundaryTerms<dim>()` removes them. Collective.
  template <class Functor, int dim>
  void update(const Functor& functor, const std::vector<BoundaryTerm<dim>>& boundary_terms) {
    state_->update(&functor, &boundary_terms);
  }
  /// Updates the multigrid for another functor of the same type, with new boundary terms listed in braces. Collective.
  template <class Functor, int dim>
  void update(const Functor& functor, std::initializer_list<BoundaryTerm<dim>> boundary_terms) {
    update(functor, std::vector<BoundaryTerm<dim>>(boundary_terms));
  }

  /// The levels, the finest first.
  const std::vector<MultigridLevel>& levels() const { return state_->levels; }
  /// The smoother of each level but the coarsest: "jacobi", "lines", or the name of your own Smoother.
  const std::vector<std::string>& smoothers() const { return state_->facts.smoothers; }
  /// The number of smoothing steps on each level but the coarsest, before the coarse correction and again after it. A
  /// level with your own Smoother has 0.
  const std::vector<int>& smoothing_steps() const { return state_->facts.smoothing_steps; }
  /// How the coarsest level is solved: "direct", "algebraic", "algebraic with lines" or "user".
  const std::string& coarse_method() const { return state_->facts.coarse_method; }
  /// Whether the levels work in double, as they do where the range or the accuracy of float is not enough.
  bool works_in_double() const { return state_->facts.in_double; }
  /// Sentences on choices that cost speed. The library prints nothing, so show them to your user.
  const std::vector<std::string>& notes() const { return state_->facts.notes; }
  /// The bytes of the levels' spaces, operators, transfers and vectors on this rank. Data that several multigrids share
  /// counts for each of them.
  std::size_t memory_consumption() const { return state_->cycle->bytes + state_->pool.idle_bytes(); }

 private:
  friend struct detail::Access;

  explicit Multigrid(std::shared_ptr<detail::MultigridState<Number>> state) : state_(std::move(state)) {}

  const detail::Cycle<Number>& internals() const { return *state_->cycle; }

  std::shared_ptr<detail::MultigridState<Number>> state_;
};

namespace detail {

template <Real Number>
struct OperatorFacts<Multigrid<Number>> {
  static bool guess_solution(const Multigrid<Number>& multigrid, const Vector<Number>& b, Vector<Number>& x) {
    return internals(multigrid).guess_solution(b, x);
  }
};

template <int dim, Real Number>
using LevelFactory = std::function<Operator<Number>(const MatrixFree<dim, Number>&)>;

enum class OperatorKind {
  definite,
  tangent,  // It need be neither symmetric nor definite.
  block     // The same, and its cycle is for GMRES if it is not symmetric.
};

struct CycleRequest {
  bool first_time;  // It then also runs one cycle, since a GPU loads a kernel at its first launch.
  OperatorKind kind;
};

/// `in_double` makes the coarsest operator, and below a MatrixFree in double all of them if float would not serve.
template <int dim, Real Level, Real Number>
std::shared_ptr<const Cycle<Number>> build_cycle(const MultigridHierarchy<dim, Number>& hierarchy,
                                                 const LevelFactory<dim, Level>& on_level,
                                                 const LevelFactory<dim, double>& in_double,
                                                 const MultigridOptions& options, const CycleRequest& request);

/// Stands in for the degree where the library holds the kernels.
inline constexpr int built_in = -1;

/// The level's degree is `degree` or one of its halvings. The kernels of the halvings have the threads `below`.
template <int degree, Threads below = Threads::automatic, Threads threads = Threads::automatic, int dim, Real Number,
          class Functor>
Operator<Number> level_operator(const MatrixFree<dim, Number>& level, const Functor& functor,
                                const BoundaryTerms<dim>& terms, LevelData& data) {
  if constexpr (degree > 1)
    if (level.degree() < degree) return level_operator<degree / 2, below, below>(level, functor, terms, data);
  const StoreVisitor on_level = [&](const SharedStore& given) {
    return data.on_level(given, internals(level)->restriction().schedule, level.quadrature());
  };
  BoundaryTerms<dim> level_terms;
  for (const BoundaryTerm<dim>& term : terms)
    level_terms.push_back(Access::make<BoundaryTerm<dim>>(internals(term).with_stores(on_level)));
  if constexpr (degree == built_in)
    return make_operator(level, functor, level_terms);
  else if constexpr (Rebinds<Functor, dim>)
    return make_operator<degree, Gauss<degree + 1>, threads>(level, with_stores(rebound(functor, level), on_level),
                                                             level_terms);
  else
    return compile_operator<degree, Gauss<degree + 1>, threads>(level, with_stores(functor, on_level), level_terms,
                                                                internals(level)->finest_points.pointers());
}

/// The cycle of a functor and its boundary terms.
template <int degree, Real Level, int dim, Real Number, class Functor>
std::shared_ptr<const Cycle<Number>> cycle_of(const MultigridHierarchy<dim, Number>& hierarchy, const Functor& functor,
                                              const BoundaryTerms<dim>& terms, const MultigridOptions& options,
                                              const CycleRequest& request) {
  static_assert(sizeof(Level) <= sizeof(Number), "hexfree: levels in double need a MatrixFree in double");
  // Below a MatrixFree in float, only the coarsest operator is in double. The minimum keeps `built_in`.
  constexpr int highest_in_double = sizeof(Number) == sizeof(double) ? degree : std::min(degree, 1);
  constexpr Threads spare = sizeof(Level) == sizeof(double) ? Threads::automatic : tuning::threads_of_spare_kernels;
  LevelData data(internals(hierarchy.matrix_free())->restriction().schedule);
  return build_cycle<dim, Level>(
      hierarchy,
      [&](const MatrixFree<dim, Level>& level) { return level_operator<degree>(level, functor, terms, data); },
      [&](const MatrixFree<dim, double>& level) {
        return level_operator<highest_in_double, spare>(level, functor, terms, data);
      },
      options, request);
}

template <int degree, Real Level, int dim, Real Number, class Functor>
class MultigridOf final : public MultigridState<Number> {
 public:
  MultigridOf(const MultigridHierarchy<dim, Number>& hierarchy, const MultigridOptions& options)
      : hierarchy_(hierarchy), options_(share_until_kokkos_ends<MultigridOptions>(options)) {
    this->levels = hierarchy.levels();
  }

  void update(const std::any& any_functor, const std::any& any_terms) override {
    const auto* functor = std::any_cast<const Functor*>(&any_functor);
    if (functor == nullptr)
      throw Error("Multigrid::update", "the functor's type is not that which make_multigrid was given. For another ",
                  "type, call make_multigrid on a MultigridHierarchy, which both multigrids can share.");
    const auto* given_terms = std::any_cast<const BoundaryTerms<dim>*>(&any_terms);
    if (given_terms == nullptr && any_terms.has_value())
      throw Error("Multigrid::update", "the boundary terms are not for ", dim, " dimensions, as the multigrid is.");
    BoundaryTerms<dim> terms = given_terms != nullptr ? **given_terms : terms_;
    this->cycle =
        cycle_of<degree, Level>(hierarchy_, **functor, terms, *options_, {!this->cycle, OperatorKind::definite});
    this->facts = this->cycle->facts;
    terms_ = std::move(terms);
  }

 private:
  MultigridHierarchy<dim, Number> hierarchy_;
  std::shared_ptr<const MultigridOptions> options_;
  BoundaryTerms<dim> terms_;
};

template <int degree, Real Level, int dim, Real Number, class Functor>
Multigrid<Number> multigrid_on(const MultigridHierarchy<dim, Number>& hierarchy, const Functor& functor,
                               const BoundaryTerms<dim>& terms, const MultigridOptions& options) {
  const auto state = std::make_shared<MultigridOf<degree, Level, dim, Number, Functor>>(hierarchy, options);
  state->update(&functor, &terms);
  return Access::make<Multigrid<Number>>(state);
}

template <int dim, Real Number>
void require_degree(const MatrixFree<dim, Number>& matrix_free, int degree) {
  if (matrix_free.degree() != degree)
    throw Error("make_multigrid", "the degree is ", degree, ", but the MatrixFree has degree ", matrix_free.degree(),
                ".");
}

}  // namespace detail

/// Makes a multigrid for a PointFunctor on the levels of a hierarchy. `degree` is that of the MatrixFree. The levels
/// work in the precision `Level`, or in double where the range or the accuracy of float is not enough.
///
/// Per-point data is read at a nearby point of the finest level, unless the functor has a member such as `template
/// <class Number> auto rebind(const MatrixFree<dim, Number>& level) const` that returns the functor for a level.
/// Collective. Throws Error if a functor is not linear, or if the operator proves to be indefinite.
template <int degree, Real Level = float, int dim, Real Number, class Functor>
Multigrid<Number> make_multigrid(const MultigridHierarchy<dim, Number>& hierarchy, const Functor& functor,
                                 const BoundaryTerms<dim>& boundary_terms = {}, const MultigridOptions& options = {}) {
  detail::require_degree(hierarchy.matrix_free(), degree);
  return detail::multigrid_on<degree, Level>(hierarchy, functor, boundary_terms, options);
}

/// Makes a multigrid for a BuiltIn functor on the levels of a hierarchy, at the degree of its MatrixFree. `Level` is
/// the precision of the levels. Collective. Throws Error if the operator proves to be indefinite.
template <Real Level = float, int dim, Real Number, class Functor>
Multigrid<Number> make_multigrid(const MultigridHierarchy<dim, Number>& hierarchy, const Functor& functor,
                                 const BoundaryTerms<dim>& boundary_terms = {}, const MultigridOptions& options = {}) {
  static_assert(BuiltIn<Functor, dim>, "hexfree: name the degree of your own functor, as in make_multigrid<4>(...)");
  return detail::multigrid_on<detail::built_in, Level>(hierarchy, functor, boundary_terms, options);
}

/// Makes a multigrid for a PointFunctor, on a MultigridHierarchy of its own. `degree` is that of the MatrixFree, and
/// `Level` is the precision of the levels. Collective. The overload for a hierarchy gives the details and the errors.
template <int degree, Real Level = float, int dim, Real Number, class Functor>
Multigrid<Number> make_multigrid(const MatrixFree<dim, Number>& matrix_free, const Functor& functor,
                                 const BoundaryTerms<dim>& boundary_terms = {}, const MultigridOptions& options = {}) {
  detail::require_degree(matrix_free, degree);
  return make_multigrid<degree, Level>(MultigridHierarchy(matrix_free, {options.coarse_size}), functor, boundary_terms,
                                       options);
}

/// Makes a multigrid for a BuiltIn functor, on a MultigridHierarchy of its own and at the degree of the MatrixFree.
/// `Level` is the precision of the levels. Collective. Throws Error if the operator proves to be indefinite.
template <Real Level = float, int dim, Real Number, class Functor>
Multigrid<Number> make_multigrid(const MatrixFree<dim, Number>& matrix_free, const Functor& functor,
                                 const BoundaryTerms<dim>& boundary_terms = {}, const MultigridOptions& options = {}) {
  return make_multigrid<Level>(MultigridHierarchy(matrix_free, {options.coarse_size}), functor, boundary_terms,
                               options);
}

/// @}

}  // namespace hexfree
