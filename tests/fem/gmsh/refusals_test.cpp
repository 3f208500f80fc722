#include <string>
#include <string_view>

#include <hexfree/fem/io/detail/gmsh/cells.hpp>

#include "fem/gmsh/test_files.hpp"

namespace hexfree::test {
namespace {

using detail::join;
using testing::AllOf;
using testing::HasSubstr;

std::string outcome_after(const std::string& from, const std::string& to, const std::string& clean = strip_22) {
  return outcome(edited(clean, {{from, to}}));
}

TEST(GmshRefuses, OtherShapesAndSaysHowToAvoidThem) {
  const auto with_cell = [](const char* cell) { return outcome_after("42 3 2 9 2 2 3 6 5", cell); };
  const auto all_hex = HasSubstr("Mesh.SubdivisionAlgorithm = 2");

  EXPECT_THAT(with_cell("42 2 0 2 3 6"),
              AllOf(HasSubstr("part.msh: element 42 is a triangle"), HasSubstr("Recombine")));
  EXPECT_THAT(with_cell("42 4 0 1 2 3 4"), AllOf(HasSubstr("element 42 is a tetrahedron"), all_hex));
  EXPECT_THAT(with_cell("42 6 0 1 2 3 4 5 6"), AllOf(HasSubstr("element 42 is a prism"), all_hex));
  EXPECT_THAT(with_cell("42 7 0 1 2 3 4 5"), AllOf(HasSubstr("element 42 is a pyramid"), all_hex));
  EXPECT_THAT(with_cell("42 999 0 1 2"), HasSubstr("part.msh, line 23: element type 999"));
}

TEST(GmshRefuses, CurvedSurfacesAndVolumesWithoutTheirGroup) {
  EXPECT_THAT(outcome_after("6 2 1 0", "6 2 1 0.001"), HasSubstr("z runs from 0 to 0.001"));
  EXPECT_THAT(outcome(file_22("1 0 0 0\n2 1 1 0\n", "1 1 0 1 2\n")), HasSubstr("not parallel to the x axis"));
  EXPECT_THAT(outcome(sample("bar_22_skin.msh")), HasSubstr("define a Physical Volume"));
  EXPECT_THAT(outcome(sample("bar_41_skin.msh")), HasSubstr("define a Physical Volume"));
  EXPECT_THAT(outcome(edited(strip_41, {{"0 2 2 0\n", "0 2 2 1\n"}, {"$EndEnt", "1 0 0 0 2 1 1 0 0\n$EndEnt"}})),
              HasSubstr("Define a Physical Volume"));
}

TEST(GmshRefuses, OnePieceOfAPartitionedMesh) {
  for (const char* name : {"bar_22_piece_1.msh", "bar_22_piece_2.msh", "bar_41_piece_1.msh", "bar_41_piece_2.msh"})
    EXPECT_THAT(outcome(sample(name)), HasSubstr("one piece of a partitioned mesh")) << name;
}

TEST(GmshRefuses, OtherFormats) {
  EXPECT_THAT(outcome(sample("bar_40.msh")), AllOf(HasSubstr("line 2: format version 4 "), HasSubstr("msh41")));
  EXPECT_THAT(outcome_after("2.2 0", "5.0 0"), HasSubstr("format version 5.0"));
  EXPECT_THAT(outcome("$NOD\n1\n1 0 0 0\n$ENDNOD\n"), HasSubstr("format version 1"));
  EXPECT_THAT(outcome_after("2.2 0", "2.2 1"), HasSubstr("the header says binary"));
  EXPECT_THAT(outcome(sample("bar.geo")), HasSubstr("no $MeshFormat"));
  EXPECT_THAT(outcome("\xFF\xFE$"), HasSubstr("UTF-16"));
  EXPECT_THAT(outcome("\x1F\x8B\x08"), HasSubstr("gunzip"));
  EXPECT_THAT(outcome(""), HasSubstr("empty"));
}

TEST(GmshRefuses, CellsThatFormNoMesh) {
  const std::string third = edited(strip_22, {{"$Nodes\n6", "$Nodes\n8\n7 3 0 0\n8 3 1 0"}, {"4\n39", "5\n39"}});

  EXPECT_THAT(outcome_after("2 3 6 5", "2 3 5 6"), HasSubstr("part.msh: cell 42 is tangled"));
  EXPECT_THAT(outcome_after("2 3 6 5", "2 3 6 6"), HasSubstr("part.msh: cell 42 lists the vertex 6 twice"));
  EXPECT_THAT(outcome_after("$EndElements", "43 3 0 2 7 8 5\n$EndElements", third),
              HasSubstr("part.msh: the cells 41, 42 and 43 share one face"));
  EXPECT_THAT(outcome(file_22("1 0 0 0\n", "1 15 0 1\n")), HasSubstr("no cells"));
}

TEST(GmshRefuses, BadNodes) {
  EXPECT_THAT(outcome(file_22("", "1 1 0 1 2\n")), HasSubstr("no nodes"));
  EXPECT_THAT(outcome_after("3 2 0 0", "70 2 0 0"), HasSubstr("element 40 uses node 3, which is missing"));
  EXPECT_THAT(outcome_after("2 3 6 5", "2 3 77 5"), HasSubstr("element 42 uses node 77, which is missing"));
  EXPECT_THAT(outcome_after("$Nodes\n6", "$Nodes\n7\n5 1 1.5 0"), HasSubstr("node 5 is listed twice"));
  for (const char* number : {"nan", "-inf", "1e999"})
    EXPECT_THAT(outcome_after("6 2 1 0", join("6 2 ", number, " 0")), AllOf(HasSubstr("line 16"), HasSubstr("finite")));
  EXPECT_THAT(outcome_after("6 2 1 0", "6 2 1,5 0"), AllOf(HasSubstr("line 16"), HasSubstr("decimal point")));
}

TEST(GmshRefuses, CountsAndLinesThatDoNotFit) {
  EXPECT_THAT(outcome_after("$Nodes\n6", "$Nodes\n1000000000000"),
              HasSubstr("line 10: the number of nodes is 1000000"));
  EXPECT_THAT(outcome_after("2 2 3 1", "2 2 3 999999999999", strip_41), HasSubstr("the file ends after"));
  EXPECT_THAT(outcome_after("$Nodes\n6", "$Nodes\n-6"), HasSubstr("negative"));
  EXPECT_THAT(outcome_after("4\n39", "3\n39"), HasSubstr("holds more than its counts say"));
  EXPECT_THAT(outcome_after("4\n39", "5\n39"), HasSubstr("holds less than its counts say"));
  EXPECT_THAT(outcome_after("1 2 5 4", "1 2 5"), HasSubstr("line 22: the line has too few or too many numbers"));
  EXPECT_THAT(outcome_after("5 1 1 0", "5 1 1"), HasSubstr("line 15: the line has too few or too many numbers"));
}

TEST(GmshRefuses, AFileThatIsCutOffAnywhereBeforeItsLastElement) {
  EXPECT_THAT(outcome(strip_22.substr(0, strip_22.size() - 16)), HasSubstr("cut off"));
  for (const std::string& bytes : {strip_22, strip_41, sample("bar_22_binary.msh"), sample("bar_41_binary.msh")}) {
    const std::size_t whole = bytes.find("$EndElements") + std::string("$EndElements").size();
    for (std::size_t size = world().rank(); size < whole; size += world().ranks())
      EXPECT_THAT(error_of([&] { detail::gmsh::parse_cells(std::string_view(bytes).substr(0, size), "cut.msh"); }),
                  HasSubstr("cut.msh"))
          << size;
  }
}

TEST(GmshRefuses, PeriodicBoundariesThatItCannotPair) {
  EXPECT_THAT(outcome(strip_22, {.periodic = true}), HasSubstr("no $Periodic section"));
  EXPECT_THAT(outcome(strip_22 + "$Periodic\n1\n1 8 7\n0\n$EndPeriodic\n", {.periodic = true}),
              AllOf(HasSubstr("entities 7 and 8"), HasSubstr("physical groups")));
  EXPECT_THAT(outcome(strip_22 + "$Periodic\n1\n1 2 1\n1\n3 1\n$EndPeriodic\n", {.periodic = true}),
              HasSubstr("node 4 lies on a periodic boundary and has no partner"));
}

TEST(GmshRefuses, WrongPathsAndDimensions) {
  EXPECT_THAT(error_of([] { read_gmsh<2>(world(), scratch_file("absent.msh")); }),
              HasSubstr("absent.msh: the file cannot be opened: No such file"));
  EXPECT_THAT(error_of([] { read_gmsh<2>(world(), scratch_file("")); }), HasSubstr("directory"));
  EXPECT_THAT(error_of([] { opened(strip_22).mesh<3>(); }), HasSubstr("dimension 2, but 3 was asked for"));
}

}  // namespace
}  // namespace hexfree::test
