// What every solver promises, on each of its code paths.
#include <algorithm>
#include <cmath>
#include <string>

#include <hexfree/linalg/cg.hpp>
#include <hexfree/linalg/gmres.hpp>

#include "linalg/matrices.hpp"
#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using testing::Each;
using testing::HasSubstr;

enum class Method { cg, cg_jacobi, cg_general, cg_flexible, gmres, gmres_jacobi };

std::string method_name(const testing::TestParamInfo<Method>& info) {
  constexpr const char* names[] = {"Cg", "CgJacobi", "CgGeneral", "CgFlexible", "Gmres", "GmresJacobi"};
  return names[static_cast<int>(info.param)];
}

/// Gives NaN from its apply number `from` on.
struct Failing {
  Counted<SparseMatrix<double>> A;
  int from;

  void apply(const Vector<double>& x, Vector<double>& y) const {
    A.apply(x, y);
    if (*A.applies >= from) y = NAN;
  }
};

class Solvers : public testing::TestWithParam<Method> {
 protected:
  template <class Operator, class Number>
  static SolverReport solve(const Operator& op, const SparseMatrix<Number>& matrix, Vector<Number>& solution,
                            const Vector<Number>& rhs, SolverOptions options = {}) {
    const Jacobi jacobi(matrix.diagonal());
    options.flexible = GetParam() == Method::cg_flexible;
    if (GetParam() == Method::cg) return conjugate_gradient(op, solution, rhs, {}, options);
    if (GetParam() == Method::cg_jacobi) return conjugate_gradient(op, solution, rhs, jacobi, options);
    if (GetParam() == Method::gmres) return flexible_gmres(op, solution, rhs, {}, options);
    if (GetParam() == Method::gmres_jacobi) return flexible_gmres(op, solution, rhs, jacobi, options);
    return conjugate_gradient(op, solution, rhs, counted(jacobi), options);
  }

  SolverReport solve(const SolverOptions& options = {}) { return solve(A, A, x, b, options); }

  TestMatrix problem = rod(60, 1);
  Values host_b = noise(problem.size);
  SparseMatrix<double> A = problem.on(world());
  Vector<double> b = scattered(A, host_b);
  Vector<double> x = scattered(A, Values(problem.size));
};
INSTANTIATE_TEST_SUITE_P(All, Solvers,
                         testing::Values(Method::cg, Method::cg_jacobi, Method::cg_general, Method::cg_flexible,
                                         Method::gmres, Method::gmres_jacobi),
                         method_name);

TEST_P(Solvers, StopAtTheFirstIterationThatMeetsTheTolerance) {
  Values history;

  const SolverReport report = solve({.monitor = [&](int iteration, double residual) {
    history.push_back(residual);
    return iteration == static_cast<int>(history.size());
  }});

  ASSERT_TRUE(report.converged()) << to_string(report.reason);
  ASSERT_EQ(static_cast<int>(history.size()), report.iterations);
  EXPECT_EQ(report.residual, history.back());
  EXPECT_LE(report.residual, 1e-10);
  history.pop_back();
  EXPECT_THAT(history, Each(testing::Gt(1e-10)));
  EXPECT_NEAR(problem.residual(gathered(x), host_b), report.residual, 1e-14);
}

TEST_P(Solvers, SolveInFloat) {
  const auto single = problem.on<float>(world());
  auto solution = single.make_vector();

  const SolverReport report = solve(single, single, solution, scattered(single, host_b), {.rtol = 1e-6});

  EXPECT_TRUE(report.converged());
  EXPECT_LT(problem.residual(gathered(solution), host_b), rounding<float>);
}

TEST_P(Solvers, MeasureFromTheResidualOfTheStart) {
  const Values start = noise(problem.size, 5);
  x = scattered(A, start);

  const SolverReport report = solve({.rtol = 1e-3});

  EXPECT_TRUE(report.converged());
  EXPECT_NEAR(report.residual, problem.residual(gathered(x), host_b) / problem.residual(start, host_b), 1e-14);
}

