// What is particular to CG, to GMRES and to MINRES.
#include <algorithm>
#include <cmath>
#include <string>

#include <hexfree/linalg/cg.hpp>
#include <hexfree/linalg/gmres.hpp>
#include <hexfree/linalg/minres.hpp>

#include "core/recorder.hpp"
#include "linalg/matrices.hpp"
#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

/// The iterate of textbook CG with Jacobi.
Values textbook_cg(const TestMatrix& A, Values r, int iterations) {
  const Values diagonal = A.diagonal();
  Values x(A.size), p(A.size), z(A.size);
  double last_rz = 1;
  for (int k = 0; k < iterations; ++k) {
    for (int i = 0; i < A.size; ++i) z[i] = r[i] / diagonal[i];
    const double rz = inner(r, z);
    for (int i = 0; i < A.size; ++i) p[i] = z[i] + rz / last_rz * p[i];
    const Values q = A.times(p);
    const double alpha = rz / inner(p, q);
    for (int i = 0; i < A.size; ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    }
    last_rz = rz;
  }
  return x;
}

/// A few iterations of an inner solver, which is no fixed linear operator.
struct InnerSolve {
  SparseMatrix<double> A;

  void apply(const Vector<double>& r, Vector<double>& z) const {
    z = 0;
    flexible_gmres(A, z, r, {}, {.max_iterations = 2});
  }
};

class Krylov : public testing::Test {
 protected:
  TestMatrix problem = rod(1100, 0.5);
  Values host_b = noise(problem.size);
  SparseMatrix<double> A = problem.on(world());
  Jacobi<double> jacobi{A.diagonal()};
  Vector<double> b = scattered(A, host_b);
  Vector<double> x = A.make_vector();
};

TEST_F(Krylov, MinresTakesTheStepsOfGmresWithoutRestartsOnAnIndefiniteMatrix) {
  const SparseMatrix<double> indefinite = rod(1100, -0.7).on(world());
  auto expected = A.make_vector();

  const SolverReport report = minres(indefinite, x, b, {}, {.max_iterations = 20});

  const SolverReport of_gmres = flexible_gmres(indefinite, expected, b, {}, {.max_iterations = 20});
  EXPECT_LT(distance(gathered(x), gathered(expected)), 1e-9);
  EXPECT_NEAR(report.residual, of_gmres.residual, 1e-12);
}

TEST_F(Krylov, MinresTracksTheTrueResidualUnderAPreconditioner) {
  const SparseMatrix<double> indefinite = rod(1100, -0.7).on(world());
  auto solved = A.make_vector();

  const SolverReport early = minres(indefinite, x, b, jacobi, {.max_iterations = 20});
  const SolverReport whole = minres(indefinite, solved, b, jacobi);

  EXPECT_NEAR(early.residual, early.true_residual, 1e-12);
  EXPECT_TRUE(whole.converged());
  EXPECT_LT(whole.true_residual, 1e-9);
}

TEST_F(Krylov, MinresSaysWhatItCannotTake) {
  Vector<double> negative = A.diagonal();
  negative *= -1;
  Vector<double> invalid = b;
  invalid = std::nan("");
  const auto report_for = [&](const auto& matrix) {
    auto start = matrix.make_vector();
    auto load = matrix.make_vector();
    load = b;
    return minres(matrix, start, load, {}, {.max_iterations = 50});
  };

  EXPECT_TRUE(minres(A, x, b, Jacobi<double>(negative)).preconditioner_is_indefinite);
  EXPECT_EQ(minres(A, x, b, Jacobi<double>(A.make_vector(1)), {.max_iterations = 0}).reason,
            StopReason::max_iterations);
  EXPECT_EQ(minres(A, x, invalid).reason, StopReason::not_finite);
  EXPECT_EQ(report_for(diagonal_matrix(Values(1100, 0.0)).on(world())).reason, StopReason::breakdown);
  EXPECT_TRUE(report_for(rod(1100, 0.5, 0.4).on(world())).operator_is_nonsymmetric);
}

TEST_F(Krylov, CgTakesTheTextbookSteps) {
  const Values expected = textbook_cg(problem, host_b, 7);
  auto general = A.make_vector();
  auto flexible = A.make_vector();

  conjugate_gradient(A, x, b, jacobi, {.max_iterations = 7});
  conjugate_gradient(A, general, b, counted(jacobi), {.max_iterations = 7});
  conjugate_gradient(A, flexible, b, counted(jacobi), {.max_iterations = 7, .flexible = true});

  EXPECT_LT(distance(gathered(x), expected), rounding<double>);
  EXPECT_LT(distance(gathered(general), expected), rounding<double>);
  EXPECT_LT(distance(gathered(flexible), expected), rounding<double>);
}

TEST_F(Krylov, CgGivesTheSameBitsHoweverSeldomItChecks) {
  const SolverReport each = conjugate_gradient(A, x, b, jacobi, {.check_interval = 1});
  const Values expected = gathered(x);

  for (const int interval : {0, 7, 100}) {
    const auto counting = counted(A);
    x = 0;

    const SolverReport report =
        conjugate_gradient(counting, x, b, jacobi, {.check_interval = interval, .verify = false});

    EXPECT_EQ(report.iterations, each.iterations);
    EXPECT_EQ(report.residual, each.residual);
    EXPECT_EQ(gathered(x), expected);
    if (interval > 0)
      EXPECT_EQ(*counting.applies, (each.iterations + interval - 1) / interval * interval);
    else
      EXPECT_LE(*counting.applies, each.iterations + 2);
  }
}

