#include <hexfree/fem/multigrid/multigrid.hpp>

#include <cmath>

#include <hexfree/fem/multigrid/detail/level_smoother.hpp>
#include <hexfree/fem/multigrid/detail/transfer.hpp>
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
  Transfer<Level> transfer;
  Vector<Level> product;
  Vector<Level> coarse_b;
  Vector<Level> coarse_x;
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
      convert_scaled(b, 1 / scale, low_b);
      descend(0, low_b, low_x);
      convert_scaled(low_x, scale, x);
    }
  }

  std::shared_ptr<const Engine<Number>> finest;
  mutable std::vector<SmoothedLevel<Level>> smoothed;
  std::function<void(const Vector<Level>&, Vector<Level>&)> solve_coarsest;
  mutable Vector<Level> low_b;
  mutable Vector<Level> low_x;

 private:
  void descend(std::size_t depth, const Vector<Level>& b, Vector<Level>& x) const {
    if (depth == smoothed.size()) {
      const Region region("hexfree::Multigrid::coarse_solve");
      return solve_coarsest(b, x);
    }
    SmoothedLevel<Level>& level = smoothed[depth];
    level.smoother.apply(b, x);
    level.A.apply(x, level.product);
    level.transfer.restrict_difference(b, level.product, level.coarse_b);
    descend(depth + 1, level.coarse_b, level.coarse_x);
    level.transfer.prolongate_add(level.coarse_x, x);
    level.smoother.smooth(b, x);
  }
};

/// The rotations of a displacement field, about the mean of the nodes. Other fields have none.
template <int dim>
std::vector<Vector<double>> rotations(const Space<dim>& space) {
  std::vector<Vector<double>> modes;
  if (space.components() != dim) return modes;
  const std::vector<Coordinates<dim>> nodes = space.owned_node_coordinates();
  Coordinates<dim> centre{};
  for (int d = 0; d < dim; ++d) {
    for (const Coordinates<dim>& node : nodes) centre[d] += node[d];
    centre[d] = space.context().communicator().sum(centre[d]) * dim / space.global_size();
  }
  for (int a = 0; a < dim; ++a)
    for (int b = 0; b < a; ++b) {
      std::vector<double> entries(nodes.size() * dim);
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        entries[i * dim + a] = nodes[i][b] - centre[b];
        entries[i * dim + b] = centre[a] - nodes[i][a];
      }
      modes.emplace_back(space.context(), space.partitioner()).import_from(entries);
    }
  return modes;
}

bool fixes_every_component_somewhere(const Constraints& constraints) {
  return std::any_of(
      constraints.boundaries.begin(), constraints.boundaries.end(),
      [](const DirichletBoundary& boundary) { return !boundary.ids.empty() && boundary.components.empty(); });
}

template <int dim, class Level, class Number>
void set_up_coarsest(const MatrixFree<dim, double>& level, const SparseMatrix<double>& matrix,
                     const MultigridOptions& options, VCycle<Level, Number>& cycle) {
  if (options.coarse_solver) {
    const auto vectors = std::make_shared<std::vector<Vector<double>>>(2, level.make_vector());
    cycle.solve_coarsest = [solver = share_until_kokkos_ends<CoarseSolver>(options.coarse_solver(matrix)), vectors](
                               const Vector<Level>& b, Vector<Level>& x) {
      vectors->front() = b;
      (*solver)(vectors->front(), vectors->back());
      x = vectors->back();
    };
    return;
  }
  // One periodic cell has one node. If the operator is singular its matrix is all rounding, and has no scale to show
  // it.
  if (level.space().global_size() == level.components() && !cycle.smoothed.empty()) {
    cycle.solve_coarsest = [](const Vector<Level>& /*b*/, Vector<Level>& x) { x = 0; };
    return;
  }
  const AlgebraicMultigrid<Level> solver(matrix, {.components = level.components(),
                                                  .singular = !fixes_every_component_somewhere(level.constraints()),
                                                  .near_null_space = rotations(level.space())});
  cycle.bytes += solver.memory_consumption();
  cycle.solve_coarsest = [solver](const Vector<Level>& b, Vector<Level>& x) { solver.apply(b, x); };
}

