#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <iomanip>
#include <locale>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "fem/gmsh/test_files.hpp"

namespace hexfree::test {
namespace {

using detail::join;
using testing::HasSubstr;
using testing::StartsWith;

const std::string strip = "15 DoFs; volume 2; materials 8 x1, 9 x1; boundary 0 x4, 5 x1, 6 x1";

TEST(Gmsh, ReadsEveryFormatThatGmshWrites) {
  for (const char* format : {"22", "41"})
    for (const char* kind : {"", "_binary", "_parametric", "_parametric_binary", "_partitioned"}) {
      const std::string bytes = sample(join("bar_", format, kind, ".msh"));

      EXPECT_EQ(outcome(bytes), "75 DoFs; volume 4; materials 1 x2, 2 x2; boundary 0 x12, 1 x2, 2 x2, 3 x4") << kind;
      EXPECT_EQ(outcome(bytes, {.periodic = true}), "60 DoFs; volume 4; materials 1 x2, 2 x2; boundary 0 x12") << kind;
    }
}

TEST(Gmsh, KeepsNamesWithCommasAndSpacesByDimension) {
  for (const char* name : {"bar_22.msh", "bar_41_binary.msh"}) {
    const Mesh mesh = read_gmsh<3>(world(), data_file(join("gmsh/", name)));

    EXPECT_EQ(mesh.boundary_id("outlet, far end"), 2);
    EXPECT_EQ(mesh.material_id("cast iron"), 2);
    EXPECT_THAT(error_of([&] { mesh.boundary_id("steel"); }), HasSubstr("known names"));
  }
}

template <int dim>
void expect_identity_map(const std::string& name, int order) {
  const Mesh mesh = read_gmsh<dim>(self(), data_file("gmsh/" + name));
  const Coordinates<dim> x = detail::truncated<dim>({0.31, 0.83, 0.59});

  EXPECT_EQ(mesh.geometry_degree(), order);
  EXPECT_THAT(mesh.map(0, x), testing::Pointwise(testing::DoubleNear(1e-10), x));  // Gmsh places nodes to 1e-12.
}

TEST(Gmsh, KnowsTheNodeOrderOfHighOrderCells) {
  expect_identity_map<2>("square_order10.msh", 10);
  expect_identity_map<2>("square_order4_incomplete.msh", 4);
  expect_identity_map<3>("cube_order6.msh", 6);
  expect_identity_map<3>("cube_order3_incomplete.msh", 3);
}

TEST(Gmsh, ReadsLinesOfMixedOrders) {
  const std::string nodes = "1 0 7 7\n2 1 7 7\n3 4 7 7\n4 3 7 7\n5 2.1 7 7\n";

  EXPECT_EQ(outcome(file_22(nodes, "1 15 1 3 1\n2 1 0 1 2\n3 26 1 4 3 2 4 5\n")),
            "5 DoFs; volume 4; materials 0 x1, 4 x1; boundary 0 x1, 3 x1");
}

TEST(Gmsh, KeepsTheCurvedSidesOfIncompleteCellsInEitherOrientation) {
  // A parabola that bulges by 0.3 adds 0.2. In 3D the bulge fades linearly from its edge.
  const std::string nodes = "1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 .5 -.3 0\n6 1 .5 0\n7 .5 1 0\n8 0 .5 0\n";
  const std::string above =
      "11 0 0 1\n12 1 0 1\n13 1 1 1\n14 0 1 1\n15 .5 0 1\n16 1 .5 1\n17 .5 1 1\n18 0 .5 1\n"
      "21 0 0 .5\n22 1 0 .5\n23 1 1 .5\n24 0 1 .5\n";

  for (const char* quad : {"1 16 0 1 2 3 4 5 6 7 8\n", "1 16 0 1 4 3 2 8 7 6 5\n"})
    EXPECT_THAT(outcome(file_22(nodes, quad)), StartsWith("9 DoFs; volume 1.2;"));
  for (const char* hex : {"1 17 0 1 2 3 4 11 12 13 14 5 8 21 6 22 7 23 24 15 18 16 17\n",
                          "1 17 0 11 12 13 14 1 2 3 4 15 18 21 16 22 17 23 24 5 8 6 7\n"})
    EXPECT_THAT(outcome(file_22(nodes + above, hex)), StartsWith("27 DoFs; volume 1.1;"));
}

TEST(Gmsh, TurnsClockwiseCells) {
  EXPECT_EQ(outcome(strip_22), strip);
  EXPECT_EQ(outcome(edited(strip_22, {{"1 2 5 4", "4 5 2 1"}})), strip);
  EXPECT_EQ(outcome(edited(strip_41, {{"1 2 5 4", "1 4 5 2"}, {"2 3 6 5", "6 3 2 5"}})), strip);
}

TEST(Gmsh, TakesAnyNodeTags) {
  const std::string sparse = edited(
      strip_22,
      {{"\n1 0 0 0", "\n9000000000000 0 0 0"}, {"1 1 4", "1 9000000000000 4"}, {"1 2 5 4", "9000000000000 2 5 4"}});
  const std::string repeated_and_unused =
      edited(strip_22, {{"$Nodes\n6", "$Nodes\n8\n5 1 1.000000000000001 0\n0 7 7 7"}});

  EXPECT_EQ(outcome(sparse), strip);
  EXPECT_EQ(outcome(repeated_and_unused), strip);
}

TEST(Gmsh, TakesEmptyBlocksAndParametricNodes) {
  EXPECT_EQ(outcome(strip_41), strip);
  EXPECT_EQ(outcome(edited(strip_41, {{"2 6 1 6", "3 6 1 6\n0 1 0 0"}, {"4 4 39 42", "5 4 39 42\n3 1 4 0"}})), strip);
  EXPECT_EQ(outcome(edited(strip_41, {{"2 2 0 2\n3\n6\n2 0 0\n2 1 0", "2 2 1 2\n3\n6\n2 0 0 .1 .2\n2 1 0 .3 .4"}})),
            strip);
}

TEST(Gmsh, TakesAnyNumberOfTagsAndAnyOrderOfElements) {
  EXPECT_EQ(outcome(edited(strip_22, {{"41 3 2 8 1", "41 3 1 8"}, {"42 3 2 9 2", "42 3 6 9 2 0 0 0 0"}})), strip);
  EXPECT_EQ(outcome(edited(strip_22, {{"4\n39 1 2 5 1 1 4\n", "5\n"},
                                      {"$EndElements", "7 15 2 5 1 2\n3 1 2 5 1 4 1\n$EndElements"}})),
            strip);
}

TEST(Gmsh, CountsAnElementInSeveralGroupsOnce) {
  const std::string expected = "15 DoFs; volume 2; materials 8 x1, 9 x1; boundary 0 x4, 5 x2, 6 x1";

  EXPECT_EQ(outcome(edited(strip_22,
                           {{"4\n39", "6\n39"}, {"$EndElements", "43 3 2 3 1 4 5 2 1\n44 1 2 5 2 6 3\n$EndElements"}})),
            expected);
  EXPECT_EQ(outcome(edited(strip_41, {{"1 8 0", "2 8 3 0"}, {"1 6 0", "2 6 -5 0"}})), expected);
}

TEST(Gmsh, GivesZeroWhereNoGroupIsAndIgnoresInteriorFaces) {
  const std::string plain = "15 DoFs; volume 2; materials 0 x2; boundary 0 x6";
  const std::size_t entities = strip_41.find("$Entities");

  EXPECT_EQ(outcome(edited(strip_22, {{" 2 5 1 ", " 0 "}, {" 2 6 2 ", " 2 0 2 "}, {" 2 8 1 ", " 0 "}, {" 9 ", " 0 "}})),
            plain);
  EXPECT_EQ(outcome(std::string(strip_41).erase(entities, strip_41.find("$Nodes") - entities)), plain);
  EXPECT_EQ(outcome(edited(strip_22, {{"4\n39", "5\n38 1 2 7 3 2 5\n39"}})), strip);
}

TEST(Gmsh, PassesOverCommentsAndUnknownSections) {
  const std::string comment = "$Comments\n$Nodes\n1 2 three\n$EndComments\n";

  for (const std::string& clean : {strip_22, strip_41})
    EXPECT_EQ(outcome(detail::join(
                  comment, edited(clean, {{"$Nodes\n", "a stray line\n$Mine\n$Elements\n$EndMine\n$Nodes\n"},
                                          {"$EndElements\n", detail::join(comment, "$EndElements\n", comment)}}))),
              strip);
}

TEST(Gmsh, ReadsVersionTwoPointZero) {
  const std::string old = edited(strip_22, {{"2.2 0", "2 0"}, {"1 5 \"", "5 \""}, {"2 8 \"", "8 \""}});

  EXPECT_EQ(outcome(old), strip);
  EXPECT_EQ(opened(old).mesh<2>().boundary_id("inlet"), 5);
}

TEST(Gmsh, ReadsTextAsEditorsSaveIt) {
  for (const std::string& clean : {strip_22, strip_41}) {
    EXPECT_EQ(outcome("\xEF\xBB\xBF" + edited(clean, {{"\n", "\r\n"}})), strip);
    EXPECT_EQ(outcome(edited(clean, {{" ", "\t "}, {"\n", " \n\n  "}})), strip);
    EXPECT_EQ(outcome(edited(clean, {{"2 0 0\n", "+2.0E+00 -0. 0e-3\n"}, {"$EndElements\n", "$EndElements"}})), strip);
  }
  EXPECT_EQ(opened(edited(strip_22, {{"\n", "\r\n"}}), "Träger (copy) $1.MSH.txt").mesh<2>().material_id("steel"), 8);
}

TEST(Gmsh, IgnoresTheProgramsLocale) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  const std::locale usual = std::locale::global(std::locale(std::locale::classic(), new German));