TEST_F(Krylov, CgWithJacobiQueuesThreeKernelsAnIterationAndNoFence) {
  const auto alone = problem.on(self());
  const Jacobi diagonal(alone.diagonal());
  const auto rhs = scattered(alone, host_b);
  const auto run = [&](int iterations) {
    auto solution = alone.make_vector();
    return record([&] {
      conjugate_gradient(alone, solution, rhs, diagonal, {.max_iterations = iterations, .check_interval = 20});
    });
  };
  const auto own_kernels = [](const Events& events) {
    return std::count_if(events.kernels.begin(), events.kernels.end(),
                         [](const std::string& label) { return label.starts_with("hexfree::"); });
  };
  run(1);  // Kokkos may grow its own scratch once.

  const Events few = run(10);
  const Events many = run(20);

  EXPECT_EQ(own_kernels(many) - own_kernels(few), 30);
  EXPECT_EQ(many.fences.size(), few.fences.size());
}

TEST_F(Krylov, CgAppliesAnExpensivePreconditionerOnceAnIteration) {
  const auto counting = counted(A);
  const auto expensive = counted(jacobi);

  const SolverReport report = conjugate_gradient(counting, x, b, expensive, {.check_interval = 10, .verify = false});

  EXPECT_TRUE(report.converged());
  EXPECT_EQ(*expensive.applies, report.iterations);
  EXPECT_EQ(*counting.applies, report.iterations);
}

TEST_F(Krylov, ASecondCgSolveAllocatesNothing) {
  ConjugateGradient<double> cg;
  const SolverOptions singular{.max_iterations = 3, .flexible = true, .null_space = {A.make_vector(1)}};
  const SolverReport first = cg.solve(A, x, b, jacobi);
  cg.solve(A, x, b, jacobi, singular);
  SolverReport second;

  const Events events = record([&] {
    cg.solve(A, x, b, jacobi, singular);
    x = 0;
    second = cg.solve(A, x, b, jacobi);
  });

  EXPECT_THAT(events.allocations, IsEmpty());
  EXPECT_EQ(second.iterations, first.iterations);
  EXPECT_EQ(second.residual, first.residual);
}

TEST_F(Krylov, ACgThatMetNanSolvesAgainAndTakesAnotherSize) {
  ConjugateGradient<double> cg;
  const auto small = rod(5).on(world());
  auto small_x = small.make_vector();

  EXPECT_EQ(cg.solve(A, x, A.make_vector(NAN)).reason, StopReason::not_finite);
  EXPECT_TRUE(cg.solve(A, x, b).converged());
  EXPECT_TRUE(cg.solve(small, small_x, small.make_vector(1)).converged());
  EXPECT_THAT(error_of([&] { cg.solve(small, small_x, small.make_vector(1), jacobi); }),
              HasSubstr("the preconditioner has"));
}

TEST_F(Krylov, CgStopsAtAnIndefiniteOperatorOrPreconditioner) {
  const auto indefinite = rod(problem.size, -1).on(world());
  const Jacobi negative(A.make_vector(-1));
  const auto expect_indefinite = [&](const auto& op, const auto& preconditioner, int most_iterations) {
    x = 0;
    const SolverReport report = conjugate_gradient(op, x, b, preconditioner, {.check_interval = 50});
    EXPECT_EQ(report.reason, StopReason::indefinite);
    EXPECT_LE(report.iterations, most_iterations);
    EXPECT_TRUE(std::isfinite(x.l2_norm()));
  };

  expect_indefinite(indefinite, Identity{}, 3);
  expect_indefinite(indefinite, jacobi, 3);
  expect_indefinite(indefinite, counted(jacobi), 3);
  expect_indefinite(A, negative, 0);
  expect_indefinite(A, counted(negative), 0);
}

TEST_F(Krylov, CgDoesNotTakeUnderflowForConvergence) {
  b *= 1e-200;

  EXPECT_EQ(conjugate_gradient(A, x, b).reason, StopReason::breakdown);
}

TEST_F(Krylov, FlexibleSolversBearAPreconditionerThatChanges) {
  auto rigid_x = A.make_vector();
  auto gmres_x = A.make_vector();

  const SolverReport flexible = conjugate_gradient(A, x, b, InnerSolve{A}, {.flexible = true});
  const SolverReport rigid = conjugate_gradient(A, rigid_x, b, InnerSolve{A}, {.max_iterations = flexible.iterations});
  const SolverReport gmres = flexible_gmres(A, gmres_x, b, InnerSolve{A});

  EXPECT_TRUE(flexible.converged() && gmres.converged());
  EXPECT_FALSE(rigid.converged());
  EXPECT_LT(problem.residual(gathered(x), host_b), 1.001e-10);
  EXPECT_LT(problem.residual(gathered(gmres_x), host_b), 1.001e-10);
}

TEST(Gmres, SolvesANonsymmetricProblemAcrossRestarts) {
  const TestMatrix problem = rod(40, 1, 3);
  const auto A = problem.on(world());
  auto x = A.make_vector();

  const SolverReport report = flexible_gmres(A, x, scattered(A, noise(40)), Jacobi(A.diagonal()), {.restart = 4});

  EXPECT_TRUE(report.converged());
  EXPECT_GT(report.iterations, 8);
  EXPECT_NEAR(problem.residual(gathered(x), noise(40)), report.residual, 1e-14);
}

TEST(Gmres, NeedsOneIterationForEachDistinctEigenvalueOfAnySign) {
  const auto A = diagonal_matrix({1, -2, 4, 1, -2, 4, 4}).on(world());
  auto x = A.make_vector();

  const SolverReport report = flexible_gmres(A, x, A.make_vector(1));

  EXPECT_EQ(report.iterations, 3);
  EXPECT_LT(distance(gathered(x), {1, -0.5, 0.25, 1, -0.5, 0.25, 0.25}), rounding<double>);
}

}  // namespace
}  // namespace hexfree::test
