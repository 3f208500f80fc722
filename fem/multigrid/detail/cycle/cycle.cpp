#include <hexfree/fem/multigrid/multigrid.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/multigrid/detail/cycle/v_cycle.hpp>
#include <hexfree/fem/multigrid/detail/smoothers/level_smoothers.hpp>
#include <hexfree/fem/multigrid/detail/smoothers/stretch.hpp>
#include <hexfree/fem/multigrid/detail/smoothers/strong_directions.hpp>

namespace hexfree::detail {
namespace {

/// Rounding a smooth mode to float adds noise of the relative size epsilon, which has the energy of the diagonal.
/// Below this least eigenvalue of A / D, that noise costs CG iterations, and then stops it.
constexpr double least_eigenvalue_of_float_levels = 1e-9;

/// The levels of one multigrid in one precision, on their way to a cycle.
template <int dim, Real Level, Real Number>
class CycleBuilder {
 public:
  CycleBuilder(const Hierarchy<dim, Number>& hierarchy, const LevelFactory<dim, Level>& on_level,
               const LevelFactory<dim, double>& on_coarsest, const MultigridOptions& options, OperatorKind kind)
      : hierarchy_(hierarchy), options_(options), kind_(kind), levels_(hierarchy.template in_precision<Level>()) {
    for (const MatrixFree<dim, Level>& level : levels_.smoothed) operators_.push_back(on_level(level));
    coarsest_.push_back(on_coarsest(hierarchy.coarsest));
  }

  /// Throws Error if a functor is not linear.
  CoarseProblem coarse_problem() const {
    OperatorFacts<Operator<double>>::require_linear(coarsest_.front(), "make_multigrid");
    return {coarsest_.front().assemble(), internals(hierarchy_.coarsest), hierarchy_.rotations(), !operators_.empty(),
            kind_};
  }

  void find_diagonals() {
    for (std::size_t k = diagonals_.size(); k < operators_.size(); ++k) {
      OperatorFacts<Operator<Level>>::require_linear(operators_[k], "make_multigrid");
      diagonals_.push_back(operators_[k].diagonal());
    }
  }

  /// Why the levels cannot work in float, or nothing if they can.
  std::string objection_to_float(const CoarseSolve& coarse) {
    find_diagonals();
    std::vector<DiagonalFacts> facts;
    facts.reserve(diagonals_.size() + 1);
    for (std::size_t k = 0; k < diagonals_.size(); ++k)
      facts.push_back(facts_of_diagonal(diagonals_[k], *hierarchy_.spaces[k].field.constraints));
    facts.push_back(coarse.diagonal);
    for (const DiagonalFacts& level : facts)
      if (!level.suits_float) return "the operator's entries lie too near the limits of float";
    if (facts.front().count > 0) mean_diagonal_ = facts.front().trace / facts.front().count;
    if (coarse.diagonal.count == 0) return {};
    // The smoothest mode has the same energy on all levels, and the diagonal gives it one that grows with the trace.
    const double least = coarse.least_eigenvalue * coarse.diagonal.trace / facts.front().trace;
    if (least > least_eigenvalue_of_float_levels) return {};
    return "the operator is too ill-conditioned for float";
  }

  std::shared_ptr<Cycle<Number>> finish(CoarseSolve coarse) {
    find_diagonals();
    require_used_dofs(coarse);
    const auto cycle = std::make_shared<VCycle<Level, Number>>();
    cycle->finest = internals(hierarchy_.finest);
    cycle->workspace = levels_.workspace;
    cycle->mean_diagonal = mean_diagonal_;
    cycle->guesses = gains_by_guesses(coarse);
    cycle->facts.in_double = std::is_same_v<Level, double>;
    cycle->bytes = levels_.workspace->bytes() + coarse.bytes + hierarchy_.coarsest.memory_consumption();
    for (std::size_t k = 0; k < operators_.size(); ++k) {
      const LevelSmoother<Level> smoother = smoother_of_level(k, *cycle);
      cycle->smoothed.push_back({operators_[k], smoother});
      cycle->facts.smoothers.push_back(smoother.name);
      cycle->bytes += operators_[k].memory_consumption() + hierarchy_.spaces[k + 1].bytes();
      diagonals_[k] = Vector<Level>();
    }
    cycle->facts.coarse_method = options_.coarse_solver ? "user" : coarse.is_approximate ? "algebraic" : "direct";
    if (coarse.shift > 0)
      cycle->facts.notes.push_back(join("The tangent is not positive definite on the coarsest level, so the diagonal ",
                                        "was raised there by ", coarse.shift, " of itself."));
    add_lines_to_coarsest(coarse, *cycle);
    cycle->solve_coarsest = coarse;
    return cycle;
  }

