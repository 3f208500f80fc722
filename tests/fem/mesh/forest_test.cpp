#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include <hexfree/fem/mesh/marking.hpp>

#include "fem/mesh/test_meshes.hpp"

namespace hexfree::test {
namespace {

using testing::HasSubstr;

/// A cell of an axis-parallel mesh of the unit cube.
template <int dim>
struct Box {
  Coordinates<dim> centre;
  int level;
};

template <int dim>
std::vector<Box<dim>> all_boxes(const Mesh<dim>& mesh) {
  std::vector<Box<dim>> boxes(mesh.local_cells());
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) boxes[cell] = {mesh.midpoint(cell), mesh.level(cell)};
  return gathered(boxes);
}

/// Checks from coordinates alone: cells that touch differ by at most one level, and a face or edge hangs exactly if its
/// midpoint lies in a coarser cell.
template <int dim>
void expect_balance_and_hanging_nodes(const Mesh<dim>& mesh, int n, int periodic) {
  SCOPED_TRACE(detail::join(dim, "D, ", n, " trees a side, periodic in ", periodic));
  const std::vector<Box<dim>> boxes = all_boxes(mesh);
  const auto half_width = [n](int level) { return std::ldexp(0.5 / n, -level) + 1e-12; };
  const Space space_of_cells(mesh);
  const auto* cells = &host_cells(space_of_cells);
  int hanging = 0;
  int wrong = 0;
  int steepest = 0;
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) {
    const int level = mesh.level(cell);
    const Coordinates<dim> centre = mesh.midpoint(cell);
    std::vector<Box<dim>> coarser;
    for (const Box<dim>& box : boxes)
      if (box.level < level && distance(box.centre, centre, periodic) < half_width(box.level) + half_width(level)) {
        coarser.push_back(box);
        steepest = std::max(steepest, level - box.level);
      }
    for (int node = 0; node < power(3, dim); ++node) {
      const std::array<int, 3> indices = detail::node_indices(3, node);
      if (std::count(indices.begin(), indices.end(), 1) == 0) continue;
      const Coordinates<dim> x = mesh.map(cell, reference_node<dim>({0, 0.5, 1}, node));
      const bool hangs = std::any_of(coarser.begin(), coarser.end(), [&](const Box<dim>& box) {
        return distance(box.centre, x, periodic) < half_width(box.level);
      });
      hanging += int{hangs};
      wrong += int{hangs != detail::node_hangs(detail::hanging_code_of(*cells, cell), dim, 2, node)};
    }
  }
  EXPECT_LE(steepest, 1);
  EXPECT_GT(world().communicator().sum(hanging), 0);
  EXPECT_EQ(wrong, 0);
  EXPECT_LE(std::abs(mesh.local_cells() - mesh.global_cells() / world().ranks()), 1);

  for (const int degree : {1, 2, 3}) {
    const Space space(mesh, {.degree = degree});
    EXPECT_LT(worst_node_distance(space, periodic), 1e-14);
    EXPECT_EQ(repeated_nodes(space, periodic), 0U);
  }
}

TEST(Forest, BalancesRandomRefinementAndFindsWhatHangs) {
  SKIP_WITHOUT_P4EST();
  for (unsigned seed = 1; seed <= 3; ++seed) {
    expect_balance_and_hanging_nodes(randomly_adapted(Mesh(world(), grid<2>(3, seed)), 9, seed), 3, 0);
    expect_balance_and_hanging_nodes(randomly_adapted(Mesh(world(), grid<3>(3, seed)), 3, seed), 3, 0);
  }
  expect_balance_and_hanging_nodes(randomly_adapted(Mesh(world(), grid<3>(2, 4)).refined(), 4, 4, true), 2, 0);
}

template <int dim>
Mesh<dim> refined_towards(const Mesh<dim>& mesh, int n, const Coordinates<dim>& point, int rounds) {
  Forest forest(mesh);
  for (int round = 0; round < rounds; ++round)
    adapt_by_midpoint(forest, [&](const Coordinates<dim>& x) {
      return distance(x, point) < std::ldexp(0.5 / n, -round) ? Mark::refine : Mark::keep;
    });
  return forest.mesh();
}

TEST(Forest, BalancesAcrossPeriodicFacesEdgesAndCorners) {
  SKIP_WITHOUT_P4EST();
  for (const int n : {1, 2}) {
    const Mesh square = periodic_in(Mesh(world(), grid<2>(n, n)), 2);
    expect_balance_and_hanging_nodes(refined_towards(square, n, {1e-3, 1e-3}, 6), n, 2);
    for (const int directions : {1, 3}) {
      const Mesh box = periodic_in(Mesh(world(), grid<3>(n, n)), directions);
      expect_balance_and_hanging_nodes(refined_towards(box, n, {1e-3, 0.999, 1e-3}, 4), n, directions);
    }
  }
}

TEST(Forest, RefinesNoMoreThanTheBalanceNeeds) {
  SKIP_WITHOUT_P4EST();
  // Four rounds at the common vertex of 8 trees: one tree is split 4 times, and each of the others 3 times.
  const Mesh mesh = refined_towards(Mesh(world(), grid<3>(2, 6)), 2, {0.499, 0.499, 0.499}, 4);

  EXPECT_EQ(mesh.global_cells(), 8 + 7 * (4 + 7 * 3));
}

