#include <cmath>
#include <vector>

#include "fem/results/fields.hpp"

namespace hexfree::test {
namespace {

/// A field that jumps between materials, and that each cell's element holds.
struct ValueTimesMaterial {
  template <class Point>
  KOKKOS_FUNCTION double operator()(const Point& q) const {
    return (1 + q.material_id()) * q.get_value();
  }
};

struct AtIndex {
  DeviceView<double> data;

  template <class Point>
  KOKKOS_FUNCTION double operator()(const Point& q) const {
    return data(q.index());
  }
};

template <int dim>
void expect_own_values(int degree, Scatter scatter) {
  const MatrixFree<dim, double> cells(Space(bent(patchwork<dim>(), 2), {.degree = degree}), {}, {.scatter = scatter});
  const Vector<double> u = vector_of(cells.make_vector(), random_numbers(cells.space().global_size()));
  std::vector<Coordinates<dim>> points(cells.local_cells());
  for (LocalIndex cell = 0; cell < cells.local_cells(); ++cell)
    points[cell] = cells.space().mesh().map(cell, detail::truncated<dim>({0.1, 0.8, 0.3}));
  const Probes probes(cells, gathered(points));

  const DerivedField<dim> same = derive(cells, u, ValueOf{});
  const DerivedField<dim> apart = derive(cells, u, ValueTimesMaterial{}, {.by_material = true});
  const DerivedField<dim> smeared = derive(cells, u, ValueTimesMaterial{});

  const std::vector<double> expected = probes.evaluate(u, ValueTimesMaterial{});
  EXPECT_LT(relative_difference(all_entries(same.values()), all_entries(u)), 1e-12);
  EXPECT_LT(relative_difference(probes.values(apart), expected), 1e-12);
  EXPECT_GT(relative_difference(probes.values(smeared), expected), 1e-3);
  EXPECT_LE(detail::internals(apart)->layers.size(), 1U << dim);
}

TEST(Derive, KeepsAContinuousFieldAndOneThatJumpsBetweenMaterials) {
  expect_own_values<1>(2, Scatter::colored);
  expect_own_values<2>(1, Scatter::atomic);
  expect_own_values<2>(4, Scatter::two_pass);
  expect_own_values<3>(3, Scatter::colored);
}

TEST(Derive, TakesTheMeanOfTheCellsAtANodeAcrossAPeriodicFaceToo) {
  const Mesh<2> mesh = Mesh<2>(world(), grid<2>(2)).periodic(1, 2);
  const MatrixFree<2, double> cells{Space(mesh)};
  const Probes probes(cells, {{0, 0}, {0.5, 0.5}, {1, 1}, {0.9, 0.9}});

  const DerivedField<2> mean = derive(cells, cells.make_vector(), MaterialOf{});
  const DerivedField<2> apart =
      derive(cells, cells.make_vector(), DataAt<double>{make_point_data(cells, MaterialOf{})}, {.by_material = true});

  EXPECT_LT(relative_difference(probes.values(mean), {0.5, 1.5, 2.5, 2.3}), 1e-14);
  EXPECT_LT(relative_difference(probes.values(apart), {0, 0, 3, 3}), 1e-14);
  EXPECT_EQ(apart.values(3).linfty_norm(), 3);
  EXPECT_THAT(error_of([&] { apart.values(); }), HasSubstr("Pass a material id"));
  EXPECT_THAT(error_of([&] { apart.values(4); }), HasSubstr("no cell has the material id 4"));
  EXPECT_THAT(error_of([&] { derive(cells, cells.make_vector(), AtIndex{point_data(cells, MaterialOf{})}); }),
              HasSubstr("Keep the data in a PointData"));
}

TEST(Derive, GivesTheGradientsOfASystemAlsoInACornerOf180Degrees) {
  const auto flatten = [](const Coordinates<2>& x) {
    return Coordinates<2>{x[0] * (1 - x[1] / 2), x[1] * (1 - x[0] / 2)};
  };
  const System<2, double> system = held_system(cube<2>(world()).transformed(flatten, 1).refined(1), {1});
  Vector<double> x = system.make_vector();
  system.block(x, 0) = field_of(system.field(0), Ramp<2, 2>{});
  system.block(x, 1) = field_of(system.field(1), Ramp<2>{});

  const DerivedField<2> slopes = derive<3>(system, x, GradientOf{});

  ASSERT_EQ(slopes.space().components(), 6);
  const host::Numbers all = all_entries(slopes.values());
  const double expected[] = {1, -2, 2, -4, 1, -2};
  for (std::size_t k = 0; k < all.size(); ++k) ASSERT_NEAR(all[k], expected[k % 6], 1e-12) << k;
}

}  // namespace
}  // namespace hexfree::test