TEST_P(Solvers, StopAtTheAbsoluteTolerance) {
  const double norm = b.l2_norm();

  EXPECT_EQ(solve({.atol = 2 * norm}).iterations, 0);
  const SolverReport absolute = solve({.rtol = 0, .atol = 1e-4 * norm});
  x = 0;

  EXPECT_TRUE(absolute.converged());
  EXPECT_EQ(absolute.iterations, solve({.rtol = 1e-4}).iterations);
}

TEST_P(Solvers, TakeNoIterationForAZeroRightHandSide) {
  const auto counting = counted(A);
  x = 3;
  b = 0;

  const SolverReport report = solve(counting, A, x, b);

  EXPECT_TRUE(report.converged());
  EXPECT_EQ(report.iterations, 0);
  EXPECT_EQ(report.residual, 0);
  EXPECT_EQ(*counting.applies, 0);
  EXPECT_THAT(gathered(x), Each(0));
}

TEST_P(Solvers, SolveSystemsOfNoAndOneUnknown) {
  for (const int size : {0, 1}) {
    const auto tiny = rod(size, 4).on(world());
    auto solution = tiny.make_vector();

    const SolverReport report = solve(tiny, tiny, solution, tiny.make_vector(2));

    EXPECT_TRUE(report.converged());
    EXPECT_EQ(report.iterations, size);
    EXPECT_EQ(gathered(solution), Values(size, 0.5));
  }
}

TEST_P(Solvers, StopWhenTheIterationsRunOut) {
  for (const int limit : {0, 1, 2, 5, 6}) {
    x = 0;

    const SolverReport report = solve({.max_iterations = limit, .check_interval = 3});

    EXPECT_EQ(report.reason, StopReason::max_iterations);
    EXPECT_EQ(report.iterations, limit);
    EXPECT_NEAR(report.residual, problem.residual(gathered(x), host_b), 1e-14);
  }
}

TEST_P(Solvers, StopOnAllRanksWhenTheMonitorOfOneSaysSo) {
  SolverOptions options;
  if (world().rank() == 0) options.monitor = [](int iteration, double) { return iteration < 4; };

  const SolverReport report = solve(options);

  EXPECT_EQ(report.reason, StopReason::monitor);
  EXPECT_EQ(report.iterations, 4);
  EXPECT_NEAR(report.residual, problem.residual(gathered(x), host_b), 1e-14);
}

TEST_P(Solvers, StopAtOnceForANanInTheInput) {
  host_b.back() = NAN;
  auto nan = scattered(A, host_b);

  for (const SolverReport& report : {solve(A, A, x, nan), solve(A, A, nan, b)}) {
    EXPECT_EQ(report.reason, StopReason::not_finite);
    EXPECT_EQ(report.iterations, 0);
  }
}

TEST_P(Solvers, KeepTheLastIterateWhenTheOperatorGivesNan) {
  for (const int good_applies : {4, 5}) {
    x = 0;

    const SolverReport report =
        solve(Failing{counted(A), good_applies}, A, x, b, {.check_interval = 10, .verify = false});

    EXPECT_EQ(report.reason, StopReason::not_finite);
    EXPECT_EQ(report.iterations, good_applies - 1);
    EXPECT_NEAR(report.residual, problem.residual(gathered(x), host_b), 1e-14);
  }
}

TEST_P(Solvers, ReportTheTrueResidualForThreeMoreApplies) {
  const auto checked = counted(A);
  const auto unchecked = counted(A);
  const SolverReport without = solve(unchecked, A, x, b, {.rtol = 1e-6, .check_interval = 1, .verify = false});
  const Values expected = gathered(x);
  x = 0;

  const SolverReport report = solve(checked, A, x, b, {.rtol = 1e-6, .check_interval = 1});

  EXPECT_NEAR(report.true_residual, problem.residual(gathered(x), host_b), 1e-14);
  EXPECT_THAT(report.notes(), testing::IsEmpty());
  EXPECT_EQ(gathered(x), expected);
  EXPECT_EQ(*checked.applies, *unchecked.applies + 3);
  EXPECT_TRUE(std::isnan(without.true_residual));
}

