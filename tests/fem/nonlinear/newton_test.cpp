#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <vector>

#include "fem/nonlinear/problems.hpp"
#include "support/views.hpp"

namespace hexfree::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

template <int dim, class Number>
Vector<Number> even_source(const MatrixFree<dim, Number>& cells, double value) {
  Vector<Number> load = cells.make_vector();
  add_source(cells, Uniform<dim, 1>{{{value}}}, load);
  return load;
}

std::vector<double> accepted_factors(const NewtonReport& report) {
  std::vector<double> factors;
  for (const LoadStep& step : report.steps)
    if (step.accepted()) factors.push_back(step.load_factor);
  return factors;
}

/// Some iteration below 1e-2 nearly doubles the digits, and none there fails to add half of them.
void expect_quadratic_convergence(const NewtonReport& report) {
  ASSERT_TRUE(report.converged());
  const std::vector<NewtonIteration>& all = report.steps.back().iterations;
  double best_order = 0;
  for (std::size_t k = 1; k < all.size(); ++k) {
    if (all[k - 1].residual > 1e-2) continue;
    const double order = std::log(all[k].residual) / std::log(all[k - 1].residual);
    EXPECT_TRUE(order > 1.5 || k + 1 == all.size()) << all[k - 1].residual << " to " << all[k].residual;
    best_order = std::max(best_order, order);
  }
  EXPECT_GT(best_order, 1.8);
}

TEST(Newton, ConvergesQuadraticallyByCGOrGMRESAsTheSymmetryAsks) {
  const auto cells = held_on(irregular(warped_cube<2>(world(), 3).refined(3)), 2, {1, 3});
  const Vector<double> load = even_source(cells, 4);
  for (const double growth : {0, 1}) {
    const auto F = make_nonlinear<2>(cells, Diffusion{.growth = growth, .reaction = 3});
    Vector<double> u = F.make_vector();

    const NewtonReport report = newton(F, u, load, {.rtol = 1e-11, .multigrid = {.coarse_size = 50}});

    expect_quadratic_convergence(report);
    EXPECT_LT(residual_norm(F, u, load), 1e-11 * load.l2_norm());
    EXPECT_EQ(report.steps[0].reference, load.l2_norm());
    EXPECT_EQ(report.steps[0].iterations.back().symmetric, growth == 0);
    EXPECT_LE(report.linear_iterations(), 4 * report.iterations());
    EXPECT_THAT(report.notes(), ElementsAre());
  }
}

TEST(Newton, InflatesARingAsTheIncompressibleClosedFormSays) {
  const auto polar = [](const Coordinates<2>& x) {
    return Coordinates<2>{(1 + x[0]) * std::cos(std::numbers::pi / 2 * x[1]),
                          (1 + x[0]) * std::sin(std::numbers::pi / 2 * x[1])};
  };
  const Space<2> space(cube<2>(world()).refined(2).transformed(polar, 4), {.degree = 4, .components = 2});
  const MatrixFree<2, double> cells(space, {.boundaries = {{{3}, {1}}, {{4}, {0}}}});
  // The inner radius grows from 1 to a, and the outer from 2 to b.
  const double a = 1.3;
  const double b = std::sqrt(4 + a * a - 1);
  const double pressure = std::log(2 * a / b) + (4 / (b * b) - 1 / (a * a)) / 2;
  const auto F = make_nonlinear<4>(cells, NeoHooke<2>{1, 1000}, {{{1}, FollowerPressure<2>{pressure}}});
  Vector<double> u = F.make_vector();

  const NewtonReport report = newton(F, u, F.make_vector(), {.load_steps = 2});

  EXPECT_THAT(accepted_factors(report), ElementsAre(0.5, 1));
  EXPECT_NEAR(u.linfty_norm(), a - 1, 1e-3);
}

TEST(Newton, CopesWithAnIndefiniteTangent) {
  const auto cells = held_on(cube<2>(world()).refined(5), 2, {1, 2, 3, 4});
  const Vector<double> load = even_source(cells, 1);
  // The least eigenvalues of the Laplacian are 19.7 and 49.3.
  const auto F = make_nonlinear<2>(cells, Diffusion{.reaction = 1, .linear_reaction = -30});
  Vector<double> u = F.make_vector();

  const NewtonReport report = newton(F, u, load);

  EXPECT_THAT(accepted_factors(report), ElementsAre(1));
  EXPECT_LT(residual_norm(F, u, load), 1e-8 * load.l2_norm());
  EXPECT_TRUE(report.steps[0].iterations[0].indefinite);
  EXPECT_LE(report.linear_iterations(), 12 * report.iterations());
  EXPECT_THAT(report.notes(), ElementsAre(HasSubstr("may be unstable")));
}

