#include <hexfree/fem/multigrid/multigrid.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/multigrid/detail/level_smoother.hpp>
#include <hexfree/fem/multigrid/detail/levels.hpp>
#include <hexfree/linalg/algebraic_multigrid.hpp>
#include <hexfree/linalg/detail/stream.hpp>

namespace hexfree::detail {
namespace {

template <class From, class To>
void convert_scaled(const Vector<From>& from, double factor, Vector<To>& to) {
  To* out = to.data();
  stream(
      from.context(), "hexfree::Multigrid::convert", inputs(from.owned_size(), from.data()),
      KOKKOS_LAMBDA(LocalIndex i, From value) { out[i] = static_cast<To>(factor * value); });
}

template <Real Level>
struct SmoothedLevel {
  Operator<Level> A;
  Chebyshev<Level> smoother;
};

template <Real Level, Real Number>
class VCycle final : public Cycle<Number> {
 public:
  void apply(const Vector<Number>& b, Vector<Number>& x) const override {
    const Region region("hexfree::Multigrid::apply");
    finest->check_vectors({"Multigrid::apply", "b", "x"}, b, x);
    if constexpr (std::is_same_v<Level, Number>) {
      descend(0, b, x);
    } else {
      // A residual may lie outside the range of float. A power of two changes no digit.
      const double size = b.linfty_norm();
      const double scale = std::isnormal(size) ? std::exp2(std::ilogb(size)) : 1;
      convert_scaled(b, 1 / scale, workspace->low_b);
      descend(0, workspace->low_b, workspace->low_x);
      convert_scaled(workspace->low_x, scale, x);
    }
  }

  std::shared_ptr<const Engine<Number>> finest;
  std::vector<SmoothedLevel<Level>> smoothed;
  std::function<void(const Vector<Level>&, Vector<Level>&)> solve_coarsest;
  std::shared_ptr<CycleWorkspace<Level>> workspace;