TEST_P(Solvers, GiveTheReportsFirstThreeMembersToAStructuredBinding) {
  const SolverReport report = solve({.max_iterations = 3});

  const auto [iterations, residual, reason] = report;

  EXPECT_EQ(iterations, 3);
  EXPECT_EQ(residual, report.residual);
  EXPECT_EQ(reason, StopReason::max_iterations);
}

TEST_P(Solvers, SolveFromAStartWithoutTheConstrainedValuesInAnyUnit) {
  for (const double unit : {1e-11, 1e11}) {
    TestMatrix scaled = rod(24, 1);
    for (auto& term : scaled.terms) term.value *= unit;
    scaled.constrain([](int row) { return row % 12 == 0; });
    const Values expected = noise(scaled.size);
    const SparseMatrix<double> matrix = scaled.on(world());
    auto solution = matrix.make_vector();

    const SolverReport report = solve(matrix, matrix, solution, scattered(matrix, scaled.times(expected)));

    EXPECT_TRUE(report.converged()) << unit;
    EXPECT_LT(distance(gathered(solution), expected), 1e-8) << unit;
  }
}

TEST_P(Solvers, FindTheConstrainedRowsOfASumOfOperators) {
  for (const double weight : {2.0, 1.01}) {
    TestMatrix sum = rod(24, 1);
    for (auto& term : sum.terms) term.value *= 1e-11;
    sum.constrain([](int row) { return row % 12 == 0; });
    for (auto& term : sum.terms) term.value *= weight;
    const Values expected = noise(sum.size);
    const SparseMatrix<double> matrix = sum.on(world());
    auto solution = matrix.make_vector();

    const SolverReport report = solve(matrix, matrix, solution, scattered(matrix, sum.times(expected)));

    EXPECT_TRUE(report.converged()) << weight;
    EXPECT_LT(distance(gathered(solution), expected), 1e-8) << weight;
  }
}

/// A x + shift, or A x + x |x| / 4 without a shift.
struct NotLinear {
  TestMatrix problem;
  SparseMatrix<double> A;
  double shift;

  void apply(const Vector<double>& x, Vector<double>& y) const {
    const Values given = gathered(x);
    Values result = problem.times(given);
    for (std::size_t i = 0; i < given.size(); ++i) result[i] += shift != 0 ? shift : given[i] * std::abs(given[i]) / 4;
    y = scattered(A, result);
  }
};

TEST_P(Solvers, CallNoWrongAnswerOfAnOperatorThatIsNotLinearConverged) {
  for (const double shift : {0.0, 1e-3, 1.0}) {
    const NotLinear op{problem, A, shift};
    x = 0;
    auto residual = x;

    const SolverReport report = solve(op, A, x, b, {.max_iterations = 200});

    op.apply(x, residual);
    residual -= b;
    if (!report.converged()) continue;
    const double relative = residual.l2_norm() / b.l2_norm();
    EXPECT_NEAR(report.true_residual, relative, relative / 100) << shift;
    EXPECT_LT(relative, report.notes().empty() ? 1e-9 : 1e-5) << shift;
  }
}

TEST_P(Solvers, RefuseANullSpaceThatIsNone) {
  const auto constant = scattered(A, Values(problem.size, 1));
  b += constant;

  EXPECT_THAT(error_of([&] { solve({.null_space = {constant}}); }),
              HasSubstr("null_space[0] is not in the null space"));
}

