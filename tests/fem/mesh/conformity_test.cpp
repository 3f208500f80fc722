#include <array>
#include <cmath>
#include <complex>
#include <functional>
#include <iomanip>
#include <numbers>
#include <string>
#include <vector>

#include <hexfree/fem/mesh/marking.hpp>

#include "fem/mesh/test_meshes.hpp"

namespace hexfree::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

/// A box of cells that shares no vertex with any other. It spans [0, 1] in z.
struct Block {
  std::array<double, 2> x, y;
  int cells_in_x, cells_in_y;
  int cells_in_z = cells_in_y;
};

template <int dim>
using Placement = std::function<Coordinates<dim>(Coordinates<dim>)>;

/// The cells have the tags 1, 2, ..., x fastest, and are dealt out to the ranks in turn.
template <int dim>
CellList<dim> blocks(const std::vector<Block>& list, int degree = 1, const Placement<dim>& place = {}) {
  CellList<dim> cells{.geometry_degree = degree};
  GlobalIndex tag = 0;
  GlobalIndex first_vertex = 0;
  for (const Block& block : list) {
    const std::array<int, 3> n{block.cells_in_x, block.cells_in_y, dim == 3 ? block.cells_in_z : 1};
    const std::array<std::array<double, 2>, 3> ends{block.x, block.y, {0, 1}};
    for (int cell = 0; cell < n[0] * n[1] * n[2]; ++cell) {
      if (++tag % world().ranks() != world().rank()) continue;
      const std::array<int, 3> index{cell % n[0], cell / n[0] % n[1], cell / n[0] / n[1]};
      cells.tags.push_back(tag);
      for (int v = 0; v < 1 << dim; ++v)
        cells.vertices.push_back(first_vertex + index[0] + (v & 1) + 1000 * (index[1] + (v >> 1 & 1)) +
                                 1000'000 * (index[2] + (v >> 2)));
      for (int node = 0; node < power(degree + 1, dim); ++node) {
        Coordinates<dim> x{};
        for (int d = 0; d < dim; ++d) {
          const double t = (index[d] + static_cast<double>(node / power(degree + 1, d) % (degree + 1)) / degree) / n[d];
          x[d] = (1 - t) * ends[d][0] + t * ends[d][1];
        }
        if (place) x = place(x);
        cells.nodes.insert(cells.nodes.end(), x.begin(), x.end());
      }
    }
    first_vertex += 1000'000'000;
  }
  return cells;
}

/// "refused: " and the message, or else the notes.
template <int dim>
std::string verdict(const CellList<dim>& cells, const MeshOptions& options = {}) {
  try {
    const Mesh mesh(world(), cells, options);
    std::string notes;
    for (const std::string& note : mesh.notes()) notes += "note: " + note;
    return notes;
  } catch (const Error& error) {
    return std::string("refused: ") + error.what();
  }
}

double seven_digits(double x) { return std::stod(detail::join(std::setprecision(7), x)); }

template <int dim>
Coordinates<dim> turned(Coordinates<dim> x) {
  for (int d = 1; d < dim; ++d) {
    const double first = x[0];
    x[0] = 0.8 * first - 0.6 * x[d] + std::numbers::pi;
    x[d] = 0.6 * first + 0.8 * x[d];
  }
  return x;
}

template <int dim>
Coordinates<dim> turned_and_rounded(Coordinates<dim> x) {
  x = turned<dim>(x);
  for (double& coordinate : x) coordinate = seven_digits(coordinate);
  return x;
}

/// x becomes the radius, and y the angle.
template <int dim>
Coordinates<dim> polar(Coordinates<dim> x) {
  const double radius = x[0];
  x[0] = radius * std::cos(x[1]);
  x[1] = radius * std::sin(x[1]);
  return x;
}

const auto refused_as_hanging = AllOf(StartsWith("refused"), HasSubstr("hanging nodes"));
const auto noted_as_touching = AllOf(StartsWith("note"), HasSubstr("touches"));

template <int dim>
void expect_blocks_must_match(int degree) {
  const std::vector<Placement<dim>> placements{{}, turned_and_rounded<dim>, polar<dim>, [](Coordinates<dim> x) {
                                                 for (double& coordinate : x) coordinate = 1e-7 * coordinate + 1e-2;
                                                 return x;
                                               }};
  for (std::size_t k = 0; k < placements.size(); ++k) {
    SCOPED_TRACE(detail::join("dim ", dim, ", degree ", degree, ", placement ", k));
    const auto with = [&](int left, int right, double shift = 0) {
      return verdict(
          blocks<dim>({{{1, 2}, {0, 1}, 1, left}, {{2, 3}, {shift, 1 + shift}, 1, right}}, degree, placements[k]));
    };

    EXPECT_THAT(with(2, 4), refused_as_hanging);
    EXPECT_THAT(with(4, 2), refused_as_hanging);
    EXPECT_THAT(with(2, 3), refused_as_hanging);
    EXPECT_THAT(with(2, 2, 0.2), refused_as_hanging);
    EXPECT_THAT(with(3, 3), noted_as_touching);
  }
}

TEST(Conformity, RefusesBlocksThatDoNotMatchAndNotesThoseThatDo) {
  for (const int degree : {1, 2}) {
    expect_blocks_must_match<2>(degree);
    expect_blocks_must_match<3>(degree);
  }
  EXPECT_THAT(verdict(blocks<1>({{{0, 1}, {}, 2, 1}, {{1, 2}, {}, 3, 1}})), noted_as_touching);
}

TEST(Conformity, NamesTheSameCellsOnAnyNumberOfRanks) {
  const CellList<2> cells = blocks<2>({{{0, 1}, {0, 1}, 2, 2}, {{1, 2}, {0, 1}, 4, 4}});

  for (const Partition partition : {Partition::space_filling_curve, Partition::as_given})
    EXPECT_THAT(verdict(cells, {partition}), AllOf(HasSubstr("the face of cell 2 at (1, 0.25) meets cell 5,"),
                                                   HasSubstr("of 6 such faces"), HasSubstr("allow_nonmatching")));
}

TEST(Conformity, TakesANonmatchingMeshAsItIsOnRequestAndDerivedMeshesKeepTheNote) {
  const Mesh mesh(world(), blocks<2>({{{0, 1}, {0, 1}, 2, 2}, {{1, 2}, {0, 1}, 4, 4}}), {.allow_nonmatching = true});

  EXPECT_EQ(Space(mesh, {.degree = 1}).global_size(), 9 + 25);
  EXPECT_THAT(mesh.notes(), ElementsAre(AllOf(HasSubstr("hanging nodes"), HasSubstr("wall"))));
  EXPECT_EQ(mesh.refined().transformed(turned<2>, 1).notes(), mesh.notes());
}

template <int dim>
void expect_thin_features_pass() {
  for (const double gap : {1e-2, 1e-4, 1e-7})
    EXPECT_EQ(verdict(blocks<dim>({{{0, 1}, {0, 1}, 1, 2}, {{1 + gap, 2}, {0, 1}, 1, 3}})).find("refused"),
              std::string::npos)
        << gap;
  for (const int degree : {1, 2}) {
    EXPECT_EQ(verdict(blocks<dim>({{{0, 1}, {0, 1}, 1, 2}, {{1.001, 2}, {0, 1}, 1, 4}}, degree, turned<dim>)), "");
    EXPECT_EQ(verdict(blocks<dim>({{{2, 2.001}, {0, 1}, 2, 3}}, degree, polar<dim>)), "");
    // A sheared foil, whose two surfaces lie closer than 7 digits can tell.
    EXPECT_EQ(verdict(blocks<dim>({{{0, 1e-8}, {0, 1}, 2, 3}}, degree,
                                  [](Coordinates<dim> x) {
                                    x[1] += 1e7 * x[0];
                                    return turned<dim>(x);
                                  })),
              "");
    // Blocks that meet only at a corner, or at an edge in 3D.
    EXPECT_EQ(verdict(blocks<dim>({{{0, 1}, {0, 1}, 1, 2}, {{1, 2}, {1, 2}, 1, 3}}, degree, turned_and_rounded<dim>)),
              "");
  }
}

TEST(Conformity, TakesThinGapsAndThinParts) {
  expect_thin_features_pass<2>();
  expect_thin_features_pass<3>();
}

TEST(Conformity, TakesACombOfThinFins) {
  std::vector<Block> fins;
  fins.reserve(200);
  for (int i = 0; i < 200; ++i) fins.push_back({{2e-4 * i, 2e-4 * i + 1e-4}, {0, 1}, 1, 1 + i % 3});

  EXPECT_EQ(verdict(blocks<2>(fins, 1, turned<2>)), "");
}

TEST(Conformity, TakesPartsThatAreOnlyTangent) {
  const auto rounded_off = [](Coordinates<2> x) {
    if (x[0] > 1.5) x[0] += (x[1] - 0.5) * (x[1] - 0.5) - 1;
    return turned<2>(x);
  };

  for (const int degree : {1, 2})
    EXPECT_EQ(verdict(blocks<2>({{{0, 1}, {0, 1}, 1, 10}, {{2, 3}, {0, 1}, 1, 100}}, degree, rounded_off)), "");
}

/// Joins the last row of vertices in y of each block to its first one.
template <int dim>
CellList<dim> closed_rings(const std::vector<Block>& list, int degree, const Placement<dim>& place) {
  CellList<dim> cells = blocks<dim>(list, degree, place);
  for (GlobalIndex& vertex : cells.vertices) {
    const GlobalIndex around = list[vertex / 1000'000'000].cells_in_y;
    if (vertex / 1000 % 1000 == around) vertex -= 1000 * around;
  }
  return cells;
}

constexpr double full_turn = 2 * std::numbers::pi;

template <int dim>
std::string verdict_on_airfoil(std::complex<double> centre, int around, double skew) {
  const auto joukowski = [&](Coordinates<dim> x) {
    const double angle = x[1] + skew * x[1] * (full_turn - x[1]) / full_turn;
    const std::complex<double> z = centre + (1.0 - centre) * std::polar(x[0], angle);
    x[0] = (z + 1.0 / z).real();
    x[1] = (z + 1.0 / z).imag();
    return x;
  };
  return verdict(closed_rings<dim>({{{1, 1 + 12.0 / around}, {0, full_turn}, 2, around, 2}}, 2, joukowski));
}

TEST(Conformity, TakesAnAirfoilWhoseSidesCrossNextToTheCusp) {
  for (const std::complex<double> centre :
       {std::complex(-0.1, 0.0), {-0.1, 0.1}, {-0.05, 0.2}, {-0.2, 0.05}, {-0.02, 0.1}})
    for (const int around : {12, 16, 32, 64, 512})
      for (const double skew : {0.0, 0.1, -0.3}) {
        SCOPED_TRACE(detail::join("centre ", centre, ", ", around, " cells, skew ", skew));

        EXPECT_THAT(verdict_on_airfoil<2>(centre, around, skew), Not(StartsWith("refused")));
        EXPECT_THAT(around > 32 ? "" : verdict_on_airfoil<3>(centre, around, skew), Not(StartsWith("refused")));
      }
}

template <int dim>
void expect_overlaps_are_noted(int degree) {
  SCOPED_TRACE(detail::join("dim ", dim, ", degree ", degree));
  const auto noted = AllOf(StartsWith("note"), HasSubstr("overlaps"));
  const Block square{{0, 1}, {0, 1}, 4, 4};
  // The second block becomes a ring, in the middle of the first in all directions.
  const auto ring_inside = [](Coordinates<dim> x) {
    if (x[0] < 2) return x;
    x[0] = 0.05 * x[0];
    x = polar<dim>(x);
    for (int d = 0; d < dim; ++d) x[d] = 0.4 + (d == 2 ? 0.2 : 1) * x[d];
    return x;
  };

  for (const Placement<dim>& place : {Placement<dim>(), Placement<dim>(turned_and_rounded<dim>)}) {
    for (const int across : {3, 4}) {
      for (const double depth : {0.25, 0.1})
        EXPECT_THAT(verdict(blocks<dim>({square, {{1 - depth / 4, 2}, {0, 1}, 4, across}}, degree, place)), noted);
      EXPECT_THAT(verdict(blocks<dim>({square, {{0.999, 2}, {0, 1}, 4, across}}, degree, place)), noted_as_touching);
    }
    EXPECT_THAT(verdict(blocks<dim>({square, {{0.95, 2}, {0.95, 2}, 4, 4}}, degree, place)), noted);
    EXPECT_THAT(verdict(blocks<dim>({square, square}, degree, place)), noted);
  }
  EXPECT_THAT(verdict(blocks<dim>({square, {{2, 3}, {0, 5}, 1, 8, 1}}, degree, ring_inside)), noted);
  // One part that winds around the axis more than once.
  EXPECT_THAT(verdict(blocks<dim>({{{1, 2}, {0, 9}, 2, 20, 1}}, degree, polar<dim>)), noted);
}

TEST(Conformity, NotesPartsThatOverlap) {
  for (const int degree : {1, 2}) {
    expect_overlaps_are_noted<2>(degree);
    expect_overlaps_are_noted<3>(degree);
  }
  EXPECT_THAT(verdict(blocks<1>({{{0, 1}, {}, 2, 1}, {{0.7, 2}, {}, 3, 1}})), HasSubstr("overlaps"));
}

TEST(Conformity, NamesTheSameOverlapOnAnyNumberOfRanks) {
  const CellList<2> cells = blocks<2>({{{0, 9}, {0, 9}, 9, 9}, {{4.25, 5.25}, {4.25, 4.75}, 1, 1}});

  for (const Partition partition : {Partition::space_filling_curve, Partition::as_given})
    EXPECT_THAT(verdict(cells, {partition}),
                StartsWith("note: cell 41 overlaps cell 82 at (4.26, 4.255) (the first of 2 such cells)."));
}

template <int dim>
void expect_rings_must_match(int degree) {
  const auto rings = [&](int inner, int outer, double shift, double gap = 0) {
    return verdict(closed_rings<dim>(
        {{{1, 2}, {0, full_turn}, 1, inner, 1}, {{2 + gap, 4}, {shift, shift + full_turn}, 1, outer, 2}}, degree,
        polar<dim>));
  };

  for (const auto& [coarse, fine] : {std::array{4, 8}, {4, 64}, {8, 64}, {4, 6}, {6, 17}})
    for (const double shift : {0.0, 0.001, 0.05, 0.3}) {
      SCOPED_TRACE(detail::join("dim ", dim, ", degree ", degree, ", ", coarse, " and ", fine, ", shift ", shift));
      // Straight faces leave holes so large that they may be meant.
      const auto outcome = StartsWith(degree == 1 ? "" : "refused");

      for (const std::string& text : {rings(coarse, fine, shift), rings(fine, coarse, shift)})
        EXPECT_THAT(text, AllOf(outcome, testing::AnyOf(HasSubstr("not conform"), HasSubstr("overlaps"))));
    }
  EXPECT_EQ(rings(4, 64, 0, 0.01), "");
  if (dim == 2) {
    EXPECT_THAT(rings(4, 4, 0), noted_as_touching);
  }
  EXPECT_THAT(rings(8, 16, 0), refused_as_hanging);
  if (degree > 1) return;
  for (const int coarse : {4, 8})
    EXPECT_THAT(rings(coarse, 64, 0), AllOf(StartsWith("note"), HasSubstr("only at its corners")));
  EXPECT_EQ(rings(3, 63, 0), "");
}

TEST(Conformity, FindsCoarseCurvedInterfacesThatDoNotMatch) {
  for (const int degree : {1, 2}) {
    expect_rings_must_match<2>(degree);
    expect_rings_must_match<3>(degree);
  }
}

TEST(Conformity, TakesCellsThatMeetOnlyAtCorners) {
  std::vector<Block> board;
  for (double x = 0; x < 4; ++x)
    for (double y = std::fmod(x, 2); y < 4; y += 2) board.push_back({{x, x + 1}, {y, y + 1}, 1, 1});

  EXPECT_EQ(verdict(blocks<2>(board, 1, turned_and_rounded<2>)), "");
  EXPECT_EQ(verdict(blocks<3>(board, 2, turned<3>)), "");
}

template <int dim>
void expect_digits_decide(bool oblique) {
  const auto on_a_map = [&](Coordinates<dim> x) {
    if (oblique) x = turned<dim>(x);
    x[0] += 5e6;
    x[1] += 5e5;
    return x;
  };
  const auto with_gap = [&](double gap) {
    return verdict(blocks<dim>({{{0, 100}, {0, 100}, 1, 2, 1}, {{100 + gap, 200}, {0, 100}, 1, 3, 1}}, 1, on_a_map));
  };

  EXPECT_THAT(with_gap(0), refused_as_hanging);
  for (const double gap : {1e-4, 1e-3, 1e-2}) EXPECT_THAT(with_gap(gap), noted_as_touching) << gap;
  EXPECT_EQ(with_gap(0.1), "");
}

TEST(Conformity, TakesASmallGapFarFromTheOriginIfTheCoordinatesHaveTheDigits) {
  for (const bool oblique : {false, true}) {
    expect_digits_decide<2>(oblique);
    expect_digits_decide<3>(oblique);
  }
}

TEST(Conformity, GivesNoNoteForASeamThatIsPeriodic) {
  CellList<2> ring = blocks<2>({{{1, 2}, {0, 2 * std::numbers::pi}, 1, 8}}, 2, polar<2>);
  EXPECT_THAT(verdict(ring), noted_as_touching);

  ring.periodic = {{{{0, 8000}, {1, 8001}}}};

  EXPECT_EQ(verdict(ring), "");
}

template <int dim>
void expect_axis_is_found(int degree) {
  const auto sector = [&](double radius) { return blocks<dim>({{{radius, 1}, {0, 2}, 2, 3}}, degree, polar<dim>); };

  EXPECT_THAT(verdict(sector(0)), AllOf(StartsWith("refused"), HasSubstr("cell 1 is collapsed: its edge at (0, ")));
  EXPECT_THAT(verdict(sector(1e-14)), AllOf(StartsWith("refused"), HasSubstr("collapsed")));
  EXPECT_THAT(verdict(sector(0), {.allow_nonmatching = true}), StartsWith("note: cell 1 is collapsed"));
  EXPECT_THAT(verdict(sector(1e-7)), StartsWith("note: cell 1 is almost collapsed"));
  EXPECT_EQ(verdict(sector(1e-4)), "");
}

TEST(Conformity, RefusesCellsThatAreCollapsedByPosition) {
  for (const int degree : {1, 2}) {
    expect_axis_is_found<2>(degree);
    expect_axis_is_found<3>(degree);
  }
}

TEST(Conformity, NotesAMapThatCollapsesCells) {
  EXPECT_THAT(cube<2>(world(), 2).refined().transformed(polar<2>, 2).notes(),
              ElementsAre(AllOf(HasSubstr("is collapsed"), HasSubstr("of 2 such cells"))));
}

template <int dim>
void expect_open_crack_is_found(int degree) {
  CellList<dim> cells = blocks<dim>({{{0, 2}, {0, 1}, 2, 1}}, degree);
  // The nodes of cell 2 in the face x = 1 move along an S, or along a bow at degree 2.
  for (std::size_t cell = 0; cell < cells.tags.size(); ++cell)
    for (int i = 1; i < degree && cells.tags[cell] == 2; ++i)
      cells.nodes[(cell * power(degree + 1, dim) + i * (degree + 1)) * dim] += i == 1 ? 0.01 : -0.01;

  EXPECT_THAT(verdict(cells), AllOf(StartsWith("refused"), HasSubstr("cells 1 and 2 share the vertices"),
                                    HasSubstr("points. A crack")));
  EXPECT_THAT(verdict(cells, {.allow_nonmatching = true}), AllOf(StartsWith("note"), HasSubstr("crack is closed")));
}

TEST(Conformity, RefusesACurvedCrackOneCellWide) {
  for (const int degree : {2, 3}) {
    expect_open_crack_is_found<2>(degree);
    expect_open_crack_is_found<3>(degree);
  }
}

TEST(Conformity, TakesCurvedCellsThatAreTurnedInAnyWay) {
  const CellList<3> straight = grid<3>(3, 5);
  CellList<3> curved{.geometry_degree = 3, .vertices = straight.vertices};
  const detail::Matrix1D raise = detail::lagrange_values(detail::equidistant_nodes(1), detail::equidistant_nodes(3));
  for (auto cell = straight.nodes.begin(); cell != straight.nodes.end(); cell += 24) {
    const std::vector<double> nodes = detail::contract_all(3, raise, std::vector<double>(cell, cell + 24), 3);
    for (std::size_t i = 0; i < nodes.size(); i += 3)
      for (const double x : polar<3>({1 + nodes[i], nodes[i + 1] + nodes[i + 2] * nodes[i + 2], nodes[i + 2]}))
        curved.nodes.push_back(x);
  }

  EXPECT_EQ(verdict(curved), "");
}

TEST(Conformity, TakesAVertexThatHasTwoPositions) {
  CellList<2> strip = blocks<2>({{{0, 3}, {0, 1}, 3, 1}}, 2);
  for (GlobalIndex& vertex : strip.vertices) vertex -= vertex % 1000 == 3 ? 3 : 0;

  EXPECT_EQ(verdict(strip), "");
}

TEST(Conformity, NotesGroupsWithInnerFaces) {
  CellList<2> cells = blocks<2>({{{0, 1}, {0, 1}, 3, 3}});
  if (world().rank() == world().ranks() - 1) {
    cells.faces = {{{0, 1}, 7}, {{1001, 1002}, 7}, {{1, 2}, 8}, {{0, 2}, 9}, {{1001, 2001}, 0}};
    cells.groups = {{1, 7, "fin"}, {2, 7, "steel"}};
  }

  EXPECT_THAT(verdict(cells), StartsWith("note: the group 7 (\"fin\") has inner faces"));
  EXPECT_THAT(shell<3>(world(), 2).notes(), IsEmpty());
}

template <int dim>
void expect_rounded_sides_are_joined() {
  const Mesh mesh = cube<dim>(world(), 6)
                        .transformed(
                            [](Coordinates<dim> x) {
                              x[1] = std::pow(x[1], 6) / 3;  // The thinnest cells are far thinner than x is exact.
                              x[0] = seven_digits(4 * std::numbers::pi * x[0] + 0.3 * x[1]);
                              return x;
                            },
                            1);

  EXPECT_EQ(Space(mesh.periodic(1, 2), {.degree = 1}).global_size(), 6 * power(7, dim - 1));
  EXPECT_THAT(error_of([&] { mesh.periodic(1, 2, {}, {.tolerance = 1e-9}); }), HasSubstr("The tolerance is 1e-09"));
}

TEST(PeriodicTolerance, JoinsSidesWithSevenDigits) {
  expect_rounded_sides_are_joined<2>();
  expect_rounded_sides_are_joined<3>();
}

TEST(PeriodicTolerance, CanBeSetToTheDistanceThatARefusalGives) {
  const Mesh mesh = cube<2>(world(), 4)
                        .transformed(
                            [](Coordinates<2> x) {
                              if (x[0] == 1) x[1] += x[1] == 0.5 ? 0.001 : x[1] == 0.75 ? 0.002 : 0;
                              return x;
                            },
                            1);

  EXPECT_THAT(error_of([&] { mesh.periodic(1, 2); }), HasSubstr("off by a distance of 0.002."));
  EXPECT_THAT(error_of([&] { mesh.periodic(1, 2, {}, {.tolerance = -1}); }), HasSubstr("tolerance is -1"));
  for (const double tolerance : {0.0021, 10.0})
    EXPECT_LT(worst_node_distance(Space(mesh.periodic(1, 2, {}, {tolerance})), 1), 0.0021);
}

TEST(MeshArguments, MustAgreeBetweenRanks) {
  if (world().ranks() == 1) GTEST_SKIP() << "needs several ranks";
  const int odd = world().rank() == 1 ? 1 : 0;
  const Mesh mesh = cube<2>(world(), 2);
  const std::vector<double> indicators(mesh.local_cells(), 1);

  EXPECT_THAT(error_of([&] { cube<2>(world(), 2 + odd); }),
              HasSubstr("cells_per_side is 2 on rank 0, but 3 on rank 1"));
  EXPECT_THAT(error_of([&] { shell<2>(world(), odd); }), HasSubstr("geometry_degree is 0 on rank 0"));
  EXPECT_THAT(error_of([&] { mesh.refined(odd); }), HasSubstr("times is 0 on rank 0"));
  EXPECT_THAT(error_of([&] { mesh.transformed(turned<2>, 1 + odd); }), HasSubstr("geometry_degree is 1 on rank 0"));
  EXPECT_THAT(error_of([&] { mesh.periodic(1, 2 - odd); }), HasSubstr("id_b is 2 on rank 0"));
  EXPECT_THAT(error_of([&] { mesh.periodic(1, 2, {}, {0.5 * odd}); }), HasSubstr("tolerance is 0 on rank 0"));
  EXPECT_THAT(verdict(grid<2>(2), {static_cast<Partition>(odd)}), HasSubstr("partition is 0 on rank 0"));
  EXPECT_THAT(verdict(grid<2>(2), {.allow_nonmatching = odd == 1}), HasSubstr("allow_nonmatching is 0 on rank 0"));
  EXPECT_THAT(error_of([&] { mark_by_cell_fraction(world(), indicators, 0.5 * odd); }),
              HasSubstr("refine_fraction is 0 on rank 0"));
}

}  // namespace
}  // namespace hexfree::test
