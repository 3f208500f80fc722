#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "fem/mesh/test_meshes.hpp"

namespace hexfree::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// Quadrilaterals from the vertices' positions, all given by the last rank.
CellList<2> quads(const std::vector<Coordinates<2>>& points, const std::vector<GlobalIndex>& vertices) {
  if (world().rank() != world().ranks() - 1) return {};
  CellList<2> list{.vertices = vertices, .source = "part.msh"};
  for (const GlobalIndex vertex : vertices)
    list.nodes.insert(list.nodes.end(), points[vertex].begin(), points[vertex].end());
  for (std::size_t cell = 0; cell < vertices.size() / 4; ++cell) list.tags.push_back(41 + static_cast<int>(cell));
  return list;
}

template <int dim>
std::string refusal_of(const CellList<dim>& list) {
  return error_of([&] { return Mesh(world(), list); });
}

/// The sum of the signed areas of the quadrilaterals through the cells' vertices.
double signed_area(const Mesh<2>& mesh) {
  double area = 0;
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) {
    const auto diagonal = [&](double x, int d) { return mesh.map(cell, {1 - x, 1})[d] - mesh.map(cell, {x, 0})[d]; };
    area += (diagonal(0, 0) * diagonal(1, 1) - diagonal(0, 1) * diagonal(1, 0)) / 2;
  }
  return world().communicator().sum(area);
}

template <int dim>
std::vector<Coordinates<dim>> midpoints(const Mesh<dim>& mesh) {
  std::vector<Coordinates<dim>> points(mesh.local_cells());
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) points[cell] = mesh.midpoint(cell);
  return points;
}

TEST(Mesh, OrdersCellsAlongTheMortonCurveOnAnyNumberOfRanks) {
  const std::vector<Coordinates<3>> expected = midpoints(cube<3>(self()).refined(2));

  EXPECT_EQ(gathered(midpoints(cube<3>(world(), 4))), expected);
  EXPECT_EQ(gathered(midpoints(cube<3>(world(), 2).refined())), expected);
  EXPECT_EQ(gathered(midpoints(Mesh(world(), grid<3>(4, 1)))), expected);
}

TEST(Mesh, SplitsCellsEvenlyAfterRefiningAndCoarsening) {
  const Mesh fine = cube<2>(world()).refined(3);
  const Mesh coarse = fine.coarsened();

  EXPECT_EQ(fine.local_cells(), (64 + world().ranks() - 1 - world().rank()) / world().ranks());
  EXPECT_EQ(coarse.local_cells(), (16 + world().ranks() - 1 - world().rank()) / world().ranks());
  EXPECT_EQ(coarse.level(0), 2);
  EXPECT_EQ(midpoints(coarse), midpoints(cube<2>(world(), 4)));
  EXPECT_FALSE(coarse.coarsened().coarsened().can_coarsen());
}

TEST(Mesh, ChildrenKeepTheirMaterial) {
  const Mesh mesh = Mesh(world(), grid<2>(3, 2)).refined(2);

  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) {
    const Coordinates<2> x = mesh.midpoint(cell);
    EXPECT_EQ(mesh.material_id(cell), static_cast<int>(3 * x[0]) + 3 * static_cast<int>(3 * x[1]));
  }
}

TEST(Mesh, WarpsOnlyTheInnerVertices) {
  const Mesh mesh = warped_cube<3>(self(), 2);

  EXPECT_LT(distance(mesh.map(0, {1, 1, 1}), {0.55, 0.46, 0.53}), 1e-15);
  EXPECT_LT(distance(mesh.map(7, {1, 0, 0}), {1, 0.5, 0.5}), 1e-15);
  EXPECT_THAT(mesh.boundary_ids(), ElementsAre(1, 2, 3, 4, 5, 6));
}