TEST(Newton, SolvesWithoutAMultigridWhereTheDiagonalIsNegative) {
  const auto cells = held_on(cube<2>(world(), 3), 2, {1});
  const Vector<double> load = even_source(cells, 100);
  const auto F = make_nonlinear<2>(cells, Diffusion{.reaction = 1, .linear_reaction = -1e4});
  Vector<double> u = F.make_vector();

  const NewtonReport report = newton(F, u, load);

  EXPECT_LT(residual_norm(F, u, load), 1e-8 * load.l2_norm());
  EXPECT_THAT(report.notes(), Contains(HasSubstr("had no multigrid")));
}

TEST(Newton, ShortensAStepThatOvershoots) {
  const auto cells = held_on(cube<2>(world(), 4), 2, {1});
  const Vector<double> load = even_source(cells, 1e6);
  for (const int uphill : {0, 4}) {
    const auto F = make_nonlinear<2>(cells, Diffusion{.reaction = 1});
    Vector<double> u = F.make_vector();

    const NewtonReport report = newton(F, u, load, {.max_cuts = 0, .uphill_iterations = uphill});

    ASSERT_TRUE(report.converged());
    const std::vector<NewtonIteration>& all = report.steps[0].iterations;
    EXPECT_LT(residual_norm(F, u, load), 1e-8 * load.l2_norm());
    EXPECT_LT(all[uphill].step_length, 1e-3);
    for (std::size_t k = uphill; k < all.size(); ++k)
      EXPECT_LT(all[k].residual, k > uphill + 0U ? all[k - 1].residual : 1);
  }
}

TEST(Newton, BendsASlenderBeamInWholeSteps) {
  const auto cells = held_on(box<2>(world(), {20, 1}, {20, 1}).refined(), 2, {1}, 2);
  const auto F = make_nonlinear<2>(cells, NeoHooke<2>{1, 1});
  Vector<double> u = F.make_vector();
  Vector<double> load = F.make_vector();
  // P L^2 / (E I) is 1, with E = 16 / 7 in plane strain. The elastica's tip then sinks by 0.30172 L.
  add_boundary_source(cells, {{2}, Uniform<2>{{{0, -16.0 / 7 / 12 / 400}}}}, load);

  const NewtonReport report = newton(F, u, load);

  EXPECT_THAT(accepted_factors(report), ElementsAre(1));
  EXPECT_LE(report.iterations(), 10);
  EXPECT_GT(report.steps[0].iterations[0].residual, 10);
  EXPECT_NEAR(u.linfty_norm() / 20, 0.30172, 0.005);
}

TEST(Newton, BacksOffFromInvertedCells) {
  const Space<2> space(cube<2>(world(), 4), {.degree = 2, .components = 2});
  const MatrixFree<2, double> cells(space, {.boundaries = {{{1}, {0}}, {{3, 4}, {1}}}});
  const NeoHooke<2> material{1, 2};
  const auto F = make_nonlinear<2>(cells, material);
  Vector<double> u = F.make_vector();
  Vector<double> load = F.make_vector();
  const double stress = material.stress(Matrix<double, 2>{{{{0.4, 0}}, {{0, 1}}}})[0][0];
  add_boundary_source(cells, {{2}, Uniform<2>{{{stress, 0}}}}, load);

  const NewtonReport report = newton(F, u, load, {.max_cuts = 0});

  EXPECT_TRUE(report.converged());
  EXPECT_LT(report.steps[0].iterations[0].step_length, 1);
  EXPECT_NEAR(u.linfty_norm(), 0.6, 1e-7);
}