template <int dim>
MatrixFreeOptions level_options(MatrixFreeOptions options, const Space<dim>& space) {
  options.quadrature = gauss(space.degree() + 1);
  const auto entries = static_cast<GlobalIndex>(space.local_cells()->dof_indices.size());
  if (options.scatter == Scatter::colored &&
      space.context().communicator().max(entries) < tuning::most_entries_for_two_passes)
    options.scatter = Scatter::two_pass;
  return options;
}

template <int dim, Real Number>
void require_coarsenable(const MatrixFree<dim, Number>& matrix_free) {
  if (!matrix_free.has_space())
    throw Error("make_multigrid", "the MatrixFree was made from Views, which have no coarser levels. Make it from a ",
                "Space, or use Chebyshev or AlgebraicMultigrid.");
  const Constraints& constraints = matrix_free.constraints();
  const auto single = static_cast<GlobalIndex>(constraints.affine.size() + constraints.dirichlet_dofs.size());
  if (matrix_free.context().communicator().max(single) > 0)
    throw Error("make_multigrid", "constraints on single DoFs have no meaning on coarser levels. Give Dirichlet ",
                "boundaries by id, or use Chebyshev or AlgebraicMultigrid.");
}

}  // namespace

template <int dim, Real Level, Real Number>
Multigrid<Number> build_multigrid(const MatrixFree<dim, Number>& matrix_free, const LevelFactory<dim, Level>& on_level,
                                  const LevelFactory<dim, double>& on_coarsest, const MultigridOptions& options) {
  const Region region("hexfree::make_multigrid");
  require_coarsenable(matrix_free);
  const auto cycle = std::make_shared<VCycle<Level, Number>>();
  cycle->finest = matrix_free.engine();
  MatrixFree<dim, Level> fine(matrix_free, level_options(matrix_free.options(), matrix_free.space()));
  if (!std::is_same_v<Level, Number>) cycle->low_x = cycle->low_b = fine.make_vector();

  ChebyshevOptions smoother = options.smoother;
  for (bool new_mesh = true;;) {
    const Space<dim> space = fine.space();
    cycle->levels.push_back({space.degree(), space.mesh().global_cells(), space.global_size()});
    const bool same_mesh = space.degree() > 1;
    if (!same_mesh && !(space.mesh().can_coarsen() && space.global_size() > options.coarse_size)) break;

    const Space<dim> next(same_mesh ? space.mesh() : space.mesh().coarsened(),
                          {std::max(1, space.degree() / 2), space.components()});
    const MatrixFree<dim, Level> coarse(next, matrix_free.constraints(), level_options(matrix_free.options(), next),
                                        same_mesh ? fine.engine()->layout().maps : nullptr);
    const Operator<Level> A = on_level(fine);
    if (new_mesh && options.follow_stretch) smoother = smoother_for(space.mesh(), options.smoother);
    cycle->smoothing_steps.push_back(smoother.degree);
    cycle->smoothed.push_back(
        {A, Chebyshev<Level>(A, A.diagonal(), smoother),
         Transfer<Level>(fine.engine()->layout(), coarse.engine()->layout(), coarse_cover(space, next)),
         fine.make_vector(), coarse.make_vector(), coarse.make_vector()});
    const SmoothedLevel<Level>& level = cycle->smoothed.back();
    // The smoother holds the inverse diagonal and two more vectors.
    cycle->bytes += A.memory_consumption() + level.transfer.bytes() + 4 * level.product.memory_consumption() +
                    2 * level.coarse_b.memory_consumption();
    fine = coarse;
    new_mesh = !same_mesh;
  }

  MatrixFreeOptions for_assembly = matrix_free.options();
  for_assembly.quadrature = gauss(2);
  const MatrixFree<dim, double> coarsest(fine, for_assembly);
  set_up_coarsest(coarsest, on_coarsest(coarsest).assemble(), options, *cycle);
  cycle->bytes += 2 * cycle->low_b.memory_consumption();

  // A GPU loads a kernel at its first launch, which belongs to the set-up. A user's solver may count its calls.
  if (!options.coarse_solver) {
    Vector<Number> x = matrix_free.make_vector();
    cycle->apply(matrix_free.make_vector(), x);
  }
  return Multigrid<Number>(cycle);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define HEXFREE_INSTANTIATE(dim, Level, Number)                                           \
  template Multigrid<Number> build_multigrid<dim, Level>(const MatrixFree<dim, Number>&,  \
                                                         const LevelFactory<dim, Level>&, \
                                                         const LevelFactory<dim, double>&, const MultigridOptions&);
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