template <int dim>
void expect_shell(GlobalIndex nodes_at_degree_three) {
  const Space space(shell<dim>(world(), 3), {.degree = 3});

  EXPECT_EQ(space.mesh().global_cells(), 96);
  EXPECT_EQ(space.global_size(), nodes_at_degree_three);
  EXPECT_LT(worst_node_distance(space), 1e-14);
  EXPECT_THAT(space.mesh().boundary_ids(), ElementsAre(1, 2));
  for (const BoundaryFace& face : host_cells(space).boundary_faces) {
    Coordinates<dim> node{};
    node.fill(1.0 / 3);
    node[face.face / 2] = face.face % 2;
    const Coordinates<dim> x = space.mesh().map(face.cell, node);
    EXPECT_NEAR(std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0)), 0.5 * face.id, 1e-14);
  }
}

TEST(Mesh, ShellLiesBetweenItsSpheres) {
  expect_shell<2>(72 * 13);
  expect_shell<3>((6 * 144 + 2) * 4);
}

TEST(Mesh, MirrorsCellsOfNegativeOrientation) { EXPECT_NEAR(signed_area(Mesh(world(), grid<2>(4, 3))), 1, 1e-14); }

TEST(Mesh, TransformsByAFunctionAlsoOneThatMirrors) {
  for (const double sign : {1, -1}) {
    const auto bend = [sign](const Coordinates<2>& x) {
      return Coordinates<2>{sign * x[0], x[1] + x[0] * x[0] * x[0]};
    };

    const Space space(cube<2>(world(), 2).refined().transformed(bend, 3), {.degree = 3});

    EXPECT_NEAR(signed_area(space.mesh()), 1, 1e-14);
    EXPECT_LT(worst_node_distance(space), 1e-14);
    for (const BoundaryFace& face : host_cells(space).boundary_faces) {
      Coordinates<2> reference{0.3, 0.3};
      reference[face.face / 2] = face.face % 2;
      const Coordinates<2> x = space.mesh().map(face.cell, reference);
      EXPECT_NEAR(face.id <= 2 ? sign * x[0] : x[1] - std::pow(sign * x[0], 3), (face.id - 1) % 2, 1e-14);
    }
  }
}

TEST(Mesh, KeepsEveryIdOfAFaceAndIgnoresOtherFaces) {
  CellList<2> list = quads({{0, 0}, {1, 0}, {2, 0}, {0, 1}, {1, 1}, {2, 1}}, {0, 1, 3, 4, 1, 2, 4, 5});
  if (world().rank() == 0) {
    list.faces = {{{3, 0}, 9}, {{0, 3}, 4}, {{0, 3}, 9}, {{2, 5}, 4}, {{1, 4}, 7}, {{0, 5}, 8}};
    list.groups = {{1, 9, "inlet, left"}, {1, 4, "ends"}, {2, 9, "steel"}};
  }

  const Mesh mesh(world(), list);

  std::map<std::pair<double, int>, std::vector<int>> ids;
  const Space space_of_cells(mesh);
  const auto* cells = &host_cells(space_of_cells);
  for (const BoundaryFace& face : cells->boundary_faces)
    ids[{mesh.midpoint(face.cell)[0], face.face}].push_back(face.id);
  for (const auto& [place, found] : ids)
    EXPECT_EQ(found, (place.second == 0 ? std::vector{9, 4} : std::vector{place.second == 1 ? 4 : 0}));
  EXPECT_EQ(gathered(cells->boundary_faces).size(), 7U);
  EXPECT_THAT(mesh.boundary_ids(), ElementsAre(0, 4, 9));
  EXPECT_EQ(mesh.boundary_id("ends"), 4);
  EXPECT_EQ(mesh.refined().material_id("steel"), 9);
  EXPECT_THAT(error_of([&] { mesh.boundary_id("steel"); }), HasSubstr(R"(names are "ends", "inlet, left")"));
}