 private:
  /// The next level must cost little and be accurate, which takes three dimensions and degree 4. An operator that its
  /// mass term rules has much the same trace on all levels, and needs no coarse solution. A user's smoother or solver
  /// sees only whole cycles.
  bool gains_by_guesses(const CoarseSolve& coarse) const {
    if (dim < 3 || hierarchy_.levels.front().degree < 4 || options_.make_smoother || options_.coarse_solver)
      return false;
    return coarse.diagonal.trace <
           0.15 * facts_of_diagonal(diagonals_[0], *hierarchy_.spaces[0].field.constraints).trace;
  }

  /// Adds its steps and its bytes to the cycle's.
  LevelSmoother<Level> smoother_of_level(std::size_t k, Cycle<Number>& cycle) {
    if (std::optional<LevelSmoother<Level>> own = users_smoother(k)) {
      cycle.facts.smoothing_steps.push_back(0);
      return *own;
    }
    const std::optional<int> line_steps = steps_of_lines(k);
    const ChebyshevOptions chebyshev =
        !options_.follow_stretch
            ? options_.smoother
            : smoother_for(line_steps ? *line_steps : hierarchy_.steps_for_stretch()[k], options_.smoother);
    cycle.facts.smoothing_steps.push_back(chebyshev.degree);
    return library_smoother(operators_[k], diagonals_[k], line_steps.has_value(), chebyshev, cycle.bytes);
  }

  /// An algebraic multigrid smooths point by point. So where the coarsest level needs lines, it gets them too.
  void add_lines_to_coarsest(CoarseSolve& coarse, Cycle<Number>& cycle) {
    const std::optional<int> steps = coarse.is_approximate ? steps_of_lines(operators_.size()) : std::nullopt;
    if (!steps) return;
    coarse.surround(coarsest_.front(), library_smoother(coarsest_.front(), Vector<double>(), true,
                                                        smoother_for(*steps, options_.smoother), cycle.bytes));
    cycle.facts.coarse_method += " with lines";
  }

  /// Only an application's own Views can have a DoF that no cell touches.
  void require_used_dofs(const CoarseSolve& coarse) const {
    if (hierarchy_.finest.has_space()) return;
    const DiagonalFacts finest = diagonals_.empty()
                                     ? coarse.diagonal
                                     : facts_of_diagonal(diagonals_[0], *hierarchy_.spaces[0].field.constraints);
    if (finest.zeros > 0)
      throw Error("make_multigrid", "the diagonal is zero at ", finest.zeros,
                  " free DoFs. If they lie in no cell, list them in dirichlet_dofs.");
  }

  std::optional<LevelSmoother<Level>> users_smoother(std::size_t k) const {
    std::optional<LevelSmoother<Level>> smoother;
    if (!options_.make_smoother) return smoother;
    const Context& context = hierarchy_.finest.context();
    const auto& make = std::get<SmootherMaker<Level>>(internals(options_.make_smoother));
    call_user_code(context, [&] { smoother = make(operators_[k], hierarchy_.levels[k]); });
    require_same_on_all_ranks(context.communicator(), "make_multigrid",
                              {{"whether make_smoother has returned a smoother", smoother.has_value()}});
    return smoother;
  }

  /// All levels on one mesh share the answer of its degree 1, which costs the least. A coarser mesh has the same shapes
  /// and more mass, so it needs no lines unless the finer one does.
  std::optional<int> steps_of_lines(std::size_t k) {
    if (!options_.follow_stretch || (surveyed_ && !line_steps_)) return {};
    const CellSet* cells = hierarchy_.spaces[k].field.dofs->cells.get();
    if (cells == surveyed_) return line_steps_;
    surveyed_ = cells;
    std::size_t lowest = k;
    while (hierarchy_.levels[lowest].degree > 1) ++lowest;
    const int degree = hierarchy_.levels[k].degree;
    return line_steps_ = lowest < operators_.size() ? steps_with_lines(operators_[lowest], degree)
                                                    : steps_with_lines(coarsest_.front(), degree);
  }

