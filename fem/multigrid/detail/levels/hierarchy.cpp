#include <hexfree/fem/multigrid/detail/levels/levels.hpp>

#include <algorithm>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/mesh/detail/cells/merging.hpp>
#include <hexfree/fem/multigrid/detail/data/point_origins.hpp>
#include <hexfree/fem/multigrid/detail/levels/coarse_constraints.hpp>
#include <hexfree/fem/multigrid/detail/levels/lower_degree.hpp>
#include <hexfree/fem/multigrid/detail/smoothers/stretch.hpp>
#include <hexfree/fem/operators/rigid_body_modes.hpp>
#include <hexfree/fem/space/detail/interleaving.hpp>

namespace hexfree {
namespace detail {
namespace {

/// Whether the constraints go beyond Dirichlet boundaries, on any rank.
template <int dim, Real Number>
bool has_single_constraints(const MatrixFree<dim, Number>& matrix_free) {
  const Constraints& constraints = matrix_free.constraints();
  const bool has_some = !constraints.affine.empty() || !constraints.dirichlet_dofs.empty();
  return !matrix_free.has_space() || matrix_free.context().communicator().max(int{has_some}) > 0;
}

/// The level below, or nothing if this one is the coarsest. Its constraints are left to the caller.
template <int dim>
std::optional<LevelSpace<dim>> coarser_space(const LevelSpace<dim>& level, const HierarchyOptions& options) {
  const DofMap& dofs = *level.field.dofs;
  const int degree = dofs.element.degree;
  if (!level.space) {
    // The algebraic multigrid finds a node's components by their indices.
    if (degree == 1 && interleaves_components(dofs)) return {};
    return LevelSpace<dim>{{}, {lower_degree(dofs), nullptr}};
  }
  Mesh<dim> mesh = level.space->mesh();
  if (degree == 1) {
    if (!mesh.can_coarsen() || level.space->global_size() <= options.coarse_size) return {};
    mesh = Access::make<Mesh<dim>>(mesh.context(), coarsen_everywhere(*dofs.cells));
  }
  const Space<dim> space(mesh, {std::max(1, degree / 2), dofs.element.components});
  return LevelSpace<dim>{space, {internals(space), nullptr}};
}

/// Degree + 1 Gauss points. The finest level keeps a Gauss-Lobatto rule of that size, whose operator differs too much
/// from theirs to be smoothed by it.
template <int dim, Real Number>
Quadrature level_rule(const MatrixFree<dim, Number>& finest, const DofMap& dofs) {
  const int size = dofs.element.degree + 1;
  const bool is_finest = &dofs == &internals(finest)->dofs();
  return is_finest && finest.quadrature() == gauss_lobatto(size) ? gauss_lobatto(size) : gauss(size);
}

/// One level's MatrixFree. It shares what it can with `finer`, the restriction of the level above.
template <Real Level, int dim, Real Number>
MatrixFree<dim, Level> on_level(const MatrixFree<dim, Number>& finest, const LevelSpace<dim>& level,
                                const std::shared_ptr<const Restriction>& finer) {
  const DofMap& dofs = *level.field.dofs;
  MatrixFreeOptions options = finest.options();
  options.quadrature = level_rule(finest, dofs);
  const GlobalIndex entries = GlobalIndex{dofs.cells->size} * dofs.element.entries_per_cell();
  if (options.scatter == Scatter::colored &&
      dofs.context().communicator().max(entries) < tuning::most_entries_for_two_passes)
    options.scatter = Scatter::two_pass;
  const auto engine = std::make_shared<Engine<Level>>(level.field, options, finer);
  engine->takes_gauss_kernels = true;
  engine->finest_points = level.finest_points;
  return Access::make<MatrixFree<dim, Level>>(level.space, Constraints{finest.constraints().boundaries},
                                              std::shared_ptr<const Engine<Level>>(engine));
}

}  // namespace

template <Real Level>
std::size_t CycleWorkspace<Level>::bytes() const {
  std::size_t sum = 2 * low_b.memory_consumption();
  for (const Descent<Level>& descent : descents)
    sum += descent.transfer.bytes() + descent.product.memory_consumption() + 2 * descent.coarse_b.memory_consumption();
  return sum;
}

template <int dim, Real Number>
Hierarchy<dim, Number>::Hierarchy(const MatrixFree<dim, Number>& matrix_free, const HierarchyOptions& given)
    : finest(matrix_free), options(given) {
  const Region region("hexfree::MultigridHierarchy");
  require_same_on_all_ranks(finest.context().communicator(), "make_multigrid", {{"coarse_size", options.coarse_size}});
  const bool derives_constraints = has_single_constraints(finest);
  const Constraints boundaries{finest.constraints().boundaries};
  spaces.push_back(
      {finest.has_space() ? std::optional(finest.space()) : std::nullopt, internals(finest)->restriction().field()});
  while (std::optional<LevelSpace<dim>> next = coarser_space(spaces.back(), options)) {
    const DofMap& dofs = *next->field.dofs;
    next->field.constraints = derives_constraints ? coarse_constraints(spaces.back().field, dofs, boundaries)
                                                  : std::make_shared<const LocalConstraints>(dofs, boundaries);
    spaces.push_back(*next);
  }
  for (std::size_t k = 0; k < spaces.size(); ++k) {
    const DofMap& dofs = *spaces[k].field.dofs;
    if (const Quadrature rule = level_rule(finest, dofs); dofs.cells != spaces.front().field.dofs->cells)
      spaces[k].finest_points =
          origins_on_coarser_cells(spaces[k - 1].finest_points, *spaces[k - 1].field.dofs->cells, *dofs.cells);
    else
      spaces[k].finest_points = origins_on_finest_cells(*dofs.cells, finest.quadrature(), rule);
    levels.push_back({dofs.element.degree, finest.context().communicator().template sum<GlobalIndex>(dofs.cells->size),
                      dofs.partitioner->global_size()});
  }
  coarsest = on_level<double>(finest, spaces.back(), internals(finest)->shared_restriction());
}

template <int dim, Real Number>
template <Real Level>
const PreciseLevels<dim, Level>& Hierarchy<dim, Number>::in_precision() const {
  auto& known = std::get<std::optional<PreciseLevels<dim, Level>>>(precise_);
  if (known) return *known;
  const Recycling none(nullptr);  // The hierarchy outlives the update that first asks for a part.
  const Region region("hexfree::MultigridHierarchy::levels");
  PreciseLevels<dim, Level> result{{}, std::make_shared<CycleWorkspace<Level>>()};
  std::shared_ptr<const Restriction> finer = internals(finest)->shared_restriction();
  for (std::size_t k = 0; k + 1 < spaces.size(); ++k)
    finer = internals(result.smoothed.emplace_back(on_level<Level>(finest, spaces[k], finer)))->shared_restriction();

  const auto vector_on = [&](std::size_t k) {
    return Vector<Level>(finest.context(), spaces[k].field.constraints->partitioner);
  };
  for (std::size_t k = 0; k + 1 < spaces.size(); ++k)
    result.workspace->descents.push_back(
        {Transfer<Level>(spaces[k].field, spaces[k + 1].field), vector_on(k), vector_on(k + 1), vector_on(k + 1)});
  if (!std::is_same_v<Level, Number>) {
    result.workspace->low_b = vector_on(0);
    result.workspace->low_x = vector_on(0);
  }
  return known.emplace(std::move(result));
}

template <int dim, Real Number>
const std::vector<int>& Hierarchy<dim, Number>::steps_for_stretch() const {
  if (steps_) return *steps_;
  const Recycling none(nullptr);
  std::vector<int> steps;
  for (std::size_t k = 0; k + 1 < spaces.size(); ++k) {
    const bool same_mesh = k > 0 && levels[k - 1].degree > 1;
    steps.push_back(same_mesh ? steps.back() : smoothing_steps(*spaces[k].field.dofs->cells));
  }
  return steps_.emplace(std::move(steps));
}

template <int dim, Real Number>
const std::vector<Vector<double>>& Hierarchy<dim, Number>::rotations() const {
  const Recycling none(nullptr);
  if (!rotations_) rotations_ = rotations_of(*spaces.back().field.dofs, spaces.back().field.constraints->partitioner);
  return *rotations_;
}

}  // namespace detail

template <int dim, Real Number>
MultigridHierarchy<dim, Number>::MultigridHierarchy(const MatrixFree<dim, Number>& matrix_free,
                                                    const HierarchyOptions& options)
    : hierarchy_(std::make_shared<const detail::Hierarchy<dim, Number>>(matrix_free, options)) {}

template <int dim, Real Number>
const MatrixFree<dim, Number>& MultigridHierarchy<dim, Number>::matrix_free() const {
  return hierarchy_->finest;
}

template <int dim, Real Number>
const std::vector<MultigridLevel>& MultigridHierarchy<dim, Number>::levels() const {
  return hierarchy_->levels;
}

template struct detail::CycleWorkspace<float>;
template struct detail::CycleWorkspace<double>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define HEXFREE_INSTANTIATE(dim, Number)          \
  template class detail::Hierarchy<dim, Number>;  \
  template class MultigridHierarchy<dim, Number>; \
  template const detail::PreciseLevels<dim, float>& detail::Hierarchy<dim, Number>::in_precision<float>() const;
#define HEXFREE_INSTANTIATE_IN(dim) \
  HEXFREE_INSTANTIATE(dim, float)   \
  HEXFREE_INSTANTIATE(dim, double)  \
  template const detail::PreciseLevels<dim, double>& detail::Hierarchy<dim, double>::in_precision<double>() const;
// NOLINTEND(bugprone-macro-parentheses)
HEXFREE_INSTANTIATE_IN(1)
HEXFREE_INSTANTIATE_IN(2)
HEXFREE_INSTANTIATE_IN(3)
#undef HEXFREE_INSTANTIATE_IN
#undef HEXFREE_INSTANTIATE

}  // namespace hexfree
