#include <algorithm>
#include <vector>

#include "fem/results/fields.hpp"

namespace hexfree::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

struct PositionTimesNormal {
  template <class Point>
  KOKKOS_FUNCTION auto operator()(const Point& q) const {
    return outer(q.coordinates(), q.normal());
  }
};

struct NormalSlope {
  template <class Point>
  KOKKOS_FUNCTION double operator()(const Point& q) const {
    return dot(q.get_gradient(), q.normal());
  }
};

struct Cooling {
  double h;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(h * q.get_value());
  }
};

struct Conduction {
  static constexpr Flags evaluate = gradients;
  PointData<double> k;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(k(q) * q.get_gradient());
  }
};

template <int dim>
struct Always {
  double value;

  KOKKOS_FUNCTION double operator()(const Tensor<double, dim>& /*x*/) const { return value; }
};

TEST(BoundaryIntegral, KeepsTheDivergenceTheoremOnACurvedAdaptiveMesh) {
  const Mesh<3> mesh = bent(patchwork<3>(), 2);
  const MatrixFree<3, double> cells(Space(mesh, {.degree = 3}));
  const Vector<double> u = field_of(cells, Ramp<3>{});

  const Matrix<double, 3> moments = boundary_integral(cells, mesh.boundary_ids(), PositionTimesNormal{});

  EXPECT_LT(norm(moments - volume(cells) * identity), 1e-13);
  EXPECT_NEAR(boundary_integral(cells, mesh.boundary_ids(), u, NormalSlope{}), 0, 1e-12);
}

TEST(BoundaryIntegral, TakesTheFieldsOfASystemAndSinglePrecision) {
  const System<2, float> system = held_system<float>(patchwork<2>(), {1});
  Vector<float> x = system.make_vector();
  system.block(x, 0) = field_of(system.field(0), Ramp<2, 2>{1});
  system.block(x, 1) = field_of(system.field(1), Ramp<2>{});

  // On x = 1, the pressure is 2 - 2 y.
  const Tensor<double, 3> sums = boundary_integral<3>(system, {2, 2}, x, ValueOf{});

  EXPECT_THAT(sums.entries, ElementsAre(DoubleNear(1.5, 1e-6), DoubleNear(2.5, 1e-6), DoubleNear(1, 1e-6)));
  EXPECT_NEAR(boundary_integral(system.field(1), {4}, system.block(x, 1), NormalSlope{}), -2, 1e-5);
  EXPECT_THAT(error_of([&] { boundary_integral(system.field(1), {9}, Always<2>{1}); }),
              HasSubstr("no boundary face has the id 9"));
}

TEST(Reaction, BalancesTheHeatOfNafemsT4) {
  const Space space(box<2>(world(), {0.6, 1}, {3, 5}).refined(3), {.degree = 2});
  const MatrixFree<2, double> cells(space, dirichlet(space, {3}));
  const Conduction metal{make_point_data(cells, Always<2>{52})};
  const auto A = make_operator<2>(cells, metal, {{{2, 4}, Cooling{750}}});
  Vector<double> u = A.make_vector();
  Vector<double> b = A.make_vector();
  interpolate_dirichlet(cells, {3}, Always<2>{100}, u);
  A.condense(u, b);

  ASSERT_TRUE(conjugate_gradient(A, u, b, Jacobi(A.diagonal()), {.rtol = 1e-13}).converged());

  EXPECT_NEAR(Probes(cells, {{0.6, 0.2}}).values(u)[0], 18.25, 0.005);
  const double lost = 750 * boundary_integral(cells, {2, 4}, u, ValueOf{});
  EXPECT_GT(lost, 9000);
  EXPECT_NEAR(reaction(cells, A, u, {3})[0], lost, 1e-9 * lost);
}

TEST(Reaction, CountsLoadsOnTheSupportAndForcesThroughAffineConstraints) {
  const Mesh<2> mesh = bent(patchwork<2>(), 2);
  const Space space(mesh, {.degree = 2});
  const auto nodes = gathered(space.owned_node_coordinates());
  const auto node_near = [&](const Coordinates<2>& x) {
    return std::min_element(nodes.begin(), nodes.end(),
                            [&](const auto& a, const auto& b) { return distance(a, x) < distance(b, x); }) -
           nodes.begin();
  };
  Constraints constraints = dirichlet(space, {1});
  constraints.affine = {{.dof = node_near({1, 1}), .terms = {{node_near({0, 0}), 1.0}}}};
  const MatrixFree<2, double> cells(space, constraints);
  const auto F = make_nonlinear<2>(cells, Diffusion{.growth = 1});
  const auto add_loads = [](const MatrixFree<2, double>& on, Vector<double>& b) { add_source(on, Always<2>{2}, b); };
  Vector<double> u = cells.make_vector();
  Vector<double> b = cells.make_vector();
  add_loads(cells, b);

  ASSERT_TRUE(newton(F, u, b, {.rtol = 1e-12}).converged());

  EXPECT_NEAR(reaction(cells, F, u, {1}, add_loads)[0], -2 * volume(cells), 1e-9);
  EXPECT_NEAR(nodal_reactions(cells, F, u, add_loads).l1_norm(), 2 * volume(cells), 1e-9);
  EXPECT_THAT(error_of([&] { reaction(cells, F, u, {3}); }), HasSubstr("holds none of these boundaries"));
  EXPECT_THAT(error_of([&] { reaction(MatrixFree<2, double>(space), F, u, {1}); }),
              HasSubstr("not made from this MatrixFree"));
}

