#include <cmath>

#include <hexfree/linalg/cg.hpp>
#include <hexfree/linalg/chebyshev.hpp>

#include "core/recorder.hpp"
#include "linalg/matrices.hpp"
#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

/// The factor by which the iteration must multiply the error of an eigenvector, in closed form.
double error_factor(const ChebyshevOptions& options, double eigenvalue) {
  const double largest = options.largest_eigenvalue.value_or(0);
  const int k = options.degree;
  if (options.kind == ChebyshevKind::fourth) {
    const double angle = std::acos(1 - 2 * eigenvalue / largest);
    return std::sin((k + 0.5) * angle) / std::sin(angle / 2) / (2 * k + 1);
  }
  const double least = largest / options.smoothing_range;
  const auto polynomial = [&](double at) {
    const double t = (largest + least - 2 * at) / (largest - least);
    return t > 1 ? std::cosh(k * std::acosh(t)) : std::cos(k * std::acos(t));
  };
  return polynomial(eigenvalue) / polynomial(0);
}

template <class Number>
class Chebyshevs : public testing::Test {};
TYPED_TEST_SUITE(Chebyshevs, Precisions);

TYPED_TEST(Chebyshevs, MultiplyTheErrorByTheirPolynomial) {
  Values entries(600), diagonal(600);
  for (int i = 0; i < 600; ++i) {
    diagonal[i] = 1 + i % 4;
    entries[i] = diagonal[i] * (i + 1) / 256;
  }
  const TestMatrix problem = diagonal_matrix(entries);
  const auto A = problem.on<TypeParam>(world());
  const Values solution = noise(600, 1);
  const Values start = noise(600, 2);
  const auto b = scattered(A, problem.times(solution));

  for (const auto kind : {ChebyshevKind::first, ChebyshevKind::fourth}) {
    for (int degree = 1; degree <= 6; ++degree) {
      const ChebyshevOptions options{.degree = degree, .smoothing_range = 9, .kind = kind, .largest_eigenvalue = 2.5};
      const auto counting = counted(A);
      const Chebyshev chebyshev(counting, scattered(A, diagonal), options);
      auto applied = scattered(A, Values(600, NAN));
      auto smoothed = scattered(A, start);

      chebyshev.apply(b, applied);
      EXPECT_EQ(*counting.applies, degree - 1);
      chebyshev.smooth(b, smoothed);
      EXPECT_EQ(*counting.applies, 2 * degree - 1);

      Values from_zero(600), from_start(600);
      for (int i = 0; i < 600; ++i) {
        const double factor = error_factor(options, entries[i] / diagonal[i]);
        from_zero[i] = solution[i] * (1 - factor);
        from_start[i] = solution[i] + factor * (start[i] - solution[i]);
      }
      EXPECT_LT(distance(gathered(applied), from_zero), rounding<TypeParam>) << "degree " << degree;
      EXPECT_LT(distance(gathered(smoothed), from_start), rounding<TypeParam>) << "degree " << degree;
    }
  }
}

TYPED_TEST(Chebyshevs, BoundTheSpectrumAlikeOnAnyRanks) {
  const TestMatrix problem = rod(500, 0);  // Its nodes alternate in sign in the top mode, whose eigenvalue is 2.
  const auto bound_on = [&](const Context& context) {
    const auto A = problem.on<TypeParam>(context);
    return Chebyshev(A, A.diagonal()).largest_eigenvalue();
  };

  const double bound = bound_on(world());

  EXPECT_GT(bound, 2.15);
  EXPECT_LT(bound, 2.2);
  EXPECT_NEAR(bound, bound_on(self()), rounding<TypeParam>);
  EXPECT_EQ(bound, bound_on(world()));
}

TYPED_TEST(Chebyshevs, EstimateASpectrumThatLanczosExhausts) {
  const auto bound_of = [](const TestMatrix& problem) {
    const auto A = problem.on<TypeParam>(world());
    return Chebyshev(A, A.diagonal()).largest_eigenvalue();
  };

  EXPECT_NEAR(bound_of(diagonal_matrix({})), 1.1, rounding<TypeParam>);
  EXPECT_NEAR(bound_of(diagonal_matrix(Values(50, 1))), 1.1, rounding<TypeParam>);
  EXPECT_NEAR(bound_of(rod(3, 0)), 2.2, rounding<TypeParam>);
}

TEST(Chebyshev, ItsDefaultsCutCgsIterationsAtFewMoreApplies) {
  const auto A = Grid{{12, 8, 8}}.clamped().on(world());
  const auto b = scattered(A, noise(A.size()));
  const Chebyshev chebyshev(A, A.diagonal());
  auto x = A.make_vector();

  const int plain = conjugate_gradient(A, x, b, Jacobi(A.diagonal())).iterations;
  x = 0;
  const SolverReport report = conjugate_gradient(A, x, b, chebyshev);

  EXPECT_TRUE(report.converged());
  EXPECT_LT(report.iterations * ChebyshevOptions().degree, 1.5 * plain);
}

TEST(Chebyshev, AStepIsOneKernelWithNoAllocationOrFence) {
  const Vector<double> ones = rod(9).on(world()).make_vector(1);
  const Chebyshev chebyshev(Jacobi{ones}, ones, {.degree = 5});
  auto x = ones;

  const Events events = record([&] {
    chebyshev.apply(ones, x);
    chebyshev.smooth(ones, x);
  });

  EXPECT_EQ(events.kernels.size(), ones.owned_size() > 0 ? (5U + 4) + (5 + 5) : 0);
  EXPECT_THAT(events.allocations, IsEmpty());
  EXPECT_THAT(events.fences, IsEmpty());
}

TEST(Chebyshev, RefusesBadInput) {
  const auto A = rod(6).on(world());
  auto x = A.make_vector();
  const auto with = [&](const ChebyshevOptions& options) {
    return error_of([&] { return Chebyshev(A, A.diagonal(), options); });
  };
  const auto with_entries = [&](double entry) {
    const auto other = diagonal_matrix(Values(6, entry)).on(world());
    return error_of([&] { return Chebyshev(other, other.make_vector(1)); });
  };

  EXPECT_THAT(with({.degree = 0}), HasSubstr("degree is 0"));
  EXPECT_THAT(with({.smoothing_range = 1}), HasSubstr("smoothing_range is 1"));
  EXPECT_THAT(with({.lanczos_iterations = 0}), HasSubstr("lanczos_iterations is 0"));
  EXPECT_THAT(with({.largest_eigenvalue = -2}), HasSubstr("largest_eigenvalue is -2"));
  EXPECT_THAT(with_entries(-1), HasSubstr("must be positive definite"));
  EXPECT_THAT(with_entries(NAN), HasSubstr("not finite"));
  EXPECT_THAT(error_of([&] {
                return Chebyshev(A, scattered(A, {1, 1, 1, 1, 1, -3}));
              }),
              HasSubstr("diagonal[5] is -3"));
  EXPECT_THAT(error_of([&] { Chebyshev(A, A.diagonal()).apply(x, x); }), HasSubstr("share their storage"));
  EXPECT_THAT(error_of([&] { Chebyshev(A, A.diagonal()).smooth(Vector<double>(world(), 7), x); }),
              HasSubstr("b has 7 owned entries"));
}

}  // namespace
}  // namespace hexfree::test