  const std::string result = outcome(edited(strip_22, {{"3 2 0 0", "3 2.5 0 0"}}));

  std::locale::global(usual);
  EXPECT_THAT(result, StartsWith("15 DoFs; volume 2.25;"));
}

TEST(Gmsh, ReadsEitherByteOrder) {
  for (const bool swap : {false, true}) {
    const auto raw = [swap](auto... values) {
      const auto one = [swap](auto value) {
        auto bytes = std::bit_cast<std::array<char, sizeof(value)>>(value);
        if (swap) std::reverse(bytes.begin(), bytes.end());
        return std::string(bytes.begin(), bytes.end());
      };
      return (one(values) + ...);
    };
    const auto sizes = [&](auto... values) { return raw(static_cast<std::uint64_t>(values)...); };
    const auto file = [&](const char* version, const std::string& nodes, const std::string& elements) {
      return join("$MeshFormat\n", version, " 1 8\n", raw(1), "\n$EndMeshFormat\n$Nodes\n", nodes,
                  "\n$EndNodes\n$Elements\n", elements, "\n$EndElements\n");
    };

    EXPECT_THAT(
        outcome(file("2.2", "2\n" + raw(10, 0.0, 0.0, 0.0, 13, 2.5, 0.0, 0.0), "1\n" + raw(1, 1, 0, 7, 10, 13))),
        StartsWith("3 DoFs; volume 2.5;"));
    EXPECT_THAT(
        outcome(file("4.1", sizes(1, 2, 10, 13) + raw(1, 1, 0) + sizes(2, 10, 13) + raw(0., 0., 0., 2.5, 0., 0.),
                     sizes(1, 1, 7, 7) + raw(1, 1, 1) + sizes(1, 7, 10, 13))),
        StartsWith("3 DoFs; volume 2.5;"));
  }
}

TEST(Gmsh, TakesAnySizeAndPlace) {
  const auto square = [](double size, double offset) {
    std::string nodes;
    for (int v = 0; v < 4; ++v)
      nodes += join(std::setprecision(17), v + 1, " ", offset + size * (v & 1), " ", size * (v >> 1) - offset, " ",
                    offset, "\n");
    return outcome(file_22(nodes, "1 3 0 1 2 4 3\n"));
  };

  EXPECT_THAT(square(1e-9, 0), HasSubstr("volume 1e-18;"));
  EXPECT_THAT(square(1e9, -10), HasSubstr("volume 1e+18;"));
  EXPECT_THAT(square(0x1p-10, 1e9), HasSubstr("volume 9.53674316406e-07;"));
}

TEST(Gmsh, TakesAZeroJacobianAtACorner) {
  EXPECT_THAT(outcome(edited(strip_22, {{"4 0 1 0", "4 0.3 0.3 0"}})), StartsWith("15 DoFs; volume 1.5;"));
}

TEST(Gmsh, TakesTwoCurvedSidesThatMeetAtALittleOverHalfATurn) {
  const auto kite = [](const char* height) {
    return outcome(
        file_22(join("1 -1 0 0\n2 0 0 0\n3 1 0 0\n4 0 1 0\n5 -.5 ", height, " 0\n6 .5 0 0\n7 .5 .5 0\n8 -.5 .5 0\n"),
                "1 16 0 1 2 3 4 5 6 7 8\n"));
  };

  EXPECT_THAT(kite("-0.003"), StartsWith("9 DoFs; volume 1.002;"));
  EXPECT_THAT(kite("-0.03"), HasSubstr("cell 1 is tangled"));
}

TEST(Gmsh, TakesAPartitionedMeshWithEmptyPartitions) {
  EXPECT_EQ(outcome(edited(sample("bar_41_partitioned.msh"), {{"$PartitionedEntities\n2", "$PartitionedEntities\n9"}})),
            outcome(sample("bar_41.msh")));
}

TEST(Gmsh, JoinsPeriodicBoundariesByListedNodesOrByTheMap) {
  const std::string joined = "12 DoFs; volume 2; materials 8 x1, 9 x1; boundary 0 x4";
  const std::string listed = strip_22 + "$Periodic\n1\n1 2 1\n2\n3 1\n6 4\n$EndPeriodic\n";
  const std::string map = "$Periodic\n2\n0 3 1\n0\n1\n3 1\n1 2 1\n16 1 0 0 2 0 1 0 0 0 0 1 0 0 0 0 1\n1\n6 4\n";
  const std::string no_lines = edited(strip_41, {{"4 4 39 42\n1 1 1 1\n39 1 4\n1 2 1 1\n40 3 6", "2 2 41 42"}});

  EXPECT_FALSE(opened(strip_22).has_periodic_section());
  EXPECT_TRUE(opened(listed).has_periodic_section());
  EXPECT_EQ(outcome(listed), strip);
  EXPECT_EQ(outcome(listed, {.periodic = true}), joined);
  EXPECT_EQ(outcome(no_lines + map + "$EndPeriodic\n", {.periodic = true}), joined);
}

TEST(Gmsh, GivesTheSameMeshAfterShufflingTurningAndMirroring) {
  std::mt19937 random(1);
  for (int round = 0; round < 10; ++round) {
    std::vector<int> tags(100);
    std::iota(tags.begin(), tags.end(), 1);
    std::shuffle(tags.begin(), tags.end(), random);
    std::string nodes;
    for (int v = 0; v < 27; ++v)
      nodes += join(tags[v], " ", (round % 2 == 0 ? 1 : -1) * (v % 3 + (v == 13 ? 0.2 : 0)), " ", v / 3 % 3 + round,
                    " ", v / 9, "\n");
    std::vector<std::string> cells;
    for (const int first : {0, 1, 3, 4, 9, 10, 12, 13}) {
      std::array<int, 3> strides{1, 3, 9};
      std::shuffle(strides.begin(), strides.end(), random);
      const int flips = static_cast<int>(random() % 8);
      cells.push_back(join(tags[first], " 5 0"));
      for (const int corner : {0, 1, 3, 2, 4, 5, 7, 6}) {
        int vertex = first;
        for (int d = 0; d < 3; ++d) vertex += ((corner ^ flips) >> d & 1) * strides[d];
        cells.back() += join(" ", tags[vertex]);
      }
      cells.back() += '\n';
    }
    std::shuffle(cells.begin(), cells.end(), random);

    EXPECT_EQ(outcome(file_22(nodes, std::accumulate(cells.begin(), cells.end(), std::string()))),
              "125 DoFs; volume 8; materials 0 x8; boundary 0 x24");
  }
}

}  // namespace
}  // namespace hexfree::test