TEST(Newton, CutsItsStepsAndEndsAtTheLastAcceptedOne) {
  const auto cells = held_on(cube<2>(world(), 2), 2, {1});
  // The solution of the whole load is x - x^2 / 2, which is 0.4984 at the last point. So a share of 0.602 is
  // admissible.
  const auto F = make_nonlinear<2>(cells, Diffusion{.most = 0.3});
  const Vector<double> load = even_source(cells, 1);
  Vector<double> u = F.make_vector();

  const NewtonReport report = newton(F, u, load, {.max_iterations = 5, .max_cuts = 5});

  EXPECT_FALSE(report.converged());
  EXPECT_THAT(accepted_factors(report), ElementsAre(0.5, 0.5625, 0.59375));
  EXPECT_EQ(report.load_factor, 0.59375);
  EXPECT_EQ(F.load_factor(), 0.59375);
  EXPECT_NEAR(u.linfty_norm(), 0.59375 / 2, 1e-8);
  EXPECT_THAT(report.notes(), ElementsAre(HasSubstr("that of the load factor 0.59375")));
}

TEST(Newton, SaysWhyItStopped) {
  const Space<2> space(cube<2>(world(), 3), {.degree = 2});
  const MatrixFree<2, double> cells(space, dirichlet(space));
  const auto reason = [&](const MatrixFree<2, double>& on, const Diffusion& functor, const NewtonOptions& options) {
    Vector<double> u = on.make_vector();
    const NewtonReport report = newton(make_nonlinear<2>(on, functor), u, even_source(on, 10), options);
    EXPECT_EQ(u.linfty_norm(), 0);
    return to_string(report.reason);
  };
  const auto only_last_rank = [](const auto& /*event*/) { return world().rank() + 1 < world().ranks(); };

  EXPECT_EQ(reason(cells, {.reaction = 1}, {.max_iterations = 1, .max_cuts = 1}), "max_iterations");
  EXPECT_EQ(reason(cells, {.reaction = std::nan("")}, {}), "not_finite");
  EXPECT_EQ(reason(cells, {.most = 0}, {.max_cuts = 1}), "not_finite");
  EXPECT_EQ(reason(cells, {.reaction = 1}, {.monitor = only_last_rank}), "monitor");
  EXPECT_EQ(reason(cells, {.most = 0}, {.step_monitor = only_last_rank}), "monitor");
  EXPECT_EQ(reason(cells, {}, {.max_cuts = 0, .linear = {.max_iterations = 0}}), "linear_solver");
  // An insulated body with a source has no steady state.
  EXPECT_NE(reason(MatrixFree<2, double>(space), {}, {.max_cuts = 1}), "converged");
}

TEST(Newton, LeavesTheLastAcceptedStepIfAMonitorThrows) {
  const auto cells = held_on(cube<2>(world(), 2), 2, {1});
  const auto F = make_nonlinear<2>(cells, Diffusion{});
  Vector<double> u = F.make_vector();
  const auto monitor = [](const NewtonIteration& iteration) {
    if (iteration.load_factor > 0.5) throw std::runtime_error("mine");
    return true;
  };

  EXPECT_THROW(newton(F, u, even_source(cells, 1), {.load_steps = 2, .monitor = monitor}), std::runtime_error);

  EXPECT_NEAR(u.linfty_norm(), 0.25, 1e-8);
}

TEST(Newton, MovesDirichletValuesFurtherThanACellIsLong) {
  const Space<2> space(irregular(cube<2>(world()).refined(4)), {.degree = 2, .components = 2});
  const MatrixFree<2, double> cells(space, {.boundaries = {{{1, 2}, {0}}, {{3}, {1}}}});
  const auto F = make_nonlinear<2>(cells, NeoHooke<2>{1, 2});
  const NewtonSolver solver(F, {.load_steps = 2});
  Vector<double> u = F.make_vector();
  const Vector<double> zero = F.make_vector();
  Vector<double> pressed = F.make_vector();
  interpolate_dirichlet(cells, {2}, Uniform<2>{{{-0.25, 0}}}, pressed);
  Vector<double> at_once = pressed;

  const NewtonReport there = solver.solve(u, zero, pressed);
  const host::Numbers values = all_entries(u);
  const double residual = residual_norm(F, u, zero);
  const NewtonReport back = solver.solve(u, zero, zero);

  EXPECT_THAT(accepted_factors(there), ElementsAre(0.5, 1));
  EXPECT_EQ(*std::min_element(values.begin(), values.end()), -0.25);
  EXPECT_LT(residual, 1e-7);
  EXPECT_TRUE(back.converged());
  EXPECT_LT(u.linfty_norm(), 1e-7);
  EXPECT_THAT(solver.solve(at_once, zero).notes(),
              ElementsAre(AllOf(HasSubstr("step to 0.5 "), HasSubstr("in a vector of their own"))));
}

