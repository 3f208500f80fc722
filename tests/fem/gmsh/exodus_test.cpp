#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "fem/gmsh/exodus_files.hpp"

namespace hexfree::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// An element as the Exodus manual draws it: twice the coordinates of each node, and a point inside each side.
struct Drawing {
  std::string nodes;
  std::string sides;
};

const Drawing hexahedron{
    "000 200 220 020 002 202 222 022 100 210 120 010 001 201 221 021 102 212 122 012 "
    "111 110 112 011 211 101 121",
    "101 211 121 011 110 112"};
const Drawing quadrilateral{"000 200 220 020 100 210 120 010 110", "100 210 120 010"};
const Drawing triangle{"000 200 020 100 110 010", "100 110 010"};

std::vector<Coordinates<3>> points_of(const std::string& words) {
  std::vector<Coordinates<3>> points;
  std::istringstream in(words);
  for (std::string word; in >> word;)
    points.push_back({(word[0] - '0') / 2.0, (word[1] - '0') / 2.0, (word[2] - '0') / 2.0});
  return points;
}

NetcdfContents one_element(const std::string& type, const std::string& drawn, std::size_t count, int dim,
                           bool bent = false) {
  std::vector<Coordinates<3>> nodes = points_of(drawn);
  nodes.resize(count);
  for (Coordinates<3>& x : nodes) x = bent ? sheared(x) : x;
  std::vector<double> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1);
  NetcdfContents file;
  file.set_nodes(dim, nodes);
  file.add_block(7, "steel", type, count, numbers);
  return file;
}

/// [0, 2] x [0, 1] in two blocks.
NetcdfContents exodus_strip(nc_type precision = NC_DOUBLE) {
  NetcdfContents file;
  file.set_nodes(2, points_of("000 200 400 020 220 420"), precision);
  file.add_block(8, "steel", "QUAD4", 4, {1, 2, 5, 4});
  file.add_block(9, "", "quad", 4, {2, 3, 6, 5});
  file.add_side_set(5, "inlet", {1}, {4});
  file.add_side_set(6, "", {2}, {2});
  file.add_node_set(5, "pins", {3, 1, 2, 5});
  return file;
}

std::string exodus_outcome(const std::string& bytes) {
  std::string text;
  const std::string error = error_of([&] { text = describe(mesh_of<2>(bytes)); });
  return text.empty() ? error : text;
}

TEST(Exodus, ReadsEveryKindOfFileInBothPrecisions) {
  NetcdfContents old = exodus_strip();  // All coordinates in one variable.
  old.variables["coord"] = {NC_DOUBLE, {"num_dim", "num_nodes"}, {0, 1, 2, 0, 1, 2, 0, 0, 0, 1, 1, 1}};
  old.variables.erase("coordx");
  old.variables.erase("coordy");
  NetcdfContents wide = exodus_strip();
  for (auto& entry : wide.variables) entry.second.type = entry.second.type == NC_INT ? NC_INT64 : entry.second.type;
  wide.add_group("eb", 10, "a block without elements");

  for (const int mode : {0, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4, NC_NETCDF4 | NC_CLASSIC_MODEL})
    for (const nc_type precision : {NC_FLOAT, NC_DOUBLE})
      EXPECT_EQ(exodus_outcome(exodus_strip(precision).bytes(mode)), outcome(strip_22)) << mode;
  EXPECT_EQ(exodus_outcome(old.bytes()), outcome(strip_22));
  EXPECT_EQ(exodus_outcome(wide.bytes(NC_NETCDF4)), outcome(strip_22));
}

TEST(Exodus, KeepsNamesAndHoldsNodeSetsAfterRefinement) {
  const Mesh<2> mesh = mesh_of<2>(exodus_strip().bytes()).refined(2);

  EXPECT_EQ(mesh.material_id("steel"), 8);
  EXPECT_EQ(mesh.boundary_id("inlet"), 5);
  EXPECT_EQ(mesh.part_id(0, 5), mesh.part_id("pins"));
  EXPECT_EQ(held_nodes(mesh, mesh.part_id("pins"), 2),
            nodes_where(
                mesh, [](const Coordinates<2>& x) { return x[1] == 0 || x[0] == 1; }, 2));
}

