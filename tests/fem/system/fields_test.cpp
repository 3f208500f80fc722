// A System's vectors, the functions that work on one of its fields, and its refusals.
#include <cmath>
#include <vector>

#include "core/recorder.hpp"
#include "fem/system/systems.hpp"

namespace hexfree::test {
namespace {

using testing::IsEmpty;

struct Push {
  static constexpr int components = 2;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(q.coordinates()[1] * q.normal());
  }
};

TEST(System, FunctionsOfAFieldTreatItsBlockAsAVectorOfItsOwn) {
  const System<2, double> system = held_system(irregular(shell<2>(world(), 2)), {1});
  const MatrixFree<2, double> alone(system.field(0).space(), system.field(0).constraints());
  const auto fill = [](const MatrixFree<2, double>& cells, Vector<double>& u) {
    interpolate(cells, Smooth<2, 2>{1}, u);
    add_source(cells, Smooth<2, 2>{50}, u);
    add_boundary_source(cells, {{2}, Push{}}, u);
    interpolate_dirichlet(cells, Smooth<2, 2>{-3}, u);
  };
  Vector<double> expected = alone.make_vector();
  fill(alone, expected);
  Vector<double> x = system.make_vector();
  x = 9;
  Vector<double> u = system.block(x, 0);

  fill(system.field(0), u);

  EXPECT_LT(relative_difference(all_entries(system.block(x, 0)), all_entries(expected)), 1e-14);
  EXPECT_EQ(all_entries(system.block(x, 1)), host::Numbers(system.block(x, 1).size(), 9));
  EXPECT_NEAR(l2_error(system.field(0), u, Smooth<2, 2>{1}), l2_error(alone, expected, Smooth<2, 2>{1}), 1e-12);
  EXPECT_LT(
      relative_difference(gathered(estimate_error(system.field(0), u)), gathered(estimate_error(alone, expected))),
      1e-12);
}

TEST(System, AnAssignmentToOrFromABlockCopiesItsEntries) {
  const System<2, double> system = held_system(cube<2>(world(), 3), {1});
  const Vector<double> x = system.make_vector();
  Vector<double> z = system.make_vector();
  z = 3;
  auto p = system.block(x, 1);
  Vector<double> old;

  p = system.block(z, 1);
  old = system.block(x, 1);
  p *= 2;

  EXPECT_EQ(x.l1_norm(), 6 * 16);
  EXPECT_EQ(z.linfty_norm(), 3);
  EXPECT_EQ(old.l1_norm(), 3 * 16);
  EXPECT_THAT(error_of([&] { p = z; }), HasSubstr("the block"));
  system.block(x, 1) = system.field(1).make_vector();
  EXPECT_EQ(x.l1_norm(), 0);
}

TEST(System, AnApplyIsOneKernelForEachLaunchOfASingleFieldAndAllocatesNothing) {
  const System<2, double> system = held_system(cube<2>(self(), 4), {1});
  const auto A = make_operator<2, 1>(system, Oseen<2>{});
  const auto own = A.block<0, 0>();
  const auto coupling = A.block<1, 0>();
  const Vector<double> x = A.make_vector(1);
  Vector<double> y = A.make_vector();
  Vector<double> u = system.block(y, 0);
  Vector<double> p = system.block(y, 1);

  const Events whole = record([&] { A.apply(x, y); });
  const Events single = record([&] { own.apply(system.block(x, 0), u); });

  EXPECT_EQ(whole.kernels.size(), single.kernels.size());
  EXPECT_THAT(whole.allocations, IsEmpty());
  EXPECT_THAT(whole.fences, IsEmpty());
  EXPECT_THAT(single.allocations, IsEmpty());
  EXPECT_THAT(record([&] { coupling.apply(system.block(x, 0), p); }).allocations, IsEmpty());
}

struct TimesCellSize {
  static constexpr Flags evaluate = values;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(q.cell_size() * q.get_value());
  }
};

TEST(Point, GivesTheEdgeOfACubeOfItsCellsVolume) {
  const MatrixFree<3, double> cells(Space<3>(box<3>(world(), {2, 3, 1}, {2, 6, 4})));
  const auto A = make_operator<1>(cells, TimesCellSize{});
  Vector<double> y = A.make_vector();

  A.apply(A.make_vector(1), y);

  EXPECT_NEAR(y.l1_norm(), 6 * 0.5, 1e-13);
}

TEST(System, RefusesFieldsThatDoNotFit) {
  const Mesh<2> mesh = cube<2>(world(), 3);
  const Space<2> vectors(mesh, {.degree = 2, .components = 2});
  const Space<2> scalars(mesh);
  const auto error_with = [](const std::vector<SystemField<2>>& fields, const MatrixFreeOptions& options = {}) {
    return error_of([&] { make_operator<2, 1>(System<2, double>(fields, options), Oseen<2>{}); });
  };

  EXPECT_THAT(error_with({}), HasSubstr("there is no field"));
  EXPECT_THAT(error_with({{vectors}, {Space<2>(mesh.refined())}}), HasSubstr("field 1 lies on another mesh"));
  EXPECT_THAT(error_with({{vectors}, {scalars}, {scalars}}), HasSubstr("has 2 Fields, but the System has 3"));
  EXPECT_THAT(error_with({{scalars}, {vectors}}), HasSubstr("field 0 has 2 components in the functor's Fields, but 1"));
  EXPECT_THAT(error_with({{vectors}, {Space<2>(mesh, {.degree = 2})}}),
              HasSubstr("field 1 has degree 1 in the kernel"));
  EXPECT_THAT(error_with({{vectors}, {scalars}}, {.quadrature = gauss(4)}), HasSubstr("Name the rule before"));
  EXPECT_THAT(error_with({{vectors}, {scalars, dirichlet(scalars, {9})}}), HasSubstr("9"));
}

TEST(System, RefusesVectorsAndBoundaryTermsThatDoNotFit) {
  const System<2, double> system = held_system(cube<2>(world(), 3), {1});
  const auto A = make_operator<2, 1>(system, Oseen<2>{});
  const Vector<double> x = system.make_vector();
  Vector<double> u = system.field(0).make_vector();
  const auto error_with = [&](const BoundaryTerm<2>& term) {
    return error_of([&] { make_operator<2, 1>(system, Oseen<2>{}, {term}); });
  };

  EXPECT_THAT(error_of([&] { system.block(x, 2); }), HasSubstr("field is 2, but the System has 2"));
  EXPECT_THAT(error_of([&] { system.field(-1); }), HasSubstr("field is -1"));
  EXPECT_THAT(error_of([&] { system.block(u, 0); }), HasSubstr("x has 98 entries"));
  EXPECT_THAT(error_of([&] { add_source(system.field(1), Wave<2>{}, u); }), HasSubstr("System::block"));
  EXPECT_THAT(error_of([&] { A.apply(x, u); }), HasSubstr("y has 98 entries"));
  EXPECT_THAT(error_of([&] { A.block<1, 0>().apply(system.block(x, 0), u); }), HasSubstr("the row's field"));
  EXPECT_THAT(error_with({{2}, Push{}}), HasSubstr("field"));
  EXPECT_THAT(error_with({{2}, Push{}, 1}), HasSubstr("components"));
  EXPECT_THAT(error_with({{2}, Push{}, 2}), HasSubstr("field"));
}

}  // namespace
}  // namespace hexfree::test