TEST(Newton, KeepsAffineConstraints) {
  const Space<2> space(cube<2>(world(), 4), {.degree = 2});
  Constraints constraints = dirichlet(space, {1});
  const GlobalIndex last = space.global_size() - 1;
  if (world().rank() == 0) constraints.affine.push_back({last, {{last - 1, 0.5}, {0, 1}}, 0.25});
  const MatrixFree<2, double> cells(space, constraints);
  const auto F = make_nonlinear<2>(cells, Diffusion{.growth = 1});
  Vector<double> u = F.make_vector();
  const Vector<double> load = even_source(cells, 1);

  const NewtonReport report = newton(F, u, load, F.make_vector(0.5), {.load_steps = 2});

  const host::Numbers values = all_entries(u);
  EXPECT_THAT(accepted_factors(report), ElementsAre(0.5, 1));
  EXPECT_LT(residual_norm(F, u, load), 1e-7);
  EXPECT_EQ(values[0], 0.5);
  EXPECT_NEAR(values[last], 0.5 * values[last - 1] + 0.75, 1e-14);
}

TEST(Newton, StopsAtTheRoundingFloor) {
  const auto cells = held_on(cube<2>(world()).refined(4), 2, {1});
  const MatrixFree<2, float> in_float(cells, {});
  const Diffusion functor{.growth = 1};
  Vector<double> u = cells.make_vector();
  Vector<float> rough = in_float.make_vector();

  const NewtonReport exact = newton(make_nonlinear<2>(cells, functor), u, even_source(cells, 1), {.rtol = 0});
  const NewtonReport again = newton(make_nonlinear<2>(cells, functor), u, even_source(cells, 1));
  const NewtonReport low = newton(make_nonlinear<2>(in_float, functor), rough, even_source(in_float, 1));

  for (const NewtonReport& report : {exact, again, low}) {
    EXPECT_THAT(accepted_factors(report), ElementsAre(1));
    EXPECT_THAT(report.notes(), ElementsAre(HasSubstr("Rounding errors")));
  }
  EXPECT_LT(exact.steps[0].residual, 1e-11);
  EXPECT_LE(again.iterations(), 2);
  EXPECT_LT(relative_difference(all_entries(rough), all_entries(u)), 1e-5);
}

TEST(Newton, TakesNoCurvatureAndNoJumpForRoundingErrors) {
  const auto cells = held_on(cube<2>(world(), 4), 2, {1});
  const auto rise = [&](double origin) {
    Vector<double> u = cells.make_vector();
    u = origin;
    const auto F = make_nonlinear<2>(cells, Diffusion{.reaction = 1e14, .origin = origin});
    EXPECT_TRUE(newton(F, u, even_source(cells, 2e-6), {.rtol = 1e-4, .linear = {.atol = 1}}).converged());
    u.add(-origin);
    return u.linfty_norm();
  };
  Vector<double> u = cells.make_vector();

  EXPECT_NEAR(rise(300) / rise(0), 1, 1e-3);
  EXPECT_FALSE(newton(make_nonlinear<2>(cells, Diffusion{.friction = 1}), u, even_source(cells, 0.5), {.max_cuts = 0})
                   .converged());
}

TEST(Newton, ReachesTheRoundingFloorOfSmallStrainsAndOfNoLoad) {
  const auto cells = held_on(cube<2>(world(), 4), 2, {1}, 2);
  const NewtonSolver solver(make_nonlinear<2>(cells, NeoHooke<2>{80e9, 170e9}));
  Vector<double> u = cells.make_vector();
  double compliance = 0;

  for (const double stress : {1e6, 0.0, 0.0, 0.0, 1e3, 0.0, 10.0, 1e8, 0.0, 0.0}) {
    Vector<double> load = cells.make_vector();
    add_boundary_source(cells, {{2}, Uniform<2>{{{stress, 0}}}}, load);
    const NewtonReport report = solver.solve(u, load);

    EXPECT_THAT(accepted_factors(report), ElementsAre(1)) << stress;
    if (compliance == 0) compliance = u.linfty_norm() / stress;
    EXPECT_NEAR(u.linfty_norm() / compliance, stress, 1e-3 * stress + 1) << stress;
  }
}