TEST(Exodus, TakesANodeSetOfBoundaryFacesForThatSurface) {
  NetcdfContents strip = exodus_strip();
  strip.add_node_set(1, "", {1, 2, 3, 4, 5, 6});
  const Mesh<2> thin = mesh_of<2>(strip.bytes());
  NetcdfContents square;
  square.set_nodes(2, points_of(quadrilateral.nodes));
  square.add_block(1, "", "TRI3", 3, {1, 2, 3, 1, 3, 4});
  square.add_node_set(1, "", {1, 2, 3});
  const Mesh<2> corner = mesh_of<2>(square.bytes(), {.split = true});

  EXPECT_EQ(held_nodes(thin, thin.part_id(0, 1), 2),
            nodes_where(
                thin, [](const Coordinates<2>& x) { return x[0] * (2 - x[0]) * x[1] * (1 - x[1]) == 0; }, 2));
  EXPECT_EQ(held_nodes(corner, corner.part_id(0, 1), 2),
            nodes_where(
                corner, [](const Coordinates<2>& x) { return x[1] == 0 || x[0] == 1; }, 2));
}

TEST(Exodus, KeepsSideSet0ApartFromTheUntaggedFaces) {
  NetcdfContents file = exodus_strip();
  file.add_side_set(0, "bottom", {1, 1}, {1, 2});
  const Mesh<2> mesh = mesh_of<2>(file.bytes());

  EXPECT_THAT(describe(mesh), HasSubstr("boundary -1 x3, 0 x1, 5 x1, 6 x1"));
  EXPECT_THAT(held_nodes(mesh, mesh.part_id("bottom")),
              ElementsAre(Coordinates<2>{0, 0}, Coordinates<2>{1, 0}, Coordinates<2>{1, 1}));
}

TEST(Exodus, TellsHowTheSidesOfTrianglesInSpaceAreCounted) {
  const auto outcome_of = [](const std::vector<double>& nodes, double side) {
    NetcdfContents file;
    file.set_nodes(3, points_of(quadrilateral.nodes));
    file.add_block(1, "", "TRI3", 3, nodes);
    file.add_side_set(4, "", {1, 2}, {side, side});
    return describe(mesh_of<2>(file.bytes(), {.split = true}));
  };

  EXPECT_THAT(outcome_of({1, 3, 4, 3, 1, 2}, 3), HasSubstr("boundary 0 x4, 4 x4"));
  EXPECT_THAT(outcome_of({1, 2, 3, 3, 4, 1}, 3), HasSubstr("boundary 0 x4, 4 x4"));
  EXPECT_THAT(outcome_of({1, 3, 4, 1, 2, 3}, 1), HasSubstr("boundary 0 x8"));
}

TEST(Exodus, NamesTheNodeOrderOfMeshio) {
  NetcdfContents file = one_element("HEX20", hexahedron.nodes, 20, 3);
  std::vector<double>& nodes = file.variables["connect1"].values;
  std::rotate(nodes.begin() + 12, nodes.begin() + 16, nodes.end());

  EXPECT_THAT(error_of([&] { mesh_of<3>(file.bytes()); }), HasSubstr("in the order of VTK, as meshio writes"));
}