TEST_P(Solvers, RefuseANullVectorThatTheOperatorReturnsExactly) {
  const auto matrix = rod(64, 1).on(world());  // The unit vector's entries are 1/8, so nothing is rounded.
  const auto constant = scattered(matrix, Values(64, 1));
  auto solution = matrix.make_vector();

  for (const auto& load : {scattered(matrix, noise(64)), constant}) {
    solution = 0;
    EXPECT_THAT(error_of([&] { solve(matrix, matrix, solution, load, {.null_space = {constant}}); }),
                HasSubstr("null_space[0] is not in the null space"));
  }
}

TEST_P(Solvers, NoteALoadThatIsOutOfBalance) {
  const auto floating = rod(20, 0).on(world());
  Values load(20, 0);
  load[3] = 1;
  auto solution = floating.make_vector();

  const SolverReport report = solve(floating, floating, solution, scattered(floating, load),
                                    {.null_space = {scattered(floating, Values(20, 1))}});

  EXPECT_TRUE(report.converged());
  EXPECT_NEAR(report.ignored_share, 1 / std::sqrt(20.0), 1e-12);
  EXPECT_THAT(report.notes(), testing::ElementsAre(HasSubstr("in balance")));
}

TEST(Cg, CountsASolveAtTheRoundingFloorAsConverged) {
  const TestMatrix problem = rod(200, 1e-4);
  const auto A = problem.on<float>(world());
  auto x = A.make_vector();

  const SolverReport report = conjugate_gradient(A, x, scattered(A, noise(problem.size)), {}, {.rtol = 1e-10});

  EXPECT_TRUE(report.converged());
  EXPECT_TRUE(report.at_rounding_floor);
  EXPECT_GT(report.true_residual, 1e-8);
  EXPECT_THAT(report.notes(), testing::ElementsAre(HasSubstr("Rounding errors")));
}

TEST(Cg, CountsARightSolveAsConvergedThoughItsResidualIsAsLargeAsTheLoad) {
  const int size = 12000;
  TestMatrix slender{size};
  for (int i = 1; i < size; ++i)
    slender.terms.insert(slender.terms.end(), {{i - 1, i - 1, 1}, {i - 1, i, -1}, {i, i - 1, -1}, {i, i, 1}});
  slender.constrain([](int row) { return row == 0; });
  const auto A = slender.on<float>(world());
  auto x = A.make_vector();
  Values load(size, 1);
  load[0] = 0;

  const SolverReport report = conjugate_gradient(A, x, scattered(A, load), {}, {.rtol = 1e-6, .max_iterations = 50000});

  EXPECT_TRUE(report.converged());
  EXPECT_GT(report.true_residual, 0.5);
  EXPECT_NEAR(gathered(x).back() / (0.5 * size * (size - 1)), 1, 1e-2);
}

TEST(Cg, RefusesANullSpaceThatIsNoneInFloat) {
  const auto A = rod(60, 1e-5).on<float>(world());
  const auto constant = rod(60, 0).on(world()).make_vector(1);
  auto b = scattered(A, noise(60));
  b.add(1);
  auto x = A.make_vector();

  EXPECT_THAT(error_of([&] { conjugate_gradient(A, x, b, {}, {.rtol = 1e-5, .null_space = {constant}}); }),
              HasSubstr("null_space[0] is not in the null space"));
}

/// Grows by a factor from its sixth apply on, but not in the constrained first row.
struct Drifting {
  Counted<SparseMatrix<double>> matrix;
  Vector<double> factors;

  void apply(const Vector<double>& x, Vector<double>& y) const {
    matrix.apply(x, y);
    if (*matrix.applies > 5) y.scale(factors);
  }
};

