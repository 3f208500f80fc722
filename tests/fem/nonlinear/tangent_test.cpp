#include <cmath>
#include <vector>

#include "core/recorder.hpp"
#include "fem/nonlinear/problems.hpp"

namespace hexfree::test {
namespace {

using testing::IsEmpty;

/// Reads and submits all that a boundary point has.
struct Wall {
  static constexpr Flags evaluate = gradients;
  PointData<double> ambient;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(pow(q.get_value(), 4) - pow(ambient(q), 4) + 0.1 * sin(dot(q.get_gradient(), q.normal())));
    q.submit_gradient(0.1 * exp(q.get_value()) * q.coordinates());
  }
};

TEST(Tangent, OfAScalarFieldWithABoundaryTermAgreesWithDifferenceQuotients) {
  const auto cells = held_on(irregular(bent(Mesh<2>(world(), grid<2>(4, 7)), 2)), 2, {1});
  const Wall wall{make_boundary_data(cells, {2, 3, 4}, Wave<2>{})};
  const auto F = make_nonlinear<2>(cells, Diffusion{.growth = 2, .reaction = 3}, {{{2, 3}, wall}});

  expect_tangent(F, smooth_state<1>(cells, 1));
  expect_transpose(F, smooth_state<1>(cells, 1));
}

TEST(Tangent, OfNeoHookeUnderAFollowerPressureAgreesWithDifferenceQuotients) {
  const auto cells = held_on(irregular(bent(Mesh<3>(world(), grid<3>(2, 5)), 2)), 2, {1}, 3);
  const auto F = make_nonlinear<2>(cells, NeoHooke<3>{1, 2}, {{{2, 3, 6}, FollowerPressure<3>{0.7}}});

  expect_tangent(F, smooth_state<3>(cells, 0.2));
  expect_transpose(F, smooth_state<3>(cells, 0.2));
}

TEST(Tangent, OfPlasticityAgreesWithDifferenceQuotientsAfterAFirstStep) {
  const auto cells = held_on(irregular(bent(cube<3>(world(), 3), 1)), 1, {1}, 3);
  const auto F = make_nonlinear<1>(cells, J2Plasticity<3>{80, 170, 0.3, 10});
  F.commit(smooth_state<3>(cells, 0.02));

  expect_tangent(F, smooth_state<3>(cells, -0.02), 1e-8);
}

struct NeoHookeEnergy {
  static constexpr Flags evaluate = gradients;
  static constexpr int components = 2;

  template <class Point>
  KOKKOS_FUNCTION auto energy(const Point& q) const {
    const auto F = identity + q.get_gradient();
    return 2.0 / 4 * (det(F) * det(F) - 1 - 2 * log(det(F))) + 0.5 * ((dot(F, F) + 1) / cbrt(det(F) * det(F)) - 3);
  }
};

/// The work of a spring that stiffens, and its force.
struct SpringEnergy {
  static constexpr int components = 2;

  template <class Point>
  KOKKOS_FUNCTION auto energy(const Point& q) const {
    return pow(dot(q.get_value(), q.normal()), 4) / 4;
  }
};
struct SpringForce {
  static constexpr int components = 2;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(pow(dot(q.get_value(), q.normal()), 3) * q.normal());
  }
};

TEST(Tangent, OfAnEnergyIsThatOfItsFlux) {
  const auto cells = held_on(irregular(bent(cube<2>(world(), 4), 2)), 2, {1}, 2);
  const auto by_flux = make_nonlinear<2>(cells, NeoHooke<2>{1, 2}, {{{2, 4}, SpringForce{}}});
  const Vector<double> u = smooth_state<2>(cells, 0.3);
  Vector<double> expected = by_flux.make_vector();
  by_flux.residual(u, expected);
  const host::Numbers v = random_numbers(u.size());

  const auto by_energy = make_nonlinear<2>(cells, NeoHookeEnergy{}, {{{2, 4}, SpringEnergy{}}});

  EXPECT_LT(residual_norm(by_energy, u, expected), 1e-13 * expected.l2_norm());
  EXPECT_LT(relative_difference(product(by_energy.linearize(u), v), product(by_flux.linearize(u), v)), 1e-13);
  expect_tangent(by_flux, u);
  // The derivative of the logarithm is finite in an inverted cell, but the energy is not.
  EXPECT_TRUE(std::isnan(residual_norm(by_energy, smooth_state<2>(cells, -1.5), expected)));
  EXPECT_TRUE(std::isnan(residual_norm(by_flux, smooth_state<2>(cells, -1.5), expected)));
}