TEST(Exodus, HoldsOnlyTheWholeEdgesOfAQuadraticNodeSet) {
  NetcdfContents file = one_element("HEX20", hexahedron.nodes, 20, 3);
  file.add_node_set(1, "", {1, 2, 3, 9});
  file.add_node_set(2, "", {1, 9});
  file.add_node_set(3, "", {5, 6, 7, 8, 17, 18, 19, 20});
  const Mesh<3> mesh = mesh_of<3>(file.bytes()).refined(1);
  NetcdfContents wedge = one_element("TRI6", triangle.nodes, 6, 2);
  wedge.add_node_set(1, "", {1, 2, 3, 4});
  const Mesh<2> pieces = mesh_of<2>(wedge.bytes(), {.split = true});

  EXPECT_THAT(held_nodes(mesh, mesh.part_id(0, 1)), ElementsAre(Coordinates<3>{0, 0, 0}, Coordinates<3>{0.5, 0, 0},
                                                                Coordinates<3>{1, 0, 0}, Coordinates<3>{1, 1, 0}));
  EXPECT_THAT(error_of([&] { mesh.part_id(0, 2); }), HasSubstr("it has node 9, which lies inside an edge"));
  EXPECT_EQ(held_nodes(mesh, mesh.part_id(0, 3)), nodes_where(mesh, [](const Coordinates<3>& x) { return x[2] == 1; }));
  EXPECT_EQ(held_nodes(pieces, pieces.part_id(0, 1), 2),
            nodes_where(
                pieces, [](const Coordinates<2>& x) { return x[1] == 0 || x[1] == 1; }, 2));
}

TEST(Exodus, TakesTheNodesOfQuadraticElementsInItsOrder) {
  const std::string tetrahedron = "000 200 020 002 100 110 010 001 101 011";
  const std::string wedge = "000 200 020 002 202 022 100 110 010 001 201 021 102 112 012 101 111 011";
  const auto expect_shape = [](const auto& mesh, const char* volume) {
    EXPECT_THAT(describe(mesh), HasSubstr(volume));
    EXPECT_LT(bend_beside_the_shear(mesh), 1e-13);
  };
  const MeshFileOptions split{.split = true};

  for (const int count : {20, 27})
    expect_shape(mesh_of<3>(one_element("HEX", hexahedron.nodes, count, 3, true).bytes()), "volume 1;");
  for (const int count : {8, 9})
    expect_shape(mesh_of<2>(one_element("SHELL", quadrilateral.nodes, count, 3, true).bytes()), "volume 1;");
  for (const int count : {15, 18})
    expect_shape(mesh_of<3>(one_element("WEDGE", wedge, count, 3, true).bytes(), split), "volume 0.5;");
  expect_shape(mesh_of<3>(one_element("TETRA10", tetrahedron, 10, 3, true).bytes(), split), "volume 0.166666666667;");
  expect_shape(mesh_of<2>(one_element("TRI6", triangle.nodes, 6, 2, true).bytes(), split), "volume 0.5;");
}

template <int dim>
void expect_sides(NetcdfContents file, const std::string& sides, int first) {
  const std::vector<Coordinates<3>> points = points_of(sides);
  for (int k = 0; k < std::ssize(points); ++k) file.add_side_set(100 + k, "", {1}, {1.0 * first + k});
  const Mesh<dim> mesh = mesh_of<dim>(file.bytes(), {.split = true});

  for (int k = 0; k < std::ssize(points); ++k)
    EXPECT_THAT(held_nodes(mesh, 100 + k, 2), testing::Contains(detail::truncated<dim>(points[k]))) << k;
}

TEST(Exodus, NumbersTheSidesOfSolidsAndOfShells) {
  expect_sides<3>(one_element("HEX8", hexahedron.nodes, 8, 3), hexahedron.sides, 1);
  expect_sides<2>(one_element("QUAD4", quadrilateral.nodes, 4, 2), quadrilateral.sides, 1);
  expect_sides<2>(one_element("QUAD4", quadrilateral.nodes, 4, 3), quadrilateral.sides, 1);
  for (const char* name : {"SHELL4", "shell4", "Shell4"})
    expect_sides<2>(one_element(name, quadrilateral.nodes, 4, 3), quadrilateral.sides, 3);
  expect_sides<2>(one_element("TRI3", triangle.nodes, 3, 2), triangle.sides, 1);
  expect_sides<2>(one_element("TRI3", triangle.nodes, 3, 3), triangle.sides, 1);
  expect_sides<2>(one_element("TRI3", triangle.nodes, 3, 3), triangle.sides, 3);
  expect_sides<3>(one_element("TETRA", "000 600 060 006", 4, 3), "202 222 022 220", 1);
  expect_sides<3>(one_element("WEDGE6", "000 600 060 002 602 062", 6, 3), "301 331 031 220 222", 1);
}

