#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/fem/mesh/detail/adapt/balance.hpp>

#include "fem/multigrid/problems.hpp"
#include "support/views.hpp"

namespace hexfree::test {

/// An application's arrays for a space, with the DoFs shuffled and dealt out evenly. So the components of a node lie
/// apart, and an owner need not even touch its DoF.
template <int dim>
MatrixFree<dim, double> shuffled_views(const Space<dim>& space, int unused = 0) {
  const detail::HostCells& cells = host_cells(space);
  std::vector<GlobalIndex> renamed(space.global_size() + unused);
  std::iota(renamed.begin(), renamed.end(), 0);
  std::shuffle(renamed.begin(), renamed.end(), std::mt19937(5));
  const IndexRange owned = detail::even_range(world().communicator(), std::ssize(renamed));
  std::vector<GlobalIndex> ghosts;
  std::vector<LocalIndex> local(cells.partitioner->local_size());
  for (LocalIndex dof = 0; dof < std::ssize(local); ++dof) {
    const GlobalIndex global = renamed[cells.partitioner->local_to_global(dof)];
    const bool is_ghost = global < owned.begin || global >= owned.end;
    local[dof] =
        static_cast<LocalIndex>(is_ghost ? owned.end - owned.begin + std::ssize(ghosts) : global - owned.begin);
    if (is_ghost) ghosts.push_back(global);
  }
  std::vector<LocalIndex> dofs;
  for (const LocalIndex dof : cells.dof_indices) dofs.push_back(local[dof]);
  std::vector<double> corners;
  for (LocalIndex cell = 0; cell < cells.size; ++cell)
    for (int vertex = 0; vertex < 1 << dim; ++vertex)
      for (const double x : space.mesh().map(cell, reference_node<dim>({0, 1}, vertex))) corners.push_back(x);
  std::vector<LocalIndex> fixed;
  const std::vector<Coordinates<dim>> nodes = space.owned_node_coordinates();
  for (LocalIndex dof = 0; dof < cells.partitioner->owned_size(); ++dof)
    if (nodes[dof / space.components()][0] < 1e-9) fixed.push_back(local[dof]);
  return {world(),
          {.degree = space.degree(),
           .components = space.components(),
           .partitioner = std::make_shared<Partitioner>(world().communicator(), owned.end - owned.begin, ghosts),
           .dof_indices = view_of(dofs),
           .nodes = view_of(corners),
           .dirichlet_dofs = view_of(fixed),
           .hanging_codes = view_of(cells.hanging_codes)}};
}

/// The levels of the arrays must be those of the space down to degree 1, and serve as well.
template <int dim, class Functor>
void expect_views_like_space(const Mesh<dim>& mesh, int degree, const Functor& physics) {
  SCOPED_TRACE(detail::join(dim, "D, degree ", degree));
  const int components = detail::components_of<Functor>();
  const MatrixFree<dim, double> of_space = held(mesh, degree, {1}, components);
  const MatrixFree<dim, double> of_views = shuffled_views(of_space.space());

  const Multigrid<double> multigrid = make_multigrid(of_views, physics);

  for (const MultigridLevel& level : multigrid.levels())
    EXPECT_EQ(level.dofs, Space<dim>(mesh, {level.degree, components}).global_size());
  EXPECT_EQ(multigrid.levels().back().degree, 1);
  const int expected = iterations(of_space, physics, {.coarse_size = of_space.space().global_size()});
  EXPECT_LE(expected, 25);
  EXPECT_LE(iterations(make_operator(of_views, physics), multigrid), std::max(expected + 1, degree == 1 ? 8 : 0));
}

TEST(AnyCells, OwnViewsGetTheLevelsOfTheirSpace) {
  for (const int degree : builtin_degrees()) {
    expect_views_like_space(cube<1>(world(), 5), degree, Laplace{});
    expect_views_like_space(Mesh<2>(world(), grid<2>(4, 1)), degree, LinearElasticity<2>{1, 1});
    if (degree <= 5) expect_views_like_space(Mesh<3>(world(), grid<3>(3, 2)), degree, Laplace{});
    if (degree > 5 || !has_p4est()) continue;
    expect_views_like_space(randomly_adapted(Mesh<2>(world(), grid<2>(4, 3)), 3, 1), degree, Laplace{});
    expect_views_like_space(randomly_adapted(Mesh<3>(world(), grid<3>(2, 4)), 2, 2), degree, Laplace{});
  }
}

TEST(AnyCells, OwnViewsOfThinCellsGetLinesThroughAllRanks) {
  SKIP_WITHOUT_DEGREE(3);
  const auto cells = shuffled_views(Space<2>(scaled(Mesh<2>(world(), grid<2>(12, 1)), {1, 1e-3}), {.degree = 3}));

  const Multigrid<double> multigrid = make_multigrid(cells, Laplace{});

  EXPECT_THAT(multigrid.smoothers(), testing::ElementsAre("lines"));
  EXPECT_LE(iterations(make_operator(cells, Laplace{}), multigrid), 8);
}

TEST(AnyCells, OwnViewsGiveTheAlgebraicLevelsTheirRotationsAndLines) {
  const LinearElasticity<2> physics{1, 1};
  const auto square = held(cube<2>(world(), 40), 1, {1}, 2);
  const auto thin = shuffled_views(Space<2>(scaled(cube<2>(world(), 40), {1e-3, 1}), {.components = 2}));
  const auto scalar = shuffled_views(Space<2>(scaled(cube<2>(world(), 40), {1, 1e-3})));

  EXPECT_LE(iterations(shuffled_views(square.space()), physics), iterations(square, physics));
  EXPECT_EQ(make_multigrid(square, physics).coarse_method(), "algebraic");
  EXPECT_EQ(make_multigrid(thin, physics).coarse_method(), "algebraic with lines");
  EXPECT_LE(iterations(thin, physics), 10);
  EXPECT_EQ(make_multigrid(scalar, Laplace{}).coarse_method(), "algebraic with lines");
  EXPECT_LE(iterations(scalar, Laplace{}), 12);
}

TEST(AnyCells, AFreeDofInNoCellIsNamedAsTheCause) {
  for (const int degree : builtin_degrees()) {
    const auto cells = shuffled_views(Space<2>(cube<2>(world(), 2), {.degree = degree}), 3);
    EXPECT_THAT(error_of([&] { make_multigrid(cells, Laplace{}); }),
                AllOf(HasSubstr("3 free DoFs"), HasSubstr("no cell")));
  }
}

TEST(AnyCells, TheLevelsOfADeepMeshShrinkEverywhere) {
  SKIP_WITHOUT_P4EST();
  Forest<2> forest(cube<2>(world()).refined(6));
  for (int round = 0; round < 14; ++round)
    adapt_by_midpoint(forest, [&](const Coordinates<2>& x) {
      return std::hypot(x[0] - 0.3, x[1] - 0.6) < std::exp2(-5 - round) ? Mark::refine : Mark::keep;
    });
  const auto cells = held(forest.mesh(), 1, {1});

  const Multigrid<double> multigrid = make_multigrid(cells, Laplace{});

  GlobalIndex all_levels = 0;
  for (const MultigridLevel& level : multigrid.levels()) all_levels += level.dofs;
  EXPECT_LT(all_levels, 1.7 * cells.space().global_size());
  EXPECT_LE(iterations(make_operator(cells, Laplace{}), multigrid), 7);
}

TEST(AnyCells, CoarserMeshesStayBalancedAndEndAtTheCoarseCells) {
  SKIP_WITHOUT_P4EST();
  const auto expect_balanced = [](auto mesh) {
    for (int rounds = detail::internals(mesh)->finest_level; rounds > 0; --rounds) {
      mesh = coarser(mesh);
      EXPECT_THAT(detail::unbalanced_cells(*detail::internals(mesh)), testing::IsEmpty());
    }
    EXPECT_FALSE(mesh.can_coarsen());
  };
  for (unsigned seed = 1; seed <= 3; ++seed) {
    expect_balanced(randomly_adapted(Mesh<2>(world(), grid<2>(3, seed)), 9, seed));
    expect_balanced(randomly_adapted(periodic_in(cube<3>(world(), 2), 3), 4, seed));
  }
}

TEST(AnyCells, AGaussLobattoRuleTakesNoMoreIterations) {
  for (const int degree : builtin_degrees()) {
    if (degree > 4) continue;
    const Space<3> space(warped_cube<3>(world(), 3).refined(degree == 1 ? 2 : 1), {.degree = degree});
    const MatrixFree<3, double> cells(space, dirichlet(space), {.quadrature = gauss_lobatto(degree + 1)});
    EXPECT_LE(iterations(cells, Laplace{}), 8) << degree;
  }
}

}  // namespace hexfree::test
