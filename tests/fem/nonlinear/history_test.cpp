#include <cmath>
#include <numbers>
#include <vector>

#include "fem/nonlinear/problems.hpp"

namespace hexfree::test {
namespace {

constexpr double young = 200e3;
constexpr double yield = 250;
constexpr double hardening = 10e3;

template <int dim>
J2Plasticity<dim> steel(double poisson) {
  return {young / (2 + 2 * poisson), young / (3 - 6 * poisson), yield, hardening};
}

template <int dim>
struct EquivalentStrain {
  PointData<PlasticState> history;

  KOKKOS_FUNCTION double operator()(const SamplePoint<dim>& q) const { return history(q).equivalent_strain; }
};

struct AxialStrain {
  KOKKOS_FUNCTION double operator()(const SamplePoint<3, 3>& q) const { return q.get_gradient()[0][0]; }
};

TEST(Plasticity, ABarFollowsTheClosedFormThroughLoadingUnloadingAndReversal) {
  const Space<3> space(irregular(box<3>(world(), {4, 0.5, 0.5}, {8, 2, 2})), {.degree = 1, .components = 3});
  const MatrixFree<3, double> cells(space, {.boundaries = {{{1}, {0}}, {{3}, {1}}, {{5}, {2}}}});
  const auto bar = make_nonlinear<1>(cells, steel<3>(0.3));
  const NewtonSolver solver(bar, {.rtol = 1e-11, .load_steps = 2});
  Vector<double> u = bar.make_vector();
  struct Stage {
    double stress, plastic, equivalent;  // The last two times the hardening.
  };

  for (const Stage stage :
       {Stage{200, 0, 0}, {300, 50, 50}, {0, 50, 50}, {-290, 50, 50}, {-320, 30, 70}, {0, 30, 70}}) {
    Vector<double> load = bar.make_vector();
    add_boundary_source(cells, {{2}, Uniform<3>{{{stage.stress, 0, 0}}}}, load);
    const NewtonReport report = solver.solve(u, load);

    EXPECT_TRUE(report.converged());
    EXPECT_EQ(report.steps.size(), 2U);
    EXPECT_NEAR(integral<3>(cells, u, AxialStrain{}), stage.stress / young + stage.plastic / hardening, 1e-11);
    EXPECT_NEAR(integral(cells, EquivalentStrain<3>{bar.history()}), stage.equivalent / hardening, 1e-11);
  }
}

struct DeadPressure {
  static constexpr int components = 2;
  double pressure;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(-pressure * q.normal());
  }
};

// An incompressible tube of the radii 1 and 2, in plane strain, has u = C / r. The von Mises stress is yield (c / r)^2
// outside the plastic front c. Within it, hardening adds the share m of what that exceeds the yield stress by.
TEST(Plasticity, AThickCylinderUnderPressureFollowsTheClosedForm) {
  const auto polar = [](const Coordinates<2>& x) {
    return Coordinates<2>{(1 + x[0]) * std::cos(std::numbers::pi / 2 * x[1]),
                          (1 + x[0]) * std::sin(std::numbers::pi / 2 * x[1])};
  };
  const Space<2> space(cube<2>(world()).refined(3).transformed(polar, 4), {.degree = 4, .components = 2});
  const MatrixFree<2, double> cells(space, {.boundaries = {{{3}, {1}}, {{4}, {0}}}});
  const J2Plasticity<2> material = steel<2>(0.4995);
  const auto tube = make_nonlinear<4>(cells, material);
  const double c = 1.5;
  const double k = yield / std::sqrt(3.0);
  const double m = hardening / (3 * material.mu + hardening);
  const double pressure = k * (1 - c * c / 4 + 2 * (1 - m) * std::log(c) + m * (c * c - 1));
  const double loaded = k * c * c / (2 * material.mu);
  const double spring_back = pressure / (2 * material.mu * (1 - 0.25));
  Vector<double> u = tube.make_vector();
  Vector<double> load = tube.make_vector();
  add_boundary_source(cells, {{1}, DeadPressure{pressure}}, load);

  const NewtonReport loading = newton(tube, u, load, {.load_steps = 3});
  const double under_load = u.linfty_norm();
  const NewtonReport unloading = newton(tube, u, tube.make_vector());

  EXPECT_TRUE(loading.converged() && unloading.converged());
  EXPECT_EQ(loading.steps.size() + unloading.steps.size(), 4U);
  EXPECT_NEAR(under_load, loaded, 1e-3 * loaded);
  EXPECT_NEAR(u.linfty_norm(), loaded - spring_back, 1e-3 * loaded);
}

/// Remembers the greatest value and counts the commits. Its residual is u itself, which must stay below 1.
struct Peak {
  static constexpr Flags evaluate = values;
  using History = Tensor<double, 2>;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    if (q.get_value() > 1) q.reject();
    q.submit_value(q.get_value());
    q.propose_history(Tensor<typename Point::Scalar, 2>{{max(q.get_value(), q.history()[0]), q.history()[1] + 1}});
  }
};

struct EntryOf {
  PointData<Peak::History> history;
  int entry;

  KOKKOS_FUNCTION double operator()(const SamplePoint<1>& q) const { return history(q)[entry]; }
};

TEST(History, IsCommittedWithAnAcceptedStepAndSurvivesARejectedOne) {
  const MatrixFree<1, double> cells(Space<1>(cube<1>(world(), 7)));
  const auto F = make_nonlinear<1>(cells, Peak{});
  F.set_history(make_point_data(cells, Uniform<1, 2>{{{0.1, 100}}}));
  const PointData<Peak::History> before = F.history();
  Vector<double> u = F.make_vector();
  Vector<double> load = F.make_vector();
  add_source(cells, Uniform<1, 1>{{{1.2}}}, load);

  const NewtonReport report = newton(F, u, load, {.max_iterations = 4, .max_cuts = 3});

  EXPECT_EQ(report.load_factor, 0.75);
  EXPECT_GE(report.steps.size(), 5U);
  EXPECT_NEAR(integral(cells, EntryOf{F.history(), 0}), 0.9, 1e-8);
  EXPECT_NEAR(integral(cells, EntryOf{F.history(), 1}), 102, 1e-12);
  EXPECT_NEAR(integral(cells, EntryOf{before, 1}), 100, 1e-12);
}

TEST(History, OfAnotherMeshIsRefused) {
  const MatrixFree<1, double> cells(Space<1>(cube<1>(world(), 7)));
  const MatrixFree<1, double> other(Space<1>(cube<1>(world(), 7)));
  const auto F = make_nonlinear<1>(cells, Peak{});

  EXPECT_THAT(error_of([&] { F.set_history(make_nonlinear<1>(other, Peak{}).history()); }), HasSubstr("another mesh"));
  EXPECT_THAT(error_of([&] { F.set_history({}); }), HasSubstr("holds nothing"));
  EXPECT_EQ(integral(cells, EntryOf{F.history(), 0}), 0);
}

}  // namespace
}  // namespace hexfree::test