TEST(Reaction, CountsABoundaryThatAPartHoldsAndRefusesLoadsWithoutTheHeldRows) {
  CellList<2> list = grid<2>(2);
  list.faces.insert(list.faces.end(), {{{0, 3}, 20}, {{3, 6}, 20}, {{1, 4}, 20}});
  const Mesh<2> mesh(world(), list);
  const Space space(mesh, {.degree = 2});
  const MatrixFree<2, double> cells(space, dirichlet(space, {mesh.part_id(1, 20), 2}));
  const auto A = make_operator<2>(cells, Conduction{make_point_data(cells, Always<2>{1})});
  const Vector<double> u = cells.make_vector();
  const Probes source(cells, {{0, 0.6}, {1, 0.3}});
  const auto with_given = [&](const auto& on, auto& b) { Probes(on, source).add_sources({1, 2}, b); };
  const auto with_own = [&](const auto& /*on*/, auto& b) { source.add_sources({1, 2}, b); };

  EXPECT_NEAR(reaction(cells, A, u, {1, 2}, with_given)[0], -3, 1e-14);
  EXPECT_THAT(error_of([&] { reaction(cells, A, u, {2}, with_own); }),
              HasSubstr("with the MatrixFree that add_loads is given"));
}

struct Stretch {
  KOKKOS_FUNCTION Tensor<double, 2> operator()(const Tensor<double, 2>& x) const { return {{x[0], -x[1]}}; }
};

TEST(Reaction, GivesEachBoundaryTheComponentsThatItHolds) {
  const std::vector<Space<2>> spaces = taylor_hood(patchwork<2>());
  const System<2, double> system({{spaces[0], {{{{1, 2}, {0}}, {{3, 4}, {1}}}}}, {spaces[1]}});
  const auto A = make_operator<2, 1>(system, Stokes<2>{3});
  Vector<double> x = system.make_vector();
  system.block(x, 0) = field_of(system.field(0), Stretch{});
  system.block(x, 1) = 1;

  // The flux 3 grad u - p is diag(2, -4).
  EXPECT_THAT(reaction(system.field(0), A, x, {2}), ElementsAre(DoubleNear(2, 1e-12), 0));
  EXPECT_THAT(reaction(system.field(0), A, x, {1, 4}), ElementsAre(DoubleNear(-2, 1e-12), DoubleNear(-4, 1e-12)));
}

TEST(DirichletData, HoldsTheInnerFacesOfAGroup) {
  const Mesh<2> mesh = read_mesh<2>(world(), data_file("wall_with_fin.msh"));
  const Space space(mesh, {.degree = 3});
  const MatrixFree<2, double> cells(space, dirichlet(space, {mesh.part_id("electrode")}));
  const auto A = make_operator<3>(cells, Laplace{});
  Vector<double> u = A.make_vector();
  Vector<double> b = A.make_vector();
  add_source(cells, Always<2>{1}, b);

  ASSERT_TRUE(conjugate_gradient(A, u, b, Jacobi(A.diagonal()), {.rtol = 1e-13}).converged());

  EXPECT_NEAR(integral(cells, u, ValueOf{}), 0.0776181858, 1e-10);
  EXPECT_THAT(error_of([&] { boundary_integral(cells, {mesh.part_id("electrode")}, Always<2>{1}); }),
              HasSubstr("but no integral"));
}

TEST(DirichletData, IsSetIdByIdAsOnTheWholeMesh) {
  const Mesh<3> coarse = bent(read_mesh<3>(world(), data_file("gmsh/mixed_order1.msh"), {.split = true}), 2);
  const Mesh<3> mesh = has_p4est() ? randomly_adapted(coarse, 1, 3) : coarse;
  const Space space(mesh, {.degree = 2, .components = 2});
  const std::vector<int> ids{mesh.part_id("corner"), mesh.part_id("edge"), mesh.part_id("floor"), 5, 0};
  const MatrixFree<3, double> cells(space, dirichlet(space, ids, {1}));
  const Vector<double> everywhere = field_of(cells, Ramp<3, 2>{1});

  for (const int id : ids) {
    Vector<double> x = cells.make_vector();
    Vector<double> expected = cells.make_vector();
    MatrixFree<3, double>(space, dirichlet(space, {id}, {1})).copy_constrained_values(everywhere, expected);

    interpolate_dirichlet(cells, {id}, Ramp<3, 2>{1}, x);

    EXPECT_LT(relative_difference(all_entries(x), all_entries(expected)), 1e-14) << id;
  }
}

}  // namespace
}  // namespace hexfree::test