TEST(Mesh, JudgesCellsRelativeToTheirSize) {
  for (const Coordinates<2> place : {Coordinates<2>{1e-9, 0}, {1e9, 0}, {1e-4, 1e6}}) {
    const auto placed = [&](std::vector<Coordinates<2>> points) {
      for (Coordinates<2>& x : points) x = {place[1] + place[0] * x[0], place[1] + place[0] * x[1]};
      return quads(points, {0, 1, 2, 3});
    };

    EXPECT_EQ(refusal_of(placed({{0, 0}, {1, 0}, {0, 1}, {0.3, 0.7}})), "no error");  // An angle of 180 degrees.
    EXPECT_THAT(refusal_of(placed({{0, 0}, {1, 0}, {0, 1}, {0.3, 0.69}})), HasSubstr("part.msh: cell 41 is tangled"));
    EXPECT_THAT(refusal_of(placed({{0, 0}, {1, 0}, {1, 1}, {0, 1}})), HasSubstr("cell 41 is tangled"));
    EXPECT_THAT(refusal_of(placed({{0, 0}, {1, 1}, {2, 2}, {3, 3}})), HasSubstr("cell 41 is flat"));
  }
}

TEST(Mesh, RefusesCellsThatAreTangledOnlyInside) {
  const auto half_turn = [](const Coordinates<3>& x) {
    return Coordinates<3>{x[0] * (1 - 2 * x[2]), x[1] * (1 - 2 * x[2]), x[2]};
  };
  const auto wave = [](const Coordinates<1>& x) { return Coordinates<1>{x[0] + 0.4 * std::sin(2 * M_PI * x[0])}; };
  const auto fold = [](const Coordinates<1>& x) { return Coordinates<1>{std::abs(x[0] - 0.5)}; };
  const auto root = [](const Coordinates<1>& x) { return Coordinates<1>{std::sqrt(0.9 - x[0])}; };

  EXPECT_THAT(error_of([&] { cube<3>(world()).transformed(half_turn, 1); }), HasSubstr("(0.5, 0.5, 0.5) is tangled"));
  EXPECT_THAT(error_of([&] { cube<1>(world()).transformed(wave, 3); }), HasSubstr("is tangled"));
  EXPECT_THAT(error_of([&] { cube<1>(world(), 4).transformed(fold, 1); }), HasSubstr("folds the mesh"));
  EXPECT_THAT(error_of([&] { cube<1>(world(), 4).transformed(root, 1); }), HasSubstr("not finite at (1)"));
  EXPECT_THAT(error_of([&] { cube<1>(world()).transformed(wave, 11); }), HasSubstr("geometry_degree is 11"));
}

TEST(Mesh, RefusesCellsThatDoNotFitTogether) {
  const std::vector<Coordinates<2>> points{{0, 0}, {0, 1}, {1, 0}, {1, 1}, {-1, 0}, {-1, 1}, {2, 0}, {2, 1}, {NAN, 0}};

  EXPECT_THAT(refusal_of(quads(points, {0, 2, 1, 3, 4, 0, 5, 1, 0, 6, 1, 7})),
              HasSubstr("part.msh: the cells 41, 42 and 43 share one face"));
  EXPECT_THAT(refusal_of(quads(points, {0, 2, 1, 3, 0, 6, 1, 7})), HasSubstr("the cells 41 and 42 overlap"));
  EXPECT_THAT(refusal_of(quads(points, {0, 2, 1, 3, 2, 8, 3, 7})), AllOf(HasSubstr("cell 42"), HasSubstr("finite")));
  EXPECT_THAT(refusal_of(quads(points, {0, 2, 1, 1})), HasSubstr("cell 41 lists the vertex 1 twice"));
}

TEST(Mesh, RefusesListsOfTheWrongLength) {
  const auto refusal_after = [](const auto& change) {
    CellList<2> list = grid<2>(3);
    if (world().rank() == world().ranks() - 1) change(list);
    return refusal_of(list);
  };

  EXPECT_THAT(refusal_after([](auto& list) { list.vertices.push_back(0); }), HasSubstr("vertices has"));
  EXPECT_THAT(refusal_after([](auto& list) { list.nodes.pop_back(); }), HasSubstr("nodes has"));
  EXPECT_THAT(refusal_after([](auto& list) { list.material_ids.push_back(0); }), HasSubstr("material_ids has"));
  EXPECT_THAT(refusal_after([](auto& list) { list.tags = {1}; }), HasSubstr("tags has"));
  EXPECT_THAT(refusal_after([](auto& list) { list.geometry_degree = 0; }), HasSubstr("geometry_degree is 0"));
  EXPECT_THAT(refusal_of(CellList<2>()), HasSubstr("no rank gives a cell"));
}