TEST(Exodus, NotesWhatItLeavesOut) {
  NetcdfContents file = one_element("SHELL4", quadrilateral.nodes, 4, 3);
  file.add_block(2, "rib", "BEAM2", 2, {1, 2});
  file.add_side_set(4, "load", {1, 1, 2}, {1, 3, 1});

  EXPECT_THAT(mesh_of<2>(file.bytes()).notes(),
              ElementsAre(HasSubstr("block 2 (\"rib\") is left out"),
                          HasSubstr("side set 4 (\"load\") has 2 sides that are left out")));
}

TEST(Exodus, RefusesBrokenFilesWithTheCause) {
  using File = NetcdfContents;
  const std::vector<std::pair<std::function<void(File&)>, std::string>> faults{
      {[](File& f) { f.variables["connect2"].values[1] = 7; },
       "block 9 uses node 7, but the file has the nodes 1 to 6"},
      {[](File& f) { f.variables["connect1"].values.clear(); }, "block 8 (\"steel\") uses node -"},
      {[](File& f) { f.variables["connect1"].elem_type = "NSIDED"; }, "the type NSIDED with 4 nodes"},
      {[](File& f) { f.variables["connect1"].elem_type = "TETRA"; },
       "num_dim is 2, but it has elements of dimension 3"},
      {[](File& f) { f.variables["elem_ss1"].values[0] = 3; }, "uses element 3"},
      {[](File& f) { f.variables["side_ss2"].values[0] = 5; }, "side set 6 names side 5 of element 2"},
      {[](File& f) { f.variables["node_ns1"].values[0] = 0; }, "node set 5 (\"pins\") uses node 0"},
      {[](File& f) { f.variables["coordy"].values[2] = std::nan(""); }, "node 3 has a coordinate that is not finite"},
      {[](File& f) { f.variables["coordy"].values.clear(); }, "never written"},
      {[](File& f) { f.variables.erase("coordy"); }, "the variable coordy is missing"},
      {[](File& f) { f.dimensions["num_elem"] = 3; }, "num_elem is 3, but the blocks have 2"},
      {[](File& f) { f.dimensions["num_elem"] = 2'000'000'000; }, "num_elem is 2000000000, which a file of"},
      {[](File& f) { f.dimensions["num_elems_global"] = 9'000'000; }, "one piece of a decomposed mesh"},
      {[](File& f) { f.dimensions.erase("num_dim"); }, "no Exodus II mesh"}};

  for (const int mode : {0, NC_NETCDF4})
    for (const auto& [spoil, cause] : faults) {
      File file = exodus_strip();
      spoil(file);
      EXPECT_THAT(exodus_outcome(file.bytes(mode)),
                  AllOf(HasSubstr("read_mesh: "), HasSubstr("part: "), HasSubstr(cause)));
    }
}

TEST(Exodus, RefusesFilesThatAreCutOffAndSurvivesChangedBytes) {
  const auto length_of = [](const std::string& bytes) { return world().communicator().max(std::ssize(bytes)); };
  for (const int mode : {0, NC_64BIT_DATA, NC_NETCDF4}) {
    const std::string whole = exodus_strip().bytes(mode);
    for (const double share : {0.05, 0.5, 0.9, 0.995})
      EXPECT_THAT(exodus_outcome(whole.substr(0, static_cast<std::size_t>(share * static_cast<double>(whole.size())))),
                  HasSubstr("cut off"))
          << mode << ' ' << share;
  }
  const std::string whole = exodus_strip().bytes();
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::string bytes = whole;
    const std::size_t at = 4 + random() % (length_of(whole) - 4);
    if (!bytes.empty()) bytes[at] = trial % 2 == 0 ? '\x7F' : '\xFF';
    EXPECT_THAT(exodus_outcome(bytes), testing::AnyOf(HasSubstr("15 DoFs"), HasSubstr("part"))) << at;
  }
}

}  // namespace
}  // namespace hexfree::test