TEST(Newton, IgnoresTheLoadInADeclaredNullSpaceWithANote) {
  const MatrixFree<2, double> cells(Space<2>(cube<2>(world(), 4), {.degree = 2}));
  const auto F = make_nonlinear<2>(cells, Diffusion{});
  Vector<double> u = F.make_vector();

  const NewtonReport report = newton(F, u, even_source(cells, 1), {.linear = {.null_space = {F.make_vector(1)}}});

  EXPECT_TRUE(report.converged());
  EXPECT_THAT(report.notes(), ElementsAre(HasSubstr("of the load lies in the null space")));
}

TEST(Newton, GivesTheSameOnAnApplicationsOwnViews) {
  const Space<2> space(irregular(warped_cube<2>(world(), 6)), {.degree = 2, .components = 2});
  const detail::CellSet& set = *detail::internals(space)->cells;
  std::vector<LocalIndex> dofs;
  std::vector<double> corners;
  for (LocalIndex cell = 0; cell < space.mesh().local_cells(); ++cell) {
    dofs.insert(dofs.end(), space.cell_dofs(cell).begin(), space.cell_dofs(cell).end());
    for (int vertex = 0; vertex < 4; ++vertex)
      for (const double x : space.mesh().map(cell, {1.0 * (vertex & 1), 1.0 * (vertex >> 1)})) corners.push_back(x);
  }
  const CellViews views{.degree = 2,
                        .components = 2,
                        .partitioner = space.partitioner(),
                        .dof_indices = view_of(dofs),
                        .nodes = view_of(corners),
                        .hanging_codes = view_of(detail::to_host(world(), set.hanging_codes)),
                        .boundary_faces = view_of(detail::to_host(world(), set.boundary_faces))};
  const auto solution = [](const MatrixFree<2, double>& cells) {
    const auto F = make_nonlinear<2>(cells, NeoHooke<2>{1, 2}, {{{4}, FollowerPressure<2>{0.05}}});
    Vector<double> u(world(), cells.partitioner(), DeviceView<double>("own", cells.partitioner()->local_size()));
    const NewtonReport report = newton(F, u, F.make_vector(), {.rtol = 1e-11});
    expect_quadratic_convergence(report);
    EXPECT_EQ(report.multigrid_failure, "");
    return all_entries(u);
  };

  const host::Numbers own = solution(MatrixFree<2, double>(world(), views, dirichlet(space, {1})));

  EXPECT_LT(relative_difference(own, solution(MatrixFree<2, double>(space, dirichlet(space, {1})))), 1e-9);
}

TEST(Newton, RefusesBadArguments) {
  const auto cells = held_on(cube<2>(world(), 2), 2, {1});
  const auto F = make_nonlinear<2>(cells, Diffusion{});
  Vector<double> u = F.make_vector();
  const Vector<double> load = even_source(cells, 1);
  const auto refusal = [&](const NewtonOptions& options) { return error_of([&] { newton(F, u, load, options); }); };

  EXPECT_THAT(refusal({.rtol = -1}), HasSubstr("newton: rtol is -1"));
  EXPECT_THAT(refusal({.max_iterations = 0}), HasSubstr("max_iterations is 0"));
  EXPECT_THAT(refusal({.load_steps = 0}), HasSubstr("load_steps is 0"));
  EXPECT_THAT(refusal({.max_cuts = 31}), HasSubstr("max_cuts is 31"));
  EXPECT_THAT(refusal({.linear = {.rtol = 1}}), HasSubstr("linear.rtol is 1"));
  EXPECT_THAT(refusal({.multigrid = {.smoother = {.degree = 0}}}), HasSubstr("degree is 0"));
  EXPECT_THAT(error_of([&] { newton(F, u, u); }), HasSubstr("u and load share their storage"));
  EXPECT_THAT(error_of([&] { newton(F, u, Vector<double>()); }), HasSubstr("load has 0 entries"));
  EXPECT_THAT(error_of([&] { newton(F, u, load, Vector<double>()); }), HasSubstr("dirichlet_values has 0 entries"));
}

}  // namespace
}  // namespace hexfree::test