TEST(Tangent, StoresOnlyWhatTheFunctorReads) {
  const auto scalar = held_on(cube<2>(self(), 32), 2, {1});
  const auto vector = held_on(cube<2>(self(), 32), 2, {1}, 2);
  const auto numbers_per_point = [](const auto& F) {
    const auto J = F.linearize(F.make_vector());
    return static_cast<double>(detail::internals(J).at->on_cells->bytes()) / (32 * 32 * 9 * sizeof(double));
  };

  EXPECT_EQ(numbers_per_point(make_nonlinear<2>(scalar, Diffusion{})), 1 + 2);
  EXPECT_EQ(numbers_per_point(make_nonlinear<2>(vector, NeoHooke<2>{1, 2})), 2 * 2);
}

TEST(Tangent, ACopyKeepsItsStateThroughAnUpdate) {
  const auto cells = held_on(cube<2>(world(), 4), 2, {1});
  const auto F = make_nonlinear<2>(cells, Diffusion{.growth = 2});
  const host::Numbers v = random_numbers(F.size());
  auto J = F.linearize(smooth_state<1>(cells, 1));
  const Operator<double> copy = J;
  const host::Numbers before = product(J, v);

  F.update(Diffusion{.growth = 5});
  J.update(smooth_state<1>(cells, 2));

  EXPECT_EQ(product(copy, v), before);
  EXPECT_EQ(product(J, v),
            product(make_nonlinear<2>(cells, Diffusion{.growth = 5}).linearize(smooth_state<1>(cells, 2)), v));
}

/// Goes from the state zero to others, as Newton's method does.
template <int components, class Nonlinear>
void expect_updates_in_place(const Nonlinear& F, const MultigridOptions& options = {}) {
  auto J = F.linearize(F.make_vector());
  Multigrid<double> multigrid = make_multigrid(J, options);
  const Vector<double> b = free_noise(F, 1);
  for (const double size : {0.1, 0.2, 0.15}) {
    const Vector<double> u = smooth_state<components>(F.cells(), size);

    const Events events = record([&] {
      J.update(u);
      multigrid.update(J);
    });

    EXPECT_THAT(events.allocations, IsEmpty()) << size;
    Vector<double> updated = F.make_vector();
    Vector<double> fresh = F.make_vector();
    multigrid.apply(b, updated);
    make_multigrid(F.linearize(u), options).apply(b, fresh);
    EXPECT_EQ(all_entries(updated), all_entries(fresh));
  }
}

TEST(Tangent, ANewStateUpdatesTheMultigridAndAllocatesNothing) {
  const auto square = held_on(irregular(cube<2>(world()).refined(4)), 2, {1}, 2);
  const auto layers = held_on(box<2>(world(), {1, 0.02}, {1, 1}).refined(4), 2, {1});
  const auto unrefined = held_on(warped_cube<2>(world(), 40), 2, {1}, 2);

  expect_updates_in_place<2>(make_nonlinear<2>(square, NeoHooke<2>{1, 2}, {{{2}, FollowerPressure<2>{0.1}}}),
                             {.coarse_size = 50});
  expect_updates_in_place<1>(make_nonlinear<2>(layers, Diffusion{.growth = 1}), {.coarse_size = 50});
  expect_updates_in_place<2>(make_nonlinear<2>(unrefined, NeoHooke<2>{1, 2}));
}

