#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "fem/results/fields.hpp"

namespace hexfree::test {
namespace {

/// A point in each cell. Some lie on its faces, edges and vertices.
template <int dim>
std::vector<Coordinates<dim>> points_in_cells(const Mesh<dim>& mesh) {
  std::mt19937 random(world().rank());
  std::vector<Coordinates<dim>> points;
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) {
    Coordinates<dim> reference{};
    for (double& x : reference) x = std::clamp(static_cast<int>(random() % 1400 - 200) / 1000.0, 0.0, 1.0);
    points.push_back(mesh.map(cell, reference));
  }
  return gathered(points);
}

template <int dim, class Number>
void expect_ramp_at_probes(int geometry_degree, int degree) {
  const Mesh<dim> mesh = bent(patchwork<dim>(), geometry_degree);
  const MatrixFree<dim, Number> cells(Space(mesh, {degree, 2}));
  const Ramp<dim, 2> ramp;
  const Vector<Number> u = field_of(cells, ramp);
  const std::vector<Coordinates<dim>> points = points_in_cells(mesh);

  const Probes probes(cells, points, {.tolerance = 0});
  const std::vector<double> values = probes.values(u);
  const std::vector<double> gradients = probes.gradients(u);
  const auto evaluated = probes.template evaluate<2>(u, GradientOf{});

  ASSERT_EQ(values.size(), 2 * points.size());
  for (std::size_t k = 0; k < points.size(); ++k)
    for (int c = 0; c < 2; ++c) {
      ASSERT_NEAR(values[2 * k + c], ramp.at(points[k], c), 10 * rounding<Number>) << k;
      for (int d = 0; d < dim; ++d) {
        ASSERT_NEAR(gradients[(2 * k + c) * dim + d], ramp.slope(c, d), 1000 * rounding<Number>);
        ASSERT_NEAR(evaluated[k][c][d], gradients[(2 * k + c) * dim + d], 1e-10);
      }
    }
}

TEST(Probes, GiveValuesAndGradientsOnCurvedAdaptiveMeshes) {
  expect_ramp_at_probes<1, double>(2, 3);
  expect_ramp_at_probes<2, double>(1, 1);
  expect_ramp_at_probes<2, double>(4, 5);
  expect_ramp_at_probes<2, float>(2, 2);
  expect_ramp_at_probes<3, double>(2, 3);
}

TEST(Probes, FindPointsInAHalfRingAndInThinCellsFarAway) {
  const auto ring = [](const Coordinates<2>& x) {
    return Coordinates<2>{(1 + 0.2 * x[0]) * std::cos(4 * x[1]), (1 + 0.2 * x[0]) * std::sin(4 * x[1])};
  };
  const auto sliver = [](const Coordinates<2>& x) {
    return Coordinates<2>{1e4 + x[0] + 0.5 * x[1], x[0] + 0.5 * x[1] + 1e-5 * x[1] * (1 + x[0])};
  };

  for (const Mesh<2>& mesh : {cube<2>(world()).transformed(ring, 8), cube<2>(world()).transformed(sliver, 1)}) {
    const MatrixFree<2, double> cells(Space(mesh, {.degree = 8}));
    const std::vector<Coordinates<2>> points = points_in_cells(mesh.refined(4));

    const std::vector<double> values = Probes(cells, points, {.tolerance = 1e-9}).values(field_of(cells, Ramp<2>{}));

    for (std::size_t k = 0; k < points.size(); ++k) ASSERT_NEAR(values[k], Ramp<2>{}.at(points[k]), 1e-9) << k;
  }
}

TEST(Probes, FindEveryPointOfThinCurvedAndShearedCells) {
  std::mt19937 random(3);
  const auto uniform = [&] { return static_cast<double>(random() % 1001) / 1000; };
  for (int trial = 0; trial < 24; ++trial) {
    const double thickness = std::pow(10, -trial / 4);
    const double angle = 0.1 + 1.5 * uniform();
    const double shear = 0.5 * uniform();
    const auto shell = [&](const Coordinates<3>& x) {
      const double radius = 1 + thickness * x[0];
      const double turn = angle * (x[1] + shear * x[0]);
      return Coordinates<3>{radius * std::cos(turn), radius * std::sin(turn), x[2] * (1 + x[1]) + shear * x[0]};
    };
    const Mesh<3> mesh = cube<3>(world()).transformed(shell, 8);
    const MatrixFree<3, double> cells{Space(mesh)};

    const Probes probes(cells, points_in_cells(mesh.refined(3)), {.allow_outside = true, .tolerance = 1e-10});

    EXPECT_THAT(probes.outside(), testing::IsEmpty()) << trial;
  }
}

TEST(Probes, GiveAPointBetweenCellsToTheSameCellOnAnyRanks) {
  const std::vector<Coordinates<2>> points = Space(patchwork<2>(self())).owned_node_coordinates();
  const auto materials = [&](const Context& context) {
    const MatrixFree<2, double> cells{Space(patchwork<2>(context))};
    const DataAt<double> data{make_point_data(cells, MaterialOf{})};
    const Probes probes(cells, points);
    EXPECT_EQ(probes.evaluate(cells.make_vector(), data), probes.evaluate(cells.make_vector(), MaterialOf{}));
    return probes.evaluate(cells.make_vector(), MaterialOf{});
  };

  EXPECT_EQ(materials(world()), materials(self()));
}

TEST(Probes, ReportPointsOutsideAndTakeThoseOnACurvedWall) {
  const MatrixFree<2, double> cells(Space(shell<2>(world(), 2), {.degree = 2}));
  const Vector<double> u = field_of(cells, Ramp<2>{});
  std::vector<Coordinates<2>> points{{0, 0}, {0.7, 0}, {1.01, 0}};
  for (int k = 0; k < 50; ++k) points.push_back({std::cos(k), std::sin(k)});

  const Probes probes(cells, points, {.allow_outside = true});
  const std::vector<double> values = probes.values(u);

  EXPECT_THAT(probes.outside(), testing::ElementsAre(0, 2));
  EXPECT_TRUE(std::isnan(values[0]) && std::isnan(values[2]));
  for (std::size_t k = 3; k < points.size(); ++k) EXPECT_NEAR(values[k], Ramp<2>{}.at(points[k]), 1e-4);
  EXPECT_THAT(error_of([&] { Probes(cells, points); }),
              HasSubstr("point 0 at (0, 0) lies outside the mesh, as do 1 more"));
  Vector<double> b = cells.make_vector();
  EXPECT_THAT(error_of([&] { probes.add_sources(std::vector<double>(points.size()), b); }), HasSubstr("would be lost"));
}

TEST(Probes, AddSourcesAsTheTransposeOfValuesUnderConstraints) {
  const Mesh<3> mesh = bent(patchwork<3>(), 2);
  const Space space(mesh, {.degree = 2, .components = 2});
  Constraints constraints = dirichlet(space, {1}, {0});
  constraints.affine = {{.dof = 1, .terms = {{space.global_size() - 1, 0.5}, {3, -2}}}};
  const MatrixFree<3, double> cells(space, constraints);
  const Probes probes(cells, points_in_cells(mesh));
  Vector<double> u = vector_of(cells.make_vector(), random_numbers(space.global_size()));
  cells.set_constrained_values(0, u);
  cells.distribute_constraints(u);
  const std::vector<double> strengths = random_numbers(2 * static_cast<GlobalIndex>(probes.size()), 2);
  Vector<double> b = cells.make_vector();

  probes.add_sources(strengths, b);
  probes.add_sources(strengths, b);

  const std::vector<double> values = probes.values(u);
  EXPECT_NEAR(b.dot(u), 2 * std::inner_product(values.begin(), values.end(), strengths.begin(), 0.0), 1e-11);
  Vector<double> constrained = cells.make_vector();
  cells.copy_constrained_values(b, constrained);
  EXPECT_EQ(constrained.linfty_norm(), 0);
}

TEST(Probes, TakeSystemsAndTheirBlocks) {
  const System<2, double> system = held_system(patchwork<2>(), {1});
  Vector<double> x = system.make_vector();
  system.block(x, 0) = field_of(system.field(0), Ramp<2, 2>{1});
  system.block(x, 1) = field_of(system.field(1), Ramp<2>{});
  const Coordinates<2> point{0.3, 0.8};

  const Probes all(system, {point});
  const Probes pressure(system.field(1), all);

  using testing::DoubleNear;
  EXPECT_THAT(all.values(x), testing::ElementsAre(DoubleNear(0.7 - 1 + 0.24, 1e-13), DoubleNear(-0.6 + 0.24, 1e-13),
                                                  DoubleNear(-0.3, 1e-13)));
  EXPECT_NEAR(pressure.values(system.block(x, 1))[0], -0.3, 1e-13);
}

TEST(Probes, RefuseWhatDoesNotFit) {
  const MatrixFree<2, double> cells{Space(cube<2>(world(), 3))};
  const MatrixFree<2, double> other{Space(cube<2>(world(), 2))};
  const Probes probes(cells, {{0.5, 0.5}});
  Vector<double> b = cells.make_vector();

  EXPECT_TRUE(Probes(cells, std::vector<Coordinates<2>>()).values(b).empty());
  EXPECT_THAT(error_of([&] { Probes(cells, {{0.5, std::nan("")}}); }), HasSubstr("not finite"));
  EXPECT_THAT(error_of([&] { Probes(other, probes); }), HasSubstr("another mesh"));
  EXPECT_THAT(error_of([&] { probes.values(other.make_vector()); }), HasSubstr("u has 9 entries"));
  EXPECT_THAT(error_of([&] { probes.add_sources({1, 2}, b); }), HasSubstr("strengths has 2 entries"));
  if (world().ranks() > 1) {
    EXPECT_THAT(error_of([&] { Probes(cells, {{0.1 * world().rank(), 0}}); }), HasSubstr("not the same on all ranks"));
  }
}

}  // namespace
}  // namespace hexfree::test
