#include <cmath>
#include <string>

#include "fem/gmsh/test_files.hpp"
#include "fem/mesh/test_meshes.hpp"

namespace hexfree::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

void expect_parts_of_mixed_file(const Mesh<3>& mesh, double mirror = 1) {
  const auto on_edge = [](const Coordinates<3>& x) { return x[1] == 0 && x[2] == 0; };
  const auto on_floor = [&](const Coordinates<3>& x) { return x[2] == 1 && mirror * x[0] <= 1; };

  for (const int degree : {1, 3}) {
    EXPECT_EQ(held_nodes(mesh, mesh.part_id("edge"), degree), nodes_where(mesh, on_edge, degree));
    EXPECT_EQ(held_nodes(mesh, mesh.part_id("floor"), degree), nodes_where(mesh, on_floor, degree));
    EXPECT_THAT(held_nodes(mesh, mesh.part_id("corner"), degree),
                testing::ElementsAre(Coordinates<3>{2 * mirror, 1, 0}));
  }
}

TEST(Parts, HoldPointsCurvesAndInnerFacesOnDerivedMeshes) {
  const Mesh<3> mesh = mesh_of<3>(sample("mixed_order1.msh"), {.split = true});
  const auto mirror = [](const Coordinates<3>& x) { return Coordinates<3>{-x[0], x[1], x[2]}; };

  expect_parts_of_mixed_file(mesh);
  expect_parts_of_mixed_file(mesh.refined(1).transformed(mirror, 1), -1);
  expect_parts_of_mixed_file(mesh.refined(1).coarsened());
  if (has_p4est()) expect_parts_of_mixed_file(randomly_adapted(mesh, 2, 5));
}

TEST(Parts, ReachAcrossAPeriodicFaceThatHangs) {
  SKIP_WITHOUT_P4EST();
  // The group 9 has the right end of the strip and the face between its cells.
  const std::string text = edited(strip_22, {{"$Elements\n4\n", "$Elements\n6\n1 1 2 9 3 3 6\n2 1 2 9 4 2 5\n"}});
  Forest<2> forest(mesh_of<2>(text).periodic(5, 6));
  adapt_by_midpoint(forest, [](const Coordinates<2>& x) { return x[0] > 1 ? Mark::refine : Mark::keep; });
  const Mesh<2> mesh = forest.mesh();

  EXPECT_EQ(held_nodes(mesh, mesh.part_id(1, 9), 2),
            nodes_where(
                mesh, [](const Coordinates<2>& x) { return x[0] == std::round(x[0]); }, 2));
}

TEST(Parts, ComeFromTheInnerFacesOfACellList) {
  CellList<2> list = grid<2>(2);
  if (world().rank() == world().ranks() - 1) list.faces.push_back({{1, 4}, 20});
  const Mesh<2> mesh = Mesh<2>(world(), list).refined(1);

  EXPECT_THAT(held_nodes(mesh, mesh.part_id(1, 20)),
              testing::ElementsAre(Coordinates<2>{0.5, 0}, Coordinates<2>{0.5, 0.25}, Coordinates<2>{0.5, 0.5}));
}

TEST(Parts, AreNamedInErrors) {
  const Mesh<3> mesh = mesh_of<3>(sample("mixed_order1.msh"), {.split = true});
  const Mesh<2> loose = mesh_of<2>(edited(
      strip_22, {{"$Nodes\n6\n", "$Nodes\n7\n7 0.5 0.5 0\n"}, {"$Elements\n4\n", "$Elements\n5\n1 15 2 3 1 7\n"}}));

  EXPECT_EQ(mesh.part_id("bottom"), 5);
  EXPECT_EQ(mesh.part_id(1, 7), mesh.part_id("edge"));
  EXPECT_THAT(error_of([&] { mesh.part_id("rim"); }),
              AllOf(HasSubstr("\"rim\""), HasSubstr("\"edge\" (dimension 1, id 7)")));
  EXPECT_THAT(error_of([&] { mesh.boundary_id("edge"); }), HasSubstr("call Mesh::part_id"));
  EXPECT_THAT(error_of([&] { held_nodes(mesh, mesh.boundary_id("floor")); }),
              HasSubstr("only inner faces. Mesh::part_id"));
  EXPECT_THAT(error_of([&] { loose.part_id(0, 3); }), HasSubstr("node 7 is no vertex or edge of a cell"));
}

}  // namespace
}  // namespace hexfree::test