TEST(Forest, BalancesAcrossAMirroringPeriodicMap) {
  SKIP_WITHOUT_P4EST();
  const auto mirror = [](const Coordinates<3>& x) { return Coordinates<3>{1, 1 - x[1], x[2]}; };

  const Mesh mesh = refined_towards(cube<3>(world()).periodic(1, 2, mirror), 1, {1e-3, 1e-3, 1e-3}, 4);

  for (const Box<3>& box : all_boxes(mesh)) EXPECT_TRUE(distance(box.centre, {1, 1, 0}) > 0.3 || box.level > 1);
  EXPECT_EQ(mesh.global_cells(), 1 + 7 * (4 + 2));
}

TEST(Forest, CoarsensFamiliesThatLieOnSeveralRanks) {
  SKIP_WITHOUT_P4EST();
  Forest forest(cube<2>(world()).refined(2));

  for (const GlobalIndex expected : {4, 1, 1}) {
    adapt_by_midpoint(forest, [](const Coordinates<2>&) { return Mark::coarsen; });
    EXPECT_EQ(forest.mesh().global_cells(), expected);
  }
}

TEST(Forest, GivesTheSameMeshOnAnyNumberOfRanks) {
  SKIP_WITHOUT_P4EST();
  const Mesh alone = randomly_adapted(shell<2>(self(), 2).refined(), 5, 3, true);

  const Mesh spread = randomly_adapted(shell<2>(world(), 2).refined(), 5, 3, true);

  EXPECT_EQ(gathered(detail::internals(spread)->cells), detail::internals(alone)->cells);
  EXPECT_EQ(Space(spread, {3}).global_size(), Space(alone, {3}).global_size());
}

TEST(Forest, RefusesWhatItCannotDo) {
  EXPECT_THAT(error_of([] { return Forest(cube<1>(world())); }), HasSubstr("1D"));
  if (!has_p4est()) {
    EXPECT_THAT(error_of([] { return Forest(cube<2>(world())); }), HasSubstr("libp4est-dev"));
    return;
  }
  Forest forest(cube<2>(world(), 4));
  const std::vector<Mark> marks(forest.mesh().local_cells() + int{world().rank() == world().ranks() - 1});
  EXPECT_THAT(error_of([&] { forest.adapt(marks); }), HasSubstr("marks has"));

  const Mesh graded = refined_towards(cube<2>(world()), 1, {1e-3, 1e-3}, 4);
  const auto mirror = [](const Coordinates<2>& x) { return Coordinates<2>{-x[0], x[1]}; };
  EXPECT_THAT(error_of([&] { graded.periodic(1, 2); }), HasSubstr("before adapting"));
  EXPECT_THAT(error_of([&] { graded.transformed(mirror, 1); }), HasSubstr("before adapting"));
}

/// The marks of all ranks, as one letter each.
template <class Marking>
std::string marks_of(const Marking& marking, const std::vector<double>& all, double refine, double coarsen) {
  const IndexRange share = detail::even_range(world().communicator(), static_cast<GlobalIndex>(all.size()));
  std::string letters;
  for (const Mark mark :
       gathered(marking(world(), std::span(all).subspan(share.begin, share.end - share.begin), refine, coarsen)))
    letters += mark == Mark::refine ? 'R' : mark == Mark::coarsen ? 'c' : '.';
  return letters;
}

TEST(Marking, TakesAFractionOfTheCells) {
  const std::vector<double> indicators{3, 9, 0, 5, 5, 1, 5, 1, 2, 1e-300};

  EXPECT_EQ(marks_of(mark_by_cell_fraction, indicators, 0.3, 0.3), ".RcRRc...c");
  EXPECT_EQ(marks_of(mark_by_cell_fraction, indicators, 0, 0), "..........");
  EXPECT_EQ(marks_of(mark_by_cell_fraction, indicators, 1, 0), "RRRRRRRRRR");
  EXPECT_EQ(marks_of(mark_by_cell_fraction, indicators, 0, 1), "cccccccccc");
  EXPECT_EQ(marks_of(mark_by_cell_fraction, {7, 7}, 0.5, 0), "R.");
}

TEST(Marking, TakesAFractionOfTheSquaredError) {
  const std::vector<double> indicators{1, 7, 0, 4, 4, 1, 4, 1};  // The squares sum to 100.

  EXPECT_EQ(marks_of(mark_by_error_fraction, indicators, 0.48, 0), ".R......");
  EXPECT_EQ(marks_of(mark_by_error_fraction, indicators, 0.7, 0.025), "cRcRRc..");
  EXPECT_EQ(marks_of(mark_by_error_fraction, indicators, 1, 0), "RR.RRRRR");
  EXPECT_EQ(marks_of(mark_by_error_fraction, {1e300, 2e300, 1e-300}, 0.5, 0), ".R.");
  EXPECT_EQ(marks_of(mark_by_error_fraction, {0, 0, 0}, 0.5, 0), "...");
}

TEST(Marking, RefusesBadFractionsAndIndicators) {
  EXPECT_THAT(error_of([] { marks_of(mark_by_cell_fraction, {1}, 0.7, 0.7); }), HasSubstr("refine_fraction is 0.7"));
  EXPECT_THAT(error_of([] { marks_of(mark_by_error_fraction, {1, NAN}, 0.5, 0); }), HasSubstr("is nan"));
  EXPECT_THAT(error_of([] { marks_of(mark_by_error_fraction, {1, -2}, 0.5, 0); }), HasSubstr("is -2"));
}

}  // namespace
}  // namespace hexfree::test
