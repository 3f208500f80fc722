#include <algorithm>
#include <cmath>
#include <vector>

#include "fem/mesh/test_meshes.hpp"

namespace hexfree::test {
namespace {

using testing::HasSubstr;

template <int dim>
void expect_grid_numbering(const Mesh<dim>& mesh, int cells_per_side, SpaceOptions options, int periodic = 0) {
  SCOPED_TRACE(
      detail::join(dim, "D, ", cells_per_side, " cells a side, degree ", options.degree, ", periodic in ", periodic));
  const Space space(mesh, options);
  const int steps = cells_per_side * options.degree;

  EXPECT_EQ(space.global_size(), power(steps, periodic) * power(steps + 1, dim - periodic) * options.components);
  EXPECT_LT(worst_node_distance(space, periodic), 1e-14);
  EXPECT_EQ(repeated_nodes(space, periodic), 0U);
}

TEST(Space, NumbersEachNodeOnceInEveryOrientation) {
  for (int degree = 1; degree <= 4; ++degree) {
    expect_grid_numbering(Mesh(world(), grid<1>(5, degree)).refined(), 10, {degree, 2});
    expect_grid_numbering(Mesh(world(), grid<2>(5, degree)).refined(2), 20, {degree, 3});
    expect_grid_numbering(Mesh(world(), grid<3>(4, degree)), 4, {degree});
    expect_grid_numbering(Mesh(world(), grid<3>(4, degree)).refined(), 8, {degree});
  }
  expect_grid_numbering(Mesh(world(), grid<3>(2, 9)), 2, {max_degree});
}

TEST(Space, NumbersGeneratedCubes) {
  for (int degree = 1; degree <= 3; ++degree) {
    expect_grid_numbering(cube<1>(world(), 300), 300, {degree});
    expect_grid_numbering(warped_cube<2>(world(), 19), 19, {degree});
    expect_grid_numbering(warped_cube<3>(world(), 7), 7, {degree});
    expect_grid_numbering(cube<3>(world()).refined(3), 8, {degree});
  }
}

TEST(Space, WorksWithMoreRanksThanCells) {
  expect_grid_numbering(cube<3>(world()), 1, {3, 2});
  expect_grid_numbering(Mesh(world(), grid<1>(1)).refined(), 2, {2});
}

TEST(Space, NumbersCellsThatStayWhereTheyWereGiven) {
  const Mesh mesh(world(), grid<3>(3, 7), {.partition = Partition::as_given});

  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell)
    EXPECT_EQ(mesh.material_id(cell), world().rank() + cell * world().ranks());
  expect_grid_numbering(mesh, 3, {3});
  expect_grid_numbering(mesh.refined(), 6, {1});
}

TEST(Space, JoinsPeriodicFacesAlsoOneCellAcross) {
  for (const int n : {1, 2, 3})
    for (const int degree : {1, 2, 4}) {
      expect_grid_numbering(periodic_in(Mesh(world(), grid<1>(n, degree)), 1), n, {degree}, 1);
      expect_grid_numbering(periodic_in(Mesh(world(), grid<2>(n, degree)).refined(), 2), 2 * n, {degree}, 2);
      for (int directions = 1; directions <= 3; ++directions) {
        const Mesh mesh = periodic_in(Mesh(world(), grid<3>(n, degree + directions)), directions);
        expect_grid_numbering(mesh, n, {degree}, directions);
        if (n == 1) expect_grid_numbering(mesh.refined(), 2, {degree}, directions);
      }
    }
}

TEST(Space, JoinsFacesByPeriodicLinks) {
  for (const int n : {1, 3}) {
    CellList<3> list = grid<3>(n);
    for (int d = 0; d < 2 && world().rank() == world().ranks() - 1; ++d) {
      list.periodic.emplace_back();
      for (int vertex = 0; vertex < power(n + 1, 3); ++vertex)
        if (vertex / power(n + 1, d) % (n + 1) == 0)
          list.periodic.back().vertices.emplace_back(vertex, vertex + n * power(n + 1, d));
    }

    const Mesh mesh(world(), list);

    EXPECT_THAT(mesh.boundary_ids(), testing::ElementsAre(5, 6));
    expect_grid_numbering(mesh, n, {3}, 2);
  }
}

TEST(Space, JoinsFacesByARotation) {
  const auto turn = [](const Coordinates<3>& x) { return Coordinates<3>{x[1], -x[0], x[2]}; };

  const Space space(Mesh(world(), grid<3>(2, 3)).periodic(1, 3, turn), {.degree = 3});

  EXPECT_EQ(space.global_size(), 7 * 7 * 7 - 6 * 7);  // The axis meets itself.
}

TEST(Space, SharesAVertexBetweenManyCells) {
  constexpr int count = 1000;
  CellList<2> fan;
  for (int cell = world().rank(); cell < count; cell += world().ranks())
    for (const int k : {-1, 2 * cell, (2 * cell + 2) % (2 * count), 2 * cell + 1}) {
      const double radius = k < 0 ? 0 : 1 + k % 2;
      fan.vertices.push_back(k);
      fan.nodes.insert(fan.nodes.end(), {radius * std::cos(M_PI * k / count), radius * std::sin(M_PI * k / count)});
    }

  const Space space(Mesh(world(), fan), {.degree = 2});

  EXPECT_EQ(space.global_size(), 1 + 6 * count);
  EXPECT_LT(worst_node_distance(space), 1e-14);
}

TEST(Space, PutsCellInteriorsLastFromDegreeThree) {
  const Space space(cube<2>(world(), 6), {.degree = 3});

  LocalIndex next = space.partitioner()->owned_size() - 4 * space.mesh().local_cells();
  for (LocalIndex cell = 0; cell < space.mesh().local_cells(); ++cell)
    for (const int node : {5, 6, 9, 10}) EXPECT_EQ(space.cell_dofs(cell)[node], next++);
}

TEST(Space, GivesEveryEighthCellConsecutiveNodesAtLowDegree) {
  const Space space(cube<2>(self(), 16), {.degree = 2});

  for (LocalIndex cell = 8; cell < 256; ++cell)
    for (const int node : {0, 4}) EXPECT_EQ(space.cell_dofs(cell)[node], space.cell_dofs(cell - 8)[node] + 1);
}

TEST(Space, ListsBoundaryFacesWithTheirIds) {
  const Mesh mesh = Mesh(world(), grid<3>(2, 5)).refined();

  const Space space_of_cells(mesh);
  const auto* cells = &host_cells(space_of_cells);

  EXPECT_EQ(gathered(cells->boundary_faces).size(), 6U * 16);
  for (const BoundaryFace& face : cells->boundary_faces) {
    Coordinates<3> reference{0.5, 0.5, 0.5};
    reference[face.face / 2] = face.face % 2;
    EXPECT_EQ(mesh.map(face.cell, reference)[(face.id - 1) / 2], (face.id - 1) % 2);
  }
}

template <int dim>
void expect_geometry_of_the_mesh(const Mesh<dim>& mesh) {
  const Space space_of_cells(mesh);
  const auto* cells = &host_cells(space_of_cells);
  const std::vector<double> points = detail::lagrange_nodes(mesh.geometry_degree());
  Coordinates<dim> origin{};
  std::vector<double> offsets(power(mesh.geometry_degree() + 1, dim) * dim);
  double worst = 0;
  for (LocalIndex cell = 0; cell < cells->size; ++cell) {
    cells->geometry(cell, origin.data(), offsets.data());
    for (int i = 0; i < static_cast<int>(offsets.size()); ++i)
      worst = std::max(worst, std::abs(origin[i % dim] + offsets[i] -
                                       mesh.map(cell, reference_node<dim>(points, i / dim))[i % dim]));
  }
  EXPECT_LT(worst, 1e-14);
}

TEST(Space, GivesTheEngineEachCellsMap) {
  expect_geometry_of_the_mesh(warped_cube<1>(world(), 3).refined(2));
  expect_geometry_of_the_mesh(warped_cube<3>(world(), 3));
  expect_geometry_of_the_mesh(warped_cube<3>(world(), 2).refined(2));
  expect_geometry_of_the_mesh(shell<2>(world(), 5).refined(2));
  expect_geometry_of_the_mesh(shell<3>(world(), 2).refined());
}

TEST(Space, KeepsTheDigitsOfTinyCells) {
  SKIP_WITHOUT_P4EST();
  for (const int degree : {1, 3}) {
    const auto shear = [](const Coordinates<2>& x) { return Coordinates<2>{0.7 * x[0] + 0.1 * x[1], 0.9 * x[1]}; };
    Forest forest(cube<2>(world()).transformed(shear, degree));
    for (int level = 0; level < 28; ++level) {
      const Mesh mesh = forest.mesh();
      std::vector<Mark> marks(mesh.local_cells(), Mark::keep);
      if (!marks.empty() && detail::internals(mesh)->range().end == mesh.global_cells()) marks.back() = Mark::refine;
      forest.adapt(marks);
    }

    const Space space(forest.mesh(), {.degree = 2});

    EXPECT_LT(worst_node_distance(space), 1e-14);
    Coordinates<2> origin{};
    std::vector<Coordinates<2>> offsets(power(degree + 1, 2));
    for (LocalIndex cell = 0; cell < space.mesh().local_cells(); ++cell) {
      host_cells(space).geometry(cell, origin.data(), offsets.front().data());
      EXPECT_NEAR(std::ldexp(offsets.back()[0], space.mesh().level(cell)), 0.8, 1e-13);
    }
    const std::vector<Mark> all(space.mesh().local_cells(), Mark::refine);
    EXPECT_THAT(error_of([&] { forest.adapt(all); }), HasSubstr("level 28, the limit"));
  }
}

TEST(Space, RefusesBadOptionsAndSizes) {
  const Mesh mesh = cube<3>(world()).refined(4);

  EXPECT_THAT(error_of([&] { return Space(mesh, {.degree = 0}); }), HasSubstr("degree is 0"));
  EXPECT_THAT(error_of([&] { return Space(mesh, {.degree = 11}); }), HasSubstr("degree is 11"));
  EXPECT_THAT(error_of([&] { return Space(mesh, {.components = 0}); }), HasSubstr("components is 0"));
  EXPECT_THAT(error_of([&] { return Space(mesh, {10, 2'000'000'000}); }), HasSubstr("limit of local indices"));
  EXPECT_THAT(error_of([&] { Space(mesh).cell_dofs(-1); }), HasSubstr("cell is -1"));
  if (world().ranks() == 1) return;
  EXPECT_THAT(error_of([&] { return Space(mesh, {.degree = 1 + world().rank()}); }), HasSubstr("on rank 0"));
  EXPECT_THAT(error_of([&] { return Space(mesh, {.components = 1 + world().rank()}); }),
              HasSubstr("components is 1 on rank 0, but 2 on rank 1"));
}

}  // namespace
}  // namespace hexfree::test
