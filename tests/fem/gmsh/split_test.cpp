#include <iomanip>
#include <sstream>
#include <string>

#include "fem/gmsh/test_files.hpp"

namespace hexfree::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// An ASCII file of format 2 with its nodes sheared.
std::string with_sheared_nodes(const std::string& text) {
  const std::size_t first = text.find('\n', text.find("$Nodes\n") + 7) + 1;
  const std::size_t last = text.find("$EndNodes");
  std::istringstream lines(text.substr(first, last - first));
  std::string nodes;
  Coordinates<3> x{};
  for (int tag = 0; lines >> tag >> x[0] >> x[1] >> x[2];) {
    x = sheared(x);
    nodes += detail::join(std::setprecision(17), tag, ' ', x[0], ' ', x[1], ' ', x[2], '\n');
  }
  return text.substr(0, first) + nodes + text.substr(last);
}

TEST(Split, JoinsTetrahedraPrismsAndHexahedraAndKeepsTheirGroups) {
  const Mesh<3> mesh = mesh_of<3>(sample("mixed_order1.msh"), {.split = true});

  // Two prisms and a hexahedron. Their bottoms have 3 + 3 + 4 pieces.
  EXPECT_THAT(describe(mesh), AllOf(HasSubstr("volume 3; materials 1 x12, 2 x8, 3 x"), HasSubstr(", 5 x10")));
  EXPECT_EQ(mesh.material_id("tetrahedra"), 3);
  EXPECT_EQ(mesh.geometry_degree(), 1);
  EXPECT_THAT(mesh.notes(), testing::ElementsAre(HasSubstr("(\"floor\") has inner faces")));
  const auto on_skin = [](const Coordinates<3>& x) {
    return x[0] == 0 || x[0] == 2 || x[1] == 0 || x[1] == 1 || x[2] == 2 || (x[0] >= 1 && x[2] >= 1);
  };
  EXPECT_EQ(held_nodes(mesh, 0), nodes_where(mesh, on_skin));
}

TEST(Split, KeepsQuadraticGeometryExactly) {
  const std::string straight = describe(mesh_of<3>(sample("mixed_order1.msh"), {.split = true}));

  for (const char* name : {"mixed_order2.msh", "mixed_order2_incomplete.msh"}) {
    const Mesh<3> mesh = mesh_of<3>(with_sheared_nodes(sample(name)), {.split = true});

    EXPECT_EQ(describe(mesh), straight) << name;
    EXPECT_LT(bend_beside_the_shear(mesh), 1e-10) << name;
  }
  const Mesh<2> flat = mesh_of<2>(with_sheared_nodes(sample("triangles.msh")), {.split = true});
  EXPECT_THAT(describe(flat), HasSubstr("volume 1;"));
  EXPECT_LT(bend_beside_the_shear(flat), 1e-10);
}

TEST(Split, ExtendsPeriodicPairsWithAndWithoutAMap) {
  std::string listed = sample("triangles.msh");
  for (std::size_t at = 0; (at = listed.find("Affine")) != std::string::npos;)
    listed.erase(at, listed.find('\n', at) + 1 - at);
  const Mesh<2> open = mesh_of<2>(listed, {.split = true});
  const auto seam = std::ssize(nodes_where(open, [](const Coordinates<2>& x) { return x[0] == 1; }));

  for (const std::string& text : {sample("triangles.msh"), listed}) {
    const Mesh<2> mesh = mesh_of<2>(text, {.split = true, .periodic = true});

    EXPECT_THAT(mesh.boundary_ids(), testing::ElementsAre(3));
    EXPECT_EQ(Space(mesh).global_size(), Space(open).global_size() - seam);
  }
}

TEST(Split, LeavesAMeshOfQuadrilateralsAsItIs) {
  EXPECT_EQ(describe(mesh_of<2>(strip_22, {.split = true})), outcome(strip_22));
}

TEST(Split, IsNamedWhereItIsMissingAndSaysWhatItCannotDo) {
  const std::string nodes = "1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 0.5 0.5 1\n";

  EXPECT_THAT(error_of([] { mesh_of<3>(sample("mixed_order1.msh")); }),
              AllOf(StartsWith("hexfree::read_mesh: "), HasSubstr("is a tetrahedron"), HasSubstr("--split")));
  EXPECT_THAT(outcome(sample("triangles.msh")),
              AllOf(HasSubstr("is a triangle"), HasSubstr("option split of read_mesh")));
  EXPECT_THAT(error_of([&] { mesh_of<3>(file_22(nodes, "9 7 0 1 2 3 4 5\n"), {.split = true}); }),
              HasSubstr("element 9 is a pyramid, which cannot be split"));
  EXPECT_THAT(error_of([&] { mesh_of<2>(file_22(nodes, "9 21 0 1 2 3 1 1 2 2 3 3 4\n"), {.split = true}); }),
              HasSubstr("element 9 is a triangle of order 3"));
}

}  // namespace
}  // namespace hexfree::test
