#include <algorithm>
#include <cstdint>
#include <vector>

#include <hexfree/fem/multigrid/detail/levels/coarse_cover.hpp>

#include "fem/comparisons.hpp"

namespace hexfree::test {
namespace {

template <int dim>
detail::CoarseCover cover_of(const Space<dim>& fine, const Space<dim>& coarse) {
  return detail::coarse_cover(*detail::internals(fine), *detail::internals(coarse));
}

/// Each listed DoF must lie at its node of the cell that the cover says contains the fine one.
template <int dim>
void expect_cover(const Space<dim>& fine, const Space<dim>& coarse) {
  const detail::CoarseCover cover = cover_of(fine, coarse);

  const std::vector<Coordinates<dim>> positions = gathered(coarse.owned_node_coordinates());
  const std::vector<double> points = detail::lagrange_nodes(coarse.degree());
  const int n = coarse.degree() + 1;
  const std::vector<LocalIndex> dofs = detail::to_host(world(), cover.dof_indices);
  const std::vector<HangingCode> codes = detail::to_host(world(), cover.hanging_codes);
  const std::vector<std::int8_t> child = detail::to_host(world(), cover.child);
  auto dof = dofs.begin();
  double worst = 0;
  for (LocalIndex cell = 0; cell < fine.mesh().local_cells(); ++cell)
    for (int i = 0; i < coarse.components() * power(n, dim); ++i) {
      const int node = i % power(n, dim);
      const HangingCode code = codes.empty() ? 0 : codes[cell];
      Coordinates<dim> x = reference_node<dim>(points, node);
      for (int d = 0; d < dim; ++d) {
        if (detail::node_hangs(code, dim, n - 1, node)) x[d] = 2 * x[d] - (code >> d & 1);
        if (child[cell] >= 0) x[d] = 2 * x[d] - (child[cell] >> d & 1);
      }
      const GlobalIndex global = cover.partitioner->local_to_global(*dof++);
      EXPECT_EQ(global % coarse.components(), i / power(n, dim));
      worst = std::max(worst, distance(fine.mesh().map(cell, x), positions[global / coarse.components()]));
    }
  EXPECT_LT(worst, 1e-14);
  EXPECT_EQ(cover.partitioner->owned_size(), coarse.partitioner()->owned_size());
}

template <int dim>
void expect_covers_of_all_levels(Mesh<dim> mesh) {
  expect_cover(Space(mesh, {3, 2}), Space(mesh, {1, 2}));
  for (; mesh.can_coarsen(); mesh = coarser(mesh)) expect_cover(Space(mesh, {2, 2}), Space(coarser(mesh), {2, 2}));
}

TEST(CoarseCover, FindsTheContainingCellsOfUniformMeshes) {
  expect_covers_of_all_levels(cube<1>(world(), 3).refined(2));
  expect_covers_of_all_levels(cube<3>(world()).refined(2));
  expect_covers_of_all_levels(Mesh(world(), grid<2>(3, 1)).refined(2));
}

TEST(CoarseCover, FindsTheContainingCellsOfAdaptedMeshes) {
  SKIP_WITHOUT_P4EST();
  expect_covers_of_all_levels(randomly_adapted(Mesh(world(), grid<2>(3, 1)), 6, 1));
  expect_covers_of_all_levels(randomly_adapted(Mesh(world(), grid<3>(2, 2)), 3, 2));
}

TEST(CoarseCover, SharesThePartitionerOnOneMeshAndRefusesAnUnrelatedOne) {
  const Mesh mesh = cube<2>(world()).refined(2);
  const Space fine(mesh, {.degree = 2});
  const Space coarse(mesh);

  EXPECT_EQ(cover_of(fine, coarse).partitioner, coarse.partitioner());
  EXPECT_THAT(error_of([&] { cover_of(fine, Space(cube<2>(world(), 2))); }), HasSubstr("neither"));
  EXPECT_THAT(error_of([&] { cover_of(fine, Space(cube<2>(world(), 3))); }), HasSubstr("neither"));
  EXPECT_THAT(error_of([&] { cover_of(fine, Space(mesh, {1, 2})); }), HasSubstr("components"));
}

}  // namespace
}  // namespace hexfree::test