 private:
  void descend(std::size_t depth, const Vector<Level>& b, Vector<Level>& x) const {
    if (depth == smoothed.size()) {
      const Region region("hexfree::Multigrid::coarse_solve");
      return solve_coarsest(b, x);
    }
    const SmoothedLevel<Level>& level = smoothed[depth];
    Descent<Level>& descent = workspace->descents[depth];
    level.smoother.apply(b, x);
    level.A.apply(x, descent.product);
    descent.transfer.restrict_difference(b, descent.product, descent.coarse_b);
    descend(depth + 1, descent.coarse_b, descent.coarse_x);
    descent.transfer.prolongate_add(descent.coarse_x, x);
    level.smoother.smooth(b, x);
  }
};

bool fixes_every_component_somewhere(const Constraints& constraints) {
  return std::any_of(
      constraints.boundaries.begin(), constraints.boundaries.end(),
      [](const DirichletBoundary& boundary) { return !boundary.ids.empty() && boundary.components.empty(); });
}

template <int dim, class Level, class Number>
void set_up_coarsest(const Hierarchy<dim, Number>& hierarchy, const SparseMatrix<double>& matrix,
                     const MultigridOptions& options, VCycle<Level, Number>& cycle) {
  const MatrixFree<dim, double>& level = hierarchy.coarsest;
  if (options.coarse_solver) {
    const auto vectors = std::make_shared<std::vector<Vector<double>>>(2, level.make_vector());
    std::shared_ptr<const CoarseSolver> solver;
    call_user_code(level.context(), [&] {
      solver = share_until_kokkos_ends<CoarseSolver>(options.coarse_solver(matrix));
      if (!*solver) throw Error("make_multigrid", "coarse_solver has returned an empty function.");
    });
    cycle.solve_coarsest = [solver, vectors](const Vector<Level>& b, Vector<Level>& x) {
      vectors->front() = b;
      (*solver)(vectors->front(), vectors->back());
      x = vectors->back();
    };
    return;
  }
  // One periodic cell has one node. A singular operator's matrix on it holds only rounding errors, which no solver can
  // tell from a small matrix. So that level gives no correction.
  if (level.space().global_size() == level.components() && !cycle.smoothed.empty()) {
    cycle.solve_coarsest = [](const Vector<Level>& /*b*/, Vector<Level>& x) { x = 0; };
    return;
  }
  const AlgebraicMultigrid<Level> solver(matrix, {.components = level.components(),
                                                  .singular = !fixes_every_component_somewhere(level.constraints()),
                                                  .near_null_space = hierarchy.rotations()});
  cycle.bytes += solver.memory_consumption();
  cycle.solve_coarsest = [solver](const Vector<Level>& b, Vector<Level>& x) { solver.apply(b, x); };
}

}  // namespace

template <int dim, Real Level, Real Number>
std::shared_ptr<const Cycle<Number>> build_cycle(const MultigridHierarchy<dim, Number>& shared,
                                                 const LevelFactory<dim, Level>& on_level,
                                                 const LevelFactory<dim, double>& on_coarsest,
                                                 const MultigridOptions& options, bool first_time) {
  const Region region(first_time ? "hexfree::make_multigrid" : "hexfree::Multigrid::update");
  const Hierarchy<dim, Number>& hierarchy = *internals(shared);
  require_same_on_all_ranks(hierarchy.finest.context().communicator(), "make_multigrid",
                            {{"the bytes of a number on the levels", sizeof(Level)},
                             {"follow_stretch", options.follow_stretch},
                             {"coarse_size", options.coarse_size},
                             {"whether coarse_solver is given", static_cast<bool>(options.coarse_solver)}});
  if (options.coarse_size != hierarchy.options.coarse_size && options.coarse_size != HierarchyOptions().coarse_size)
    throw Error("make_multigrid", "coarse_size is ", options.coarse_size, ", but the hierarchy was made with ",
                hierarchy.options.coarse_size, ". Give it to the MultigridHierarchy.");
  const PreciseLevels<dim, Level>& levels = hierarchy.template in_precision<Level>();
  const auto cycle = std::make_shared<VCycle<Level, Number>>();
  cycle->finest = internals(hierarchy.finest);
  cycle->workspace = levels.workspace;
  cycle->bytes = levels.workspace->bytes();

  for (std::size_t k = 0; k < levels.smoothed.size(); ++k) {
    const Operator<Level> A = on_level(levels.smoothed[k]);
    OperatorFacts<Operator<Level>>::require_linear(A, "make_multigrid");
    const ChebyshevOptions smoother =
        options.follow_stretch ? smoother_for(hierarchy.steps_for_stretch()[k], options.smoother) : options.smoother;
    cycle->smoothing_steps.push_back(smoother.degree);
    cycle->smoothed.push_back({A, Chebyshev<Level>(A, A.diagonal(), smoother)});
    // The smoother holds the inverse diagonal and two more vectors.
    cycle->bytes += A.memory_consumption() + 3 * levels.workspace->descents[k].product.memory_consumption() +
                    hierarchy.spaces[k + 1].memory_consumption();
  }
  const Operator<double> coarsest = on_coarsest(hierarchy.coarsest);
  OperatorFacts<Operator<double>>::require_linear(coarsest, "make_multigrid");
  set_up_coarsest(hierarchy, coarsest.assemble(), options, *cycle);
  cycle->bytes += hierarchy.coarsest.memory_consumption();

  // The first cycle is left out with a user's coarse solver, which should not see a call that the user did not make.
  if (first_time && !options.coarse_solver) {
    Vector<Number> x = hierarchy.finest.make_vector();
    cycle->apply(hierarchy.finest.make_vector(), x);
  }
  return cycle;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define HEXFREE_INSTANTIATE(dim, Level, Number)                                                                  \
  template std::shared_ptr<const Cycle<Number>> build_cycle<dim, Level>(                                         \
      const MultigridHierarchy<dim, Number>&, const LevelFactory<dim, Level>&, const LevelFactory<dim, double>&, \
      const MultigridOptions&, bool);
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