  const Hierarchy<dim, Number>& hierarchy_;
  const MultigridOptions& options_;
  OperatorKind kind_;
  const PreciseLevels<dim, Level>& levels_;
  std::vector<Operator<Level>> operators_;
  std::vector<Operator<double>> coarsest_;  // One.
  std::vector<Vector<Level>> diagonals_;
  double mean_diagonal_ = 1;
  const CellSet* surveyed_ = nullptr;
  std::optional<int> line_steps_;
};

template <int dim, Real Level, Real Number>
std::shared_ptr<Cycle<Number>> cycle_in(const Hierarchy<dim, Number>& hierarchy,
                                        const LevelFactory<dim, Level>& on_level,
                                        const LevelFactory<dim, double>& in_double, const MultigridOptions& options,
                                        OperatorKind kind) {
  CycleBuilder<dim, Level, Number> builder(hierarchy, on_level, in_double, options, kind);
  return builder.finish(CoarseSolve(builder.coarse_problem(), options, std::is_same_v<Level, float>));
}

/// Collective.
template <int dim>
bool cells_fit_float(const Hierarchy<dim, double>& hierarchy) {
  const DeviceMaps& finest = internals(hierarchy.finest)->cells().maps();
  const DeviceMaps& coarsest = internals(hierarchy.coarsest)->cells().maps();
  const bool fit = volume_fits_float(dim, finest.least_size) && volume_fits_float(dim, finest.greatest_size) &&
                   volume_fits_float(dim, coarsest.least_size) && volume_fits_float(dim, coarsest.greatest_size);
  return hierarchy.finest.context().communicator().min(int{fit}) == 1;
}

/// In float, unless that would not serve.
template <int dim>
std::shared_ptr<Cycle<double>> cycle_in_either(const Hierarchy<dim, double>& hierarchy,
                                               const LevelFactory<dim, float>& in_float,
                                               const LevelFactory<dim, double>& in_double,
                                               const MultigridOptions& options, OperatorKind kind) {
  std::string objection = "the cells' volumes lie too near the limits of float";
  std::optional<CoarseSolve> coarse;
  if (cells_fit_float(hierarchy)) {
    CycleBuilder<dim, float, double> builder(hierarchy, in_float, in_double, options, kind);
    objection = builder.objection_to_float(coarse.emplace(builder.coarse_problem(), options, true));
    if (objection.empty()) return builder.finish(*coarse);
  }
  auto cycle = coarse && !coarse->in_float()
                   ? CycleBuilder<dim, double, double>(hierarchy, in_double, in_double, options, kind).finish(*coarse)
                   : cycle_in(hierarchy, in_double, in_double, options, kind);
  cycle->facts.notes.push_back("The multigrid works in double, since " + objection + ".");
  return cycle;
}

}  // namespace

template <int dim, Real Level, Real Number>
std::shared_ptr<const Cycle<Number>> build_cycle(const MultigridHierarchy<dim, Number>& shared,
                                                 const LevelFactory<dim, Level>& on_level,
                                                 const LevelFactory<dim, double>& in_double,
                                                 const MultigridOptions& options, const CycleRequest& request) {
  const auto [first_time, kind] = request;
  const Region region(first_time ? "hexfree::make_multigrid" : "hexfree::Multigrid::update");
  const Hierarchy<dim, Number>& hierarchy = *internals(shared);
  require_same_on_all_ranks(hierarchy.finest.context().communicator(), "make_multigrid",
                            {{"the bytes of a number on the levels", sizeof(Level)},
                             {"follow_stretch", options.follow_stretch},
                             {"coarse_size", options.coarse_size},
                             {"whether coarse_solver is given", static_cast<bool>(options.coarse_solver)},
                             {"whether make_smoother is given", static_cast<bool>(options.make_smoother)}});
  if (options.coarse_size != hierarchy.options.coarse_size && options.coarse_size != HierarchyOptions().coarse_size)
    throw Error("make_multigrid", "coarse_size is ", options.coarse_size, ", but the hierarchy was made with ",
                hierarchy.options.coarse_size, ". Give it to the MultigridHierarchy.");
  std::shared_ptr<const Cycle<Number>> cycle;
  if constexpr (std::is_same_v<Level, Number>)
    cycle = cycle_in(hierarchy, on_level, in_double, options, kind);
  else
    cycle = cycle_in_either(hierarchy, on_level, in_double, options, kind);

  // The first cycle is left out with a user's solver or smoother, which should see no call that the user did not make.
  if (first_time && !options.coarse_solver && !options.make_smoother) {
    Vector<Number> x = hierarchy.finest.make_vector();
    cycle->apply(hierarchy.finest.make_vector(), x);
  }
  return cycle;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define HEXFREE_INSTANTIATE(dim, Level, Number)                                                                  \
  template std::shared_ptr<const Cycle<Number>> build_cycle<dim, Level>(                                         \
      const MultigridHierarchy<dim, Number>&, const LevelFactory<dim, Level>&, const LevelFactory<dim, double>&, \
      const MultigridOptions&, const CycleRequest&);
// NOLINTEND(bugprone-macro-parentheses)
#define HEXFREE_INSTANTIATE_IN(dim)      \
  HEXFREE_INSTANTIATE(dim, float, float) \
  HEXFREE_INSTANTIATE(dim, float, double) HEXFREE_INSTANTIATE(dim, double, double)
HEXFREE_INSTANTIATE_IN(1)
HEXFREE_INSTANTIATE_IN(2)
HEXFREE_INSTANTIATE_IN(3)
#undef HEXFREE_INSTANTIATE_IN
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree::detail
