#include <hexfree/fem/multigrid/detail/levels.hpp>

#include <algorithm>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/fem/multigrid/detail/level_smoother.hpp>
#include <hexfree/fem/operators/fields.hpp>

namespace hexfree {
namespace detail {
namespace {

template <int dim, Real Number>
void require_coarsenable(const MatrixFree<dim, Number>& matrix_free) {
  const Communicator& comm = matrix_free.context().communicator();  // Throws if it holds nothing.
  if (!matrix_free.has_space())
    throw Error("make_multigrid", "the MatrixFree was made from Views, which have no coarser levels. Make it from a ",
                "Space, or use Chebyshev or AlgebraicMultigrid.");
  const Constraints& constraints = matrix_free.constraints();
  const auto single = static_cast<GlobalIndex>(constraints.affine.size() + constraints.dirichlet_dofs.size());
  if (comm.max(single) > 0)
    throw Error("make_multigrid", "constraints on single DoFs have no meaning on coarser levels. Give Dirichlet ",
                "boundaries by id, or use Chebyshev or AlgebraicMultigrid.");
}

MatrixFreeOptions level_options(MatrixFreeOptions options, const DofMap& dofs) {
  options.quadrature = gauss(dofs.element.degree + 1);
  const GlobalIndex entries = GlobalIndex{dofs.cells->size} * dofs.element.entries_per_cell();
  if (options.scatter == Scatter::colored &&
      dofs.context().communicator().max(entries) < tuning::most_entries_for_two_passes)
    options.scatter = Scatter::two_pass;
  return options;
}

/// One level's MatrixFree. It shares what it can with `finer`, the restriction of the level above.
template <Real Level, int dim, Real Number>
MatrixFree<dim, Level> on_level(const MatrixFree<dim, Number>& finest, const Space<dim>& space,
                                const std::shared_ptr<const Restriction>& finer) {
  const MatrixFreeOptions options = level_options(finest.options(), *internals(space));
  if (internals(space) == internals(finest.space())) return {finest, options};
  return Access::make<MatrixFree<dim, Level>>(space, finest.constraints(), options, finer);
}

template <int dim>
struct Position {
  KOKKOS_FUNCTION Tensor<double, dim> operator()(const Tensor<double, dim>& x) const { return x; }
};

/// The rotation in the plane of the directions a and b, about a point.
void write_rotation(const Vector<double>& positions, int dim, int a, int b, const Point3& centre,
                    Vector<double>& mode) {
  const double* x = positions.data();
  double* out = mode.data();
  const double centre_a = centre[a];
  const double centre_b = centre[b];
  for_each_index(
      positions.context(), "hexfree::Multigrid::rotation", positions.owned_size() / dim,
      KOKKOS_LAMBDA(LocalIndex node) {
        out[node * dim + a] = x[node * dim + b] - centre_b;
        out[node * dim + b] = centre_a - x[node * dim + a];
      });
}

/// A vector that is 1 in one component of each node.
void select_component(int dim, int component, Vector<double>& vector) {
  double* out = vector.data();
  for_each_index(
      vector.context(), "hexfree::Multigrid::component", vector.owned_size(),
      KOKKOS_LAMBDA(LocalIndex dof) { out[dof] = dof % dim == component ? 1 : 0; });
}

/// About the mean of the nodes.
template <int dim>
std::vector<Vector<double>> rotations_of(const MatrixFree<dim, double>& level) {
  std::vector<Vector<double>> modes;
  if (dim == 1 || level.components() != dim) return modes;
  Vector<double> positions = level.make_vector();
  interpolate(level, Position<dim>{}, positions);
  Vector<double> component = level.make_vector();
  Point3 centre{};
  for (int d = 0; d < dim; ++d) {
    select_component(dim, d, component);
    centre[d] = positions.dot(component) * dim / static_cast<double>(positions.size());
  }
  for (int a = 0; a < dim; ++a)
    for (int b = 0; b < a; ++b) write_rotation(positions, dim, a, b, centre, modes.emplace_back(level.make_vector()));
  return modes;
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
  require_coarsenable(finest);
  require_same_on_all_ranks(finest.context().communicator(), "make_multigrid", {{"coarse_size", options.coarse_size}});
  for (Space<dim> space = finest.space();;) {
    spaces.push_back(space);
    levels.push_back({space.degree(), space.mesh().global_cells(), space.global_size()});
    const bool same_mesh = space.degree() > 1;
    if (!same_mesh && !(space.mesh().can_coarsen() && space.global_size() > options.coarse_size)) break;
    space = Space<dim>(same_mesh ? space.mesh() : space.mesh().coarsened(),
                       {std::max(1, space.degree() / 2), space.components()});
  }
  coarsest = on_level<double>(finest, spaces.back(), internals(finest)->shared_restriction());
}

template <int dim, Real Number>
template <Real Level>
const PreciseLevels<dim, Level>& Hierarchy<dim, Number>::in_precision() const {
  auto& known = std::get<std::optional<PreciseLevels<dim, Level>>>(precise_);
  if (known) return *known;
  const Region region("hexfree::MultigridHierarchy::levels");
  PreciseLevels<dim, Level> result{{}, std::make_shared<CycleWorkspace<Level>>()};
  std::vector<ConstrainedDofs> fields;
  std::shared_ptr<const Restriction> finer;
  for (std::size_t k = 0; k + 1 < spaces.size(); ++k) {
    finer = internals(result.smoothed.emplace_back(on_level<Level>(finest, spaces[k], finer)))->shared_restriction();
    fields.push_back(finer->field());
  }
  fields.push_back(internals(coarsest)->restriction().field());

  const auto vector_on = [&](std::size_t k) {
    return Vector<Level>(finest.context(), fields[k].constraints->partitioner);
  };
  for (std::size_t k = 0; k + 1 < fields.size(); ++k)
    result.workspace->descents.push_back(
        {Transfer<Level>(fields[k], fields[k + 1]), vector_on(k), vector_on(k + 1), vector_on(k + 1)});
  if (!std::is_same_v<Level, Number>) {
    result.workspace->low_b = vector_on(0);
    result.workspace->low_x = vector_on(0);
  }
  return known.emplace(std::move(result));
}

template <int dim, Real Number>
const std::vector<int>& Hierarchy<dim, Number>::steps_for_stretch() const {
  if (steps_) return *steps_;
  std::vector<int> steps;
  for (std::size_t k = 0; k + 1 < spaces.size(); ++k) {
    const bool same_mesh = k > 0 && spaces[k - 1].degree() > 1;
    steps.push_back(same_mesh ? steps.back() : smoothing_steps(*internals(spaces[k])->cells));
  }
  return steps_.emplace(std::move(steps));
}

template <int dim, Real Number>
const std::vector<Vector<double>>& Hierarchy<dim, Number>::rotations() const {
  if (!rotations_) rotations_ = rotations_of(coarsest);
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
