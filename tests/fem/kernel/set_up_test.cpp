#include <cmath>
#include <numbers>
#include <set>
#include <utility>
#include <vector>

#include "core/recorder.hpp"
#include "fem/comparisons.hpp"

namespace hexfree::test {
namespace {

using detail::GeometryKind;
using testing::ElementsAre;

/// The kind of geometry of each launch of an apply.
template <int dim>
std::vector<GeometryKind> kinds_of_launches(const MatrixFree<dim, double>& matrix_free) {
  std::vector<GeometryKind> kinds;
  for (const auto& launch : detail::internals(matrix_free)->launches()) kinds.push_back(launch.second.geometry_kind);
  return kinds;
}

template <int dim>
std::vector<GeometryKind> kinds_of(const Mesh<dim>& mesh, const MatrixFreeOptions& options = {}) {
  return kinds_of_launches(MatrixFree<dim, double>(Space<dim>(mesh), {}, options));
}

/// So many quadrilaterals around one vertex.
CellList<2> fan(int cells) {
  CellList<2> list;
  for (int cell = 0; cell < cells; ++cell) {
    list.vertices.insert(list.vertices.end(), {-1, 2 * cell, (2 * cell + 2) % (2 * cells), 2 * cell + 1});
    for (const auto& [radius, step] : {std::pair(0.0, 0), {1.0, 0}, {1.0, 2}, {1.5, 1}}) {
      const double angle = std::numbers::pi * (2 * cell + step) / cells;
      list.nodes.insert(list.nodes.end(), {radius * std::cos(angle), radius * std::sin(angle)});
    }
  }
  return list;
}

/// Returns the number of colors.
template <int dim>
int expect_valid_colors(const Mesh<dim>& mesh) {
  const Space<dim> space(mesh, {.degree = 2});
  const MatrixFree<dim, double> matrix_free(space);
  LocalIndex cells = 0;
  for (int color = 0; color < matrix_free.colors(); ++color) {
    std::vector<LocalIndex> holder(space.partitioner()->local_size(), -1);
    for (const LocalIndex cell : matrix_free.cells_of_color(color)) {
      ++cells;
      for (const LocalIndex dof : space.cell_dofs(cell))
        EXPECT_THAT(std::exchange(holder[dof], cell), testing::AnyOf(-1, cell));
    }
  }
  EXPECT_EQ(cells, mesh.local_cells());
  return matrix_free.colors();
}

}  // namespace

TEST(SetUp, GivesACellTheCheapestGeometryThatHoldsIt) {
  const auto shear = [](const Coordinates<3>& x) { return Coordinates<3>{x[0] + 0.3 * x[1] + 100, x[1], 2 * x[2]}; };
  const auto twist = [](double size) {
    return [size](const Coordinates<3>& x) { return Coordinates<3>{x[0] + size * x[1] * x[2], x[1], x[2]}; };
  };
  const auto bend = [](int exponent) {
    return [exponent](const Coordinates<3>& x) {
      return Coordinates<3>{x[0] + 0.1 * std::pow(x[1], exponent), x[1], x[2]};
    };
  };
  const Mesh<3> box = cube<3>(self(), 2);

  EXPECT_THAT(kinds_of(box.refined()), ElementsAre(GeometryKind::affine));
  EXPECT_THAT(kinds_of(cube<3>(self()).transformed([](const Coordinates<3>& x) { return x; }, 3)),
              ElementsAre(GeometryKind::affine));
  EXPECT_THAT(kinds_of(box.transformed(shear, 1).refined(2)), ElementsAre(GeometryKind::affine));
  EXPECT_THAT(kinds_of(box.transformed(twist(1e-10), 1)), ElementsAre(GeometryKind::multilinear));
  EXPECT_THAT(kinds_of(box.transformed(twist(0.2), 3)), ElementsAre(GeometryKind::multilinear));
  EXPECT_THAT(kinds_of(box.transformed(bend(2), 2).refined()), ElementsAre(GeometryKind::quadratic));
  EXPECT_THAT(kinds_of(box.transformed(bend(2), 4)), ElementsAre(GeometryKind::quadratic));
  EXPECT_THAT(kinds_of(box.transformed(bend(3), 3)), ElementsAre(GeometryKind::stored));
  EXPECT_THAT(kinds_of(box, {.geometry = Geometry::stored}), ElementsAre(GeometryKind::stored));
}

TEST(SetUp, GivesManyCheapCellsALaunchOfTheirOwn) {
  // The right half is curved, so that 4608 cells are affine.
  const auto bend_right = [](const Coordinates<2>& x) {
    return Coordinates<2>{x[0], x[1] + (x[0] > 0.5 ? std::pow(x[0] - 0.5, 3) : 0)};
  };
  const Mesh<2> coarse = cube<2>(self(), 6).transformed(bend_right, 3);
  const Space<2> space(coarse.refined(4), {.degree = 2});
  const host::Numbers x = random_numbers(space.global_size());
  const auto product_with = [&](const MatrixFree<2, double>& matrix_free) {
    const Operator<double> A = make_operator<2>(matrix_free, Helmholtz{3});
    Vector<double> y = A.make_vector();
    A.apply(vector_of(y, x), y);
    return y.to_host();
  };
  const host::Numbers expected = product_with(MatrixFree<2, double>(space, {}, {.geometry = Geometry::stored}));

  EXPECT_THAT(kinds_of(coarse.refined(3)), ElementsAre(GeometryKind::stored));
  for (const Scatter scatter : all_scatters) {
    const MatrixFree<2, double> matrix_free(space, {}, {.scatter = scatter});
    EXPECT_THAT(kinds_of_launches(matrix_free), ElementsAre(GeometryKind::affine, GeometryKind::stored));
    EXPECT_LT(relative_difference(product_with(matrix_free), expected), 1e-12);
  }
}

TEST(SetUp, ColorsGridsWithTheFewestColorsAndAnyMeshValidly) {
  EXPECT_EQ(expect_valid_colors(cube<1>(self(), 5000)), 2);
  EXPECT_EQ(expect_valid_colors(cube<2>(self(), 37)), 4);
  EXPECT_EQ(expect_valid_colors(cube<3>(self(), 11)), 8);
  EXPECT_EQ(expect_valid_colors(cube<3>(self(), 3).refined(2)), 8);
  EXPECT_EQ(expect_valid_colors(Mesh<2>(self(), fan(150))), 150);
  expect_valid_colors(periodic_in(Mesh<3>(world(), grid<3>(3, 5)), 3).refined());
  if (has_p4est()) expect_valid_colors(randomly_adapted(Mesh<3>(world(), grid<3>(2, 1)), 3, 4));
}

TEST(SetUp, FindsEntitiesAndColorsOnceForAllDegrees) {
  const Mesh<3> mesh = warped_cube<3>(world(), 4);
  const MatrixFree<3, double> first(Space<3>(mesh, {.degree = 3}));
  const auto is_of_cell_set = testing::StartsWith("hexfree::CellSet");

  const Events again = record([&] {
    for (const int degree : {1, 2, 5}) MatrixFree<3, float>(Space<3>(mesh, {.degree = degree}));
  });
  const Events on_another = record([&] { MatrixFree<3, float>(Space<3>(mesh.refined(), {.degree = 3})); });

  EXPECT_THAT(again.regions, testing::Not(testing::Contains(is_of_cell_set)));
  EXPECT_THAT(on_another.regions,
              testing::IsSupersetOf({"hexfree::CellSet::entities", "hexfree::CellSet::colors", "hexfree::CellSet::maps",
                                     "hexfree::DofMap", "hexfree::constraints", "hexfree::CellSchedule",
                                     "hexfree::Restriction", "hexfree::CellGeometry"}));
}

TEST(SetUp, HoldsAtMost16BytesForEachDofAtDegree4) {
  const Space<3> space(warped_cube<3>(self(), 3).refined(3), {.degree = 4});

  const MatrixFree<3, double> matrix_free(space, dirichlet(space));

  EXPECT_LE(matrix_free.memory_consumption(), 16 * space.global_size());
  EXPECT_THAT(space.memory_consumption(), AllOf(testing::Gt(0), testing::Le(3 * space.global_size())));
}

}  // namespace hexfree::test