TEST(Mesh, ABoxHasItsSizesItsCellsAndTheBoundaryIdsOfTheCube) {
  const Mesh mesh = box<3>(world(), {6, 1, 0.5}, {3, 1, 2});

  std::vector<Coordinates<3>> centres = gathered(midpoints(mesh));

  std::sort(centres.begin(), centres.end());
  ASSERT_EQ(centres.size(), 6U);
  for (int cell = 0; cell < 6; ++cell)
    EXPECT_LT(distance(centres[cell], {1.0 + (cell & 6), 0.5, 0.125 + 0.25 * (cell & 1)}), 1e-15);
  EXPECT_EQ(Space(mesh).global_size(), 4 * 2 * 3);
  EXPECT_EQ(Space(mesh.periodic(1, 2)).global_size(), 3 * 2 * 3);
  EXPECT_EQ(Space(mesh.periodic(5, 6)).global_size(), 4 * 2 * 2);
  EXPECT_THAT(error_of([] { box<2>(world(), {1, -2}, {1, 1}); }), HasSubstr("sizes[1] is -2"));
  EXPECT_THAT(error_of([] { box<2>(world(), {1, 2}, {3}); }), HasSubstr("cells[1] is 0"));
  EXPECT_THAT(error_of([] { box<2>(world(), {1, 2}, {1, GlobalIndex{1} << 40}); }), HasSubstr("limit"));
}

TEST(Mesh, RefusesSizesPastItsLimitsAtOnce) {
  const Mesh mesh = cube<3>(world(), 2);

  for (const int times : {12, 18, 20, std::numeric_limits<int>::max()})
    EXPECT_THAT(error_of([&] { mesh.refined(times); }), HasSubstr("limit"));
  EXPECT_THAT(error_of([] { cube<3>(world(), GlobalIndex{1} << 40); }), HasSubstr("limit"));
  EXPECT_THAT(error_of([] { cube<3>(world(), 0); }), HasSubstr("cells_per_side is 0"));
  EXPECT_THAT(error_of([] { shell<1>(world(), 2); }), HasSubstr("dim is 1"));
  EXPECT_THAT(error_of([&] { mesh.refined(-1); }), HasSubstr("times is -1"));
  EXPECT_THAT(error_of([&] { mesh.coarsened(); }), HasSubstr("no refined cell"));
  EXPECT_THAT(error_of([&] { mesh.level(8); }), HasSubstr("cell is 8"));
}

TEST(Mesh, RefusesPeriodicBoundariesThatDoNotMatch) {
  const Mesh mesh = cube<2>(world(), 2);
  const auto skew = [](const Coordinates<2>& x) {
    return Coordinates<2>{x[0], x[1] + 1e-3 * x[0] * x[1] * (1 - x[1])};
  };

  EXPECT_THAT(error_of([&] { mesh.periodic(1, 3); }), HasSubstr("do not match"));
  EXPECT_THAT(error_of([&] { mesh.transformed(skew, 1).periodic(1, 2); }), HasSubstr("do not match"));
  EXPECT_THAT(error_of([&] { mesh.periodic(1, 7); }), HasSubstr("id_b is 7"));
  EXPECT_THAT(error_of([&] { mesh.periodic(1, 1); }), HasSubstr("both 1"));
  EXPECT_THAT(error_of([&] { mesh.periodic(1, 2).periodic(1, 2); }), HasSubstr("id_a is 1"));

  CellList<2> list = grid<2>(1);
  list.periodic = {{{{0, 1}, {2, 3}}}, {{{2, 1}, {0, 0}}}};
  EXPECT_THAT(refusal_of(list), HasSubstr("two periodic partners"));
}

}  // namespace
}  // namespace hexfree::test