// The conductivity is about 1 at the state zero, and up to 1000 at the state, whose Dirichlet values give most of that.
TEST(Tangent, ItsMultigridSeesTheStateOnEveryLevel) {
  const auto cells = held_on(irregular(cube<2>(world()).refined(5)), 2, {1, 2, 3, 4});
  const auto F = make_nonlinear<2>(cells, Diffusion{.growth = 1000});
  const auto J = F.linearize(F.make_vector(1));
  const Vector<double> b = free_noise(F, 1);
  Vector<double> x = F.make_vector();

  const Multigrid<double> multigrid = make_multigrid(J, {.coarse_size = 10});

  EXPECT_GE(multigrid.levels().size(), 6U);
  EXPECT_LE(conjugate_gradient(J, x, b, multigrid, {.rtol = 1e-8}).iterations, 7);
}

/// Reads an array by cell, as a program's own material data would be.
struct ByCell {
  static constexpr Flags evaluate = gradients | coordinates;
  DeviceView<double> stiffness;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_gradient(stiffness(q.index()) * (1 + squared_norm(q.get_gradient())) * q.get_gradient());
  }
};
struct Ramp {
  KOKKOS_FUNCTION double operator()(const Tensor<double, 1>& x) const { return exp(10 * x[0]); }
};
struct Rebinding : ByCell {
  int* calls;

  template <class Number>
  ByCell rebind(const MatrixFree<1, Number>& level) const {
    ++*calls;
    return {point_data(MatrixFree<1, double>(level, level.options()), Ramp{})};
  }
};

TEST(Tangent, ItsMultigridTakesViewsOfPointDataWithAndWithoutRebind) {
  const auto cells = held_on(cube<1>(world()).refined(7), 1, {1});
  const ByCell functor{point_data(cells, Ramp{})};
  int calls = 0;
  const auto iterations = [&](const auto& F) {
    const auto J = F.linearize(smooth_state<1>(cells, 1));
    Vector<double> x = F.make_vector();
    return conjugate_gradient(J, x, free_noise(F, 1), make_multigrid(J, {.coarse_size = 10}), {.rtol = 1e-8})
        .iterations;
  };

  EXPECT_LE(iterations(make_nonlinear<1>(cells, functor)), 8);
  EXPECT_LE(iterations(make_nonlinear<1>(cells, Rebinding{functor, &calls})), 8);
  EXPECT_GE(calls, 5);
}

TEST(Tangent, RefusesWhatDoesNotFit) {
  const auto cells = held_on(cube<2>(world(), 4), 2, {1});
  const auto other = held_on(cube<2>(world(), 3), 2, {1});
  const auto F = make_nonlinear<2>(cells, Diffusion{});
  auto J = F.linearize(F.make_vector());
  Multigrid<double> multigrid = make_multigrid(J);
  const auto elsewhere = make_nonlinear<2>(other, Diffusion{}).linearize(other.make_vector());

  EXPECT_THAT(error_of([&] {
                make_nonlinear<2>(cells, NeoHooke<2>{1, 1});
              }),
              HasSubstr("make_nonlinear: the functor's `components` is 2"));
  EXPECT_THAT(error_of([&] { F.update(Diffusion{}, {{{9}, Wall{}}}); }), HasSubstr("9"));
  EXPECT_THAT(error_of([&] { F.linearize(other.make_vector()); }), HasSubstr("linearize: u has 49 entries"));
  EXPECT_THAT(error_of([&] { J.update(other.make_vector()); }), HasSubstr("update: u has 49 entries"));
  EXPECT_THAT(error_of([&] { multigrid.update(elsewhere); }), HasSubstr("not of the same MatrixFree"));
  EXPECT_THAT(error_of([&] { multigrid.update(Laplace{}); }), HasSubstr("takes a Tangent"));
  EXPECT_EQ(product(J, random_numbers(J.size())), product(F.linearize(F.make_vector()), random_numbers(J.size())));
}

}  // namespace
}  // namespace hexfree::test