TEST(Cg, SaysInaccurateIfTheOperatorChangesDuringTheSolve) {
  TestMatrix problem = rod(60, 1);
  for (auto& term : problem.terms) term.value *= 1e-14;
  problem.constrain([](int row) { return row == 0; });
  const auto A = problem.on(world());
  Values factors(problem.size, 1.25);
  factors[0] = 1;
  auto x = A.make_vector();

  const SolverReport report = conjugate_gradient(Drifting{counted(A), scattered(A, factors)}, x,
                                                 scattered(A, problem.times(noise(problem.size))));

  EXPECT_EQ(to_string(report.reason), "inaccurate");
  EXPECT_GT(report.true_residual, 0.01);
  EXPECT_THAT(report.notes(), testing::ElementsAre(HasSubstr("may change between applies")));
}

TEST_P(Solvers, RefuseOptionsThatDifferBetweenRanks) {
  if (world().ranks() == 1) GTEST_SKIP() << "it takes two ranks";

  EXPECT_THAT(error_of([&] { solve({.max_iterations = 5 + world().rank()}); }),
              HasSubstr("max_iterations is 5 on rank 0, but 6 on rank 1"));
}

TEST_P(Solvers, ReportABreakdown) {
  for (auto& term : problem.terms) term.value = 0;

  const SolverReport report = solve(problem.on(world()), A, x, b);

  EXPECT_EQ(report.reason, StopReason::breakdown);
  EXPECT_EQ(report.iterations, 0);
  EXPECT_THAT(gathered(x), Each(0));
}

TEST_P(Solvers, SolveASingularProblemOnceItsNullSpaceIsDeclared) {
  TestMatrix floating = rod(12, 0);  // Two rods that do not touch.
  for (const auto& term : rod(8, 0).terms) floating.terms.push_back({term.row + 12, term.column + 12, term.value});
  floating.size = 20;
  const auto singular = floating.on(world());
  Values first_rod(20, 0);
  std::fill_n(first_rod.begin(), 12, 1);
  const Values reachable = floating.times(noise(20));
  auto rhs = scattered(singular, reachable);
  rhs.add(5);
  auto solution = singular.make_vector(7);

  const SolverReport report = solve(singular, singular, solution, rhs,
                                    {.null_space = {singular.make_vector(3), scattered(singular, first_rod)}});

  const Values found = gathered(solution);
  EXPECT_TRUE(report.converged());
  EXPECT_LT(floating.residual(found, reachable), 1e-10);
  EXPECT_NEAR(inner(found, first_rod), 0, 1e-12);
  EXPECT_NEAR(solution.mean(), 0, 1e-13);
}

TEST_P(Solvers, RefuseBadArguments) {
  Vector<double> longer(world(), 61);

  EXPECT_THAT(error_of([&] { solve(A, A, x, longer); }), HasSubstr("b has 61 owned entries"));
  EXPECT_THAT(error_of([&] { solve(A, A, x, x); }), HasSubstr("x and b share their storage"));
  EXPECT_THAT(error_of([&] { solve({.rtol = -1}); }), HasSubstr("rtol is -1"));
  EXPECT_THAT(error_of([&] { solve({.atol = NAN}); }), HasSubstr("atol is nan"));
  EXPECT_THAT(error_of([&] { solve({.max_iterations = -1}); }), HasSubstr("max_iterations is -1"));
  EXPECT_THAT(error_of([&] { solve({.restart = 0}); }), HasSubstr("restart is 0"));
  EXPECT_THAT(error_of([&] { solve({.null_space = {longer}}); }), HasSubstr("null_space[0] has 61"));
  EXPECT_THAT(error_of([&] { solve({.null_space = {b, b}}); }), HasSubstr("null_space[1] is zero"));
}

TEST(StopReason, PrintsAsItsName) {
  EXPECT_EQ(to_string(StopReason::converged), "converged");
  EXPECT_EQ(to_string(StopReason::max_iterations), "max_iterations");
  EXPECT_EQ(to_string(StopReason::indefinite), "indefinite");
  EXPECT_EQ(to_string(StopReason::nonsymmetric), "nonsymmetric");
}

}  // namespace
}  // namespace hexfree::test
