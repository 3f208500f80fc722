#include <array>
#include <iomanip>
#include <numbers>
#include <string>
#include <vector>

#include <hexfree/fem/io/detail/gmsh/element_types.hpp>

#include "fem/gmsh/test_files.hpp"

namespace hexfree::test {
namespace {

using detail::join;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

/// Three quadratic cells in a row along x. In the first `cracks` inner faces, the cell on the right has its own copies
/// of the nodes that are no vertices.
std::string row_with_cracks(int type_number, int cracks) {
  const detail::gmsh::ElementType& type = *detail::gmsh::find_element_type(type_number);
  std::string nodes;
  std::string cells;
  for (int cell = 0; cell < 3; ++cell) {
    cells += join(cell + 1, " ", type_number, " 0");
    for (const auto& [i, j, k] : detail::gmsh::node_places(type)) {
      const bool is_copy = i == 0 && cell >= 1 && cell <= cracks && (j == 1 || k == 1);
      const int tag = 1 + 2 * cell + i + 10 * j + 100 * k + (is_copy ? 1000 : 0);
      nodes += join(tag, " ", cell + 0.5 * i, " ", 0.5 * j, " ", 0.5 * k, "\n");
      cells += join(" ", tag);
    }
    cells += "\n";
  }
  return file_22(nodes, cells);
}

TEST(GmshCracks, OneCellWideAreRefusedThoughTheirSidesCoincide) {
  for (const int type : {10, 16, 12, 17}) {
    const std::string whole = outcome(row_with_cracks(type, 0));

    EXPECT_THAT(whole, HasSubstr("volume 3;"));
    EXPECT_THAT(outcome(row_with_cracks(type, 1)),
                AllOf(HasSubstr("part.msh: the cells 1 and 2 share"), HasSubstr("crack")));
    EXPECT_EQ(outcome(row_with_cracks(type, 1), {.allow_nonmatching = true}), whole);
    EXPECT_EQ(outcome(row_with_cracks(type, 2)), whole);  // No face shares such nodes, so that is the writer's habit.
  }
  EXPECT_THAT(opened(row_with_cracks(10, 1)).mesh<2>({.allow_nonmatching = true}).notes(),
              ElementsAre(HasSubstr("crack is closed")));
}

/// Quadratic cells, 2 along x, 3 along y and `layers` along z. In the plane between them, the cells on the right have
/// their own copies of the nodes with from < y < to that are no vertices.
std::string blocks_with_copies(int type_number, int layers, double from, double to) {
  const detail::gmsh::ElementType& type = *detail::gmsh::find_element_type(type_number);
  std::string nodes;
  std::string cells;
  for (int cell = 0; cell < 6 * layers; ++cell) {
    cells += join(cell + 1, " ", type_number, " 0");
    for (const auto& [i, j, k] : detail::gmsh::node_places(type)) {
      const int x = 2 * (cell % 2) + i;
      const int y = 2 * (cell / 2 % 3) + j;
      const int z = 2 * (cell / 6) + k;
      const bool is_copy = x == 2 && i == 0 && (j == 1 || k == 1) && 0.5 * y > from && 0.5 * y < to;
      const int tag = 1 + x + 10 * y + 100 * z + (is_copy ? 1000 : 0);
      nodes += join(tag, " ", 0.5 * x, " ", 0.5 * y, " ", 0.5 * z, "\n");
      cells += join(" ", tag);
    }
    cells += "\n";
  }
  return file_22(nodes, cells);
}

TEST(GmshCracks, AreToldFromBlocksThatShareOnlyTheirVertices) {
  const auto noted = ElementsAre(AllOf(HasSubstr("the cells 1 and 2 share"), HasSubstr("are joined")));

  for (const auto& [type, layers] : {std::array{10, 1}, {16, 1}, {12, 1}, {12, 3}, {17, 1}, {17, 3}}) {
    SCOPED_TRACE(join("type ", type, ", layers ", layers));
    const std::string seam = blocks_with_copies(type, layers, -1, 4);

    EXPECT_EQ(outcome(seam), outcome(blocks_with_copies(type, layers, 0, 0)));
    EXPECT_THAT(opened(seam).dim() == 2 ? opened(seam).mesh<2>().notes() : opened(seam).mesh<3>().notes(), noted);
    EXPECT_THAT(outcome(blocks_with_copies(type, layers, 1, 2)), HasSubstr("A crack needs"));
    EXPECT_THAT(outcome(blocks_with_copies(type, layers, -1, 1)), HasSubstr("A crack needs"));
  }
}

TEST(GmshCracks, WithTheirOwnVerticesAreOpenAndGetANote) {
  const std::string slit = edited(strip_22, {{"$Nodes\n6", "$Nodes\n7\n7 1 1 0"}, {"2 3 6 5", "2 3 6 7"}});

  EXPECT_THAT(outcome(slit), StartsWith("17 DoFs;"));
  EXPECT_THAT(opened(slit).mesh<2>().notes(),
              ElementsAre(HasSubstr("part.msh: the face of cell 41 at (1, 0.5) touches cell 42")));
}

TEST(GmshRefuses, AHangingNodeUnlessItIsAllowed) {
  const std::string bytes = file_22("1 0 0 0\n2 1 0 0\n3 2 0 0\n4 0 1 0\n5 1 1 0\n6 2 1 0\n7 1 .5 0\n8 2 .5 0\n",
                                    "11 3 0 1 2 5 4\n12 3 0 2 3 8 7\n13 3 0 7 8 6 5\n");

  EXPECT_THAT(outcome(bytes), AllOf(HasSubstr("cell 11 at (1, 0.5) meets cell 12"), HasSubstr("hanging")));
  EXPECT_THAT(outcome(bytes, {.allow_nonmatching = true}), StartsWith("22 DoFs;"));
}

TEST(GmshNotes, NameGroupsWithInnerFacesButNoCutsBetweenPartitions) {
  EXPECT_THAT(opened(strip_22).mesh<2>().notes(), IsEmpty());
  EXPECT_THAT(opened(edited(strip_22, {{"4\n39", "5\n38 1 2 5 3 2 5\n39"}})).mesh<2>().notes(),
              ElementsAre(HasSubstr("the group 5 (\"inlet\") has inner faces")));
  EXPECT_EQ(opened(sample("bar_41_partitioned.msh")).mesh<3>().notes(), opened(sample("bar_41.msh")).mesh<3>().notes());
}

TEST(GmshPeriodicMaps, JoinNodesWithSevenDigitsOrWithinATolerance) {
  const auto with_corner = [](const char* x) {
    return edited(strip_22,
                  {{"3 2 0 0", "3 12.56637 0 0"}, {"6 2 1 0", join("6 ", x, " 1 0")}, {"4 0 1 0", "4 0.3333333 1 0"}}) +
           join(std::setprecision(17), "$Periodic\n1\n1 2 1\nAffine 1 0 0 ", 4 * std::numbers::pi,
                " 0 1 0 0 0 0 1 0 0 0 0 1\n0\n$EndPeriodic\n");
  };

  EXPECT_THAT(outcome(with_corner("12.89970"), {.periodic = true}), StartsWith("12 DoFs;"));
  EXPECT_THAT(outcome(with_corner("12.91"), {.periodic = true}), HasSubstr("off by a distance of 0.0102"));
  EXPECT_THAT(outcome(with_corner("12.91"), {.periodic = true, .periodic_tolerance = 0.011}), StartsWith("12 DoFs;"));
  EXPECT_THAT(outcome(strip_22, {.periodic_tolerance = -1}), HasSubstr("periodic_tolerance is -1"));
  if (world().ranks() > 1) {
    EXPECT_THAT(outcome(strip_22, {.periodic = world().rank() == 1}), HasSubstr("periodic is 0 on rank 0"));
  }
}

TEST(GmshRefuses, ForeignFilesByNameAndWithACommand) {
  using namespace std::string_literals;
  const std::vector<std::array<std::string, 3>> files{
      {"(0 \"grid\")\r\n(2 3)\r\n", "Fluent", "--input-format ansys"},
      {"** A comment\n*Heading\n*Node\n1, 0., 0.\n", "Abaqus", "--input-format abaqus"},
      {"# vtk DataFile Version 3.0\n", "legacy VTK", "--input-format vtk"},
      {"<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\">", "VTU", "--input-format vtu"},
      {"<VTKFile type=\"PUnstructuredGrid\">\n<PUnstructuredGrid>", "PVTU", "meshio convert"},
      {"<Xdmf Version=\"3.0\">", "XDMF", "--input-format xdmf"},
      {"CDF\x02\0\0\0\0"s, "Exodus", "read_mesh reads"},
      {"CDF\x01\0\0\0\0"s, "Exodus", "read_mesh reads"},
      {"CONTROL INFO 2.4.6\n** GAMBIT NEUTRAL FILE\n", "Gambit", "Gmsh 4.12 or later"},
      {"\x89HDF\r\n\x1a\n", "HDF5", "read_mesh reads"},
      {"\x89HDF\r\n\x1a\n\0ENS_MAA"s, "MED", "--input-format med"},
      {"$Nodes of a bracket\nBEGIN BULK\nGRID    1\n", "Nastran", "--input-format nastran"},
      {"GRID,1,0,0.,0.,0.\n", "Nastran", "&& gmsh copy.bdf -save"},
      {"    -1\n  2411\n", "UNV", "&& gmsh copy.unv -save"},
      {" MeshVersionFormatted 2\n", "Medit", "&& gmsh copy.mesh -save"},
      {"\1\0\0\0\2\0\0\0\3\0\0\0"s, "binary Medit", "--input-format medit"},
      {"% A comment\nNDIME= 2\n", "SU2", "--input-format su2"},
      {"ISO-10303-21;\n", "STEP", "gmsh copy.step -3"},
      {sample("bar.geo"), ".geo", "gmsh copy.geo -3"}};

  for (const auto& [bytes, name, command] : files)
    EXPECT_THAT(outcome(bytes), AllOf(HasSubstr("part.msh: this is a"), HasSubstr(name), HasSubstr(command)));
  EXPECT_THAT(error_of([] { opened("*NODE\n", "Bob's part.inp"); }), HasSubstr("/Bob'\\''s part.inp' converted.msh"));
  EXPECT_THAT(outcome("1 2 3\n"), AllOf(HasSubstr("this is not a Gmsh mesh"), HasSubstr("meshio convert")));
  EXPECT_THAT(outcome("*Heading\n" + strip_22), StartsWith("15 DoFs"));
}

}  // namespace
}  // namespace hexfree::test
