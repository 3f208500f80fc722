#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/linalg/algebraic_multigrid.hpp>
#include <hexfree/linalg/cg.hpp>
#include <hexfree/linalg/detail/amg/aggregation.hpp>

#include "core/recorder.hpp"
#include "linalg/matrices.hpp"
#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

/// The multigrid's answer, through vectors that have no ghosts.
template <class Number>
Values multigrid_times(const AlgebraicMultigrid<Number>& multigrid, const SparseMatrix<double>& A, const Values& b) {
  Vector<Number> in(A.context(), A.partitioner()->owned_size());
  in = scattered(A, b);
  Vector<Number> out(in);
  out = NAN;
  multigrid.apply(in, out);
  return gathered(out);
}

/// The iterations that CG needs to 1e-8 with one V-cycle of several levels.
int multigrid_iterations(const TestMatrix& problem, AlgebraicMultigridOptions options = {},
                         const std::vector<Values>& modes = {}) {
  const auto A = problem.on(world());
  for (const Values& mode : modes) options.near_null_space.push_back(scattered(A, mode));
  options.cycles = 1;
  options.dense_rows = 60;
  const AlgebraicMultigrid<double> multigrid(A, options);
  const Values b = problem.times(noise(problem.size));
  auto x = A.make_vector();

  const SolverReport report = conjugate_gradient(A, x, scattered(A, b), multigrid, {.rtol = 1e-8});

  EXPECT_GT(multigrid.levels(), 1);
  EXPECT_LT(problem.residual(gathered(x), b), 1.001e-8);
  return report.iterations;
}

template <class Number>
class AlgebraicMultigrids : public testing::Test {};
TYPED_TEST_SUITE(AlgebraicMultigrids, Precisions);

TYPED_TEST(AlgebraicMultigrids, InvertASmallMatrixInOneLaunch) {
  // The last has more rows than a dense level may, but most of them are the identity's.
  for (const TestMatrix& problem :
       {rod(1), Grid{{3, 3, 4}}.clamped(3), rod(1500).constrain([](int i) { return i > 9; })}) {
    const auto A = problem.on(world());
    const AlgebraicMultigrid<TypeParam> multigrid(A);
    const Values b = noise(problem.size);
    const Vector<TypeParam> in(world(), A.partitioner());
    Vector<TypeParam> out(in);

    const Values x = multigrid_times(multigrid, A, b);
    const Events events = record([&] { multigrid.apply(in, out); });

    EXPECT_EQ(multigrid.levels(), 1);
    EXPECT_LT(problem.residual(x, b), rounding<TypeParam>);
    EXPECT_EQ(std::count(events.kernels.begin(), events.kernels.end(), "hexfree::AlgebraicMultigrid::invert"),
              world().rank() == 0 ? 1 : 0);
    EXPECT_THAT(events.kernels, testing::Not(testing::Contains("hexfree::AlgebraicMultigrid::smooth")));
  }
}

TYPED_TEST(AlgebraicMultigrids, AreSymmetricLinearAndTheSameEachTime) {
  const Grid grid{{10, 9, 8}};
  const TestMatrix problem = grid.clamped();
  const auto A = problem.on(world());
  const auto alone = problem.on(self());
  const AlgebraicMultigridOptions options{.dense_rows = 10};
  const AlgebraicMultigrid<TypeParam> multigrid(A, options);
  const Values u = noise(problem.size, 1), v = noise(problem.size, 2);
  Values sum(problem.size);
  std::transform(u.begin(), u.end(), v.begin(), sum.begin(), std::plus());

  Values Mu = multigrid_times(multigrid, A, u);
  const Values Mv = multigrid_times(multigrid, A, v);

  EXPECT_EQ(multigrid.levels(), 3);
  EXPECT_NEAR(inner(v, Mu), inner(u, Mv), rounding<TypeParam> * inner(u, Mu));
  EXPECT_EQ(multigrid_times(AlgebraicMultigrid<TypeParam>(A, options), A, u), Mu);
  EXPECT_EQ(multigrid_times(multigrid, A, u), Mu);
  EXPECT_LT(problem.residual(multigrid_times(AlgebraicMultigrid<TypeParam>(alone, options), alone, u), u), 0.2);
  for (int node = 0; node < problem.size; node += grid.nodes[0]) EXPECT_EQ(Mu[node], u[node]) << "an identity row";
  std::transform(Mu.begin(), Mu.end(), Mv.begin(), Mu.begin(), std::plus());
  EXPECT_LT(distance(multigrid_times(multigrid, A, sum), Mu), rounding<TypeParam>);
}

TEST(AlgebraicMultigrid, TakesAMatrixOfNoRows) {
  const auto A = TestMatrix{}.on(world());

  EXPECT_THAT(multigrid_times(AlgebraicMultigrid<float>(A), A, {}), IsEmpty());
}

TEST(AlgebraicMultigrid, GivesThePseudoInverseOfASmallSingularMatrix) {
  const Grid grid{{3, 3, 4}, {1, 2, 0.5}};
  const TestMatrix problem = grid.matrix(3);
  const auto A = problem.on(world());
  const AlgebraicMultigrid<double> multigrid(A, {.components = 3, .singular = true});
  const Values in_range = problem.times(noise(problem.size));

  const Values x = multigrid_times(multigrid, A, problem.times(in_range));
  const Values of_rotation = multigrid_times(multigrid, A, grid.rotation(1));

  EXPECT_LT(distance(x, in_range), 1e-12);
  EXPECT_LT(std::sqrt(inner(of_rotation, of_rotation)), 1e-11);
}

TEST(AlgebraicMultigrid, GivesThePseudoInverseOfManyFloatingBodies) {
  TestMatrix problem;
  for (int body = 0; body < 40; ++body) {
    const TestMatrix part = rod(2 + body % 3, 0);
    for (const auto& term : part.terms)
      problem.terms.push_back({problem.size + term.row, problem.size + term.column, term.value});
    problem.size += part.size;
  }
  const auto A = problem.on(world());
  const Values in_range = problem.times(noise(problem.size));

  const Values x = multigrid_times(AlgebraicMultigrid<double>(A, {.singular = true}), A, problem.times(in_range));

  EXPECT_LT(distance(x, in_range), 1e-12);
}

TEST(AlgebraicMultigrid, ItsIterationsHardlyGrowWithTheMesh) {
  EXPECT_LE(multigrid_iterations(Grid{{8, 8, 8}}.clamped()), 10);
  EXPECT_LE(multigrid_iterations(Grid{{20, 20, 20}}.clamped()), 10);
}

TEST(AlgebraicMultigrid, BearsStretchedCellsAndJumps) {
  const Grid grid{{12, 12, 12}};

  EXPECT_LE(multigrid_iterations(Grid{{12, 12, 12}, {1, 1, 0.05}}.clamped()), 20);
  EXPECT_LE(multigrid_iterations(Grid{{12, 12, 12}, {1, 20, 1}}.clamped()), 15);
  EXPECT_LE(multigrid_iterations(grid.clamped(1, [&](int cell) { return grid.index(cell, 0) % 6 < 3 ? 1 : 1e4; })), 15);
}

TEST(AlgebraicMultigrid, BearsFloatingBodiesOfAnySize) {
  TestMatrix problem = Grid{{10, 10, 10}}.matrix();
  for (const auto& term : rod(2, 0).terms)
    problem.terms.push_back({problem.size + term.row, problem.size + term.column, term.value / 3});
  problem.size += 3;  // The last row is empty.

  EXPECT_LE(multigrid_iterations(problem, {.singular = true}), 10);
}

TEST(AlgebraicMultigrid, RotationsSpeedUpABeam) {
  const Grid grid{{24, 4, 4}};
  const std::vector<Values> rotations{grid.rotation(0), grid.rotation(1), grid.rotation(2)};

  const int without = multigrid_iterations(grid.clamped(3), {.components = 3});
  const int with = multigrid_iterations(grid.clamped(3), {.components = 3}, rotations);

  EXPECT_LE(with, 15);
  EXPECT_LT(with, without);
  EXPECT_LE(multigrid_iterations(grid.matrix(3), {.components = 3, .singular = true}, rotations), 15);
}

TEST(AlgebraicMultigrid, OnlySmoothsAMassMatrix) {
  TestMatrix mass = rod(200, 30);
  for (auto& term : mass.terms) term.value = std::abs(term.value);

  EXPECT_LE(multigrid_iterations(mass), 10);
}

TEST(AlgebraicMultigrid, ACycleTakesSixLaunchesALevelAndNoAllocationOrFence) {
  const auto A = rod(100).on(self());
  const AlgebraicMultigrid<double> multigrid(A, {.cycles = 1, .dense_rows = 20});
  const auto b = A.make_vector(1);
  auto x = A.make_vector();
  multigrid.apply(b, x);  // Kokkos may grow its own scratch once.

  const Events events = record([&] { multigrid.apply(b, x); });

  EXPECT_EQ(static_cast<int>(events.kernels.size()), 6 * (multigrid.levels() - 1) + 1);
  EXPECT_THAT(events.allocations, IsEmpty());
  EXPECT_THAT(events.fences, IsEmpty());
  EXPECT_GT(multigrid.memory_consumption(), A.nonzeros() * sizeof(double));
}

/// The matrix as the set-up holds it.
detail::SparseRows<double> sparse_rows_of(const TestMatrix& problem) {
  const auto A = problem.on(self());
  const auto starts = detail::to_host(self(), A.row_starts().data(), problem.size + 1);
  return {.starts = detail::to_device(self(), "starts", std::vector<LocalIndex>(starts.begin(), starts.end())),
          .columns = detail::Buffer<LocalIndex>(A.columns()),
          .weights = detail::Buffer<double>(A.values())};
}

TEST(AlgebraicMultigrid, BothMethodsGiveTheExactProductWithRisingColumns) {
  // Rows of 0 to 69 entries, in pairs with the same columns. The sums of these values are exact.
  TestMatrix factor{140};
  const Values values = noise(140 * 70);
  for (int i = 0; i < 140; ++i)
    for (int k = 0; k < i / 2; ++k) factor.terms.push_back({i, (i / 2 + 37 * k) % 140, values[70 * i + k]});
  TestMatrix square{140};
  for (const auto& left : factor.terms)
    for (const auto& right : factor.terms)
      if (left.column == right.row) square.terms.push_back({left.row, right.column, left.value * right.value});
  const auto rows = sparse_rows_of(factor);
  const auto expected = sparse_rows_of(square);

  for (const auto method : {detail::ProductMethod::accumulate, detail::ProductMethod::merge}) {
    const auto product = detail::sparse_product(self(), rows, rows, 140, method);

    EXPECT_EQ(detail::to_host(self(), product.starts), detail::to_host(self(), expected.starts));
    EXPECT_EQ(detail::to_host(self(), product.columns), detail::to_host(self(), expected.columns));
    EXPECT_EQ(detail::to_host(self(), product.weights), detail::to_host(self(), expected.weights));
  }
}

/// The number of nodes in each aggregate.
std::vector<int> aggregate_sizes(const TestMatrix& problem, const std::vector<detail::Buffer<double>>& modes = {}) {
  const auto graph =
      detail::node_graph(self(), sparse_rows_of(problem), detail::fine_modes(self(), problem.size, 1, modes));
  const detail::Aggregates aggregates = detail::find_aggregates(self(), graph);
  std::vector<int> sizes(aggregates.count);
  for (const LocalIndex aggregate : detail::to_host(self(), aggregates.of_node)) ++sizes.at(aggregate);
  return sizes;
}

TEST(AlgebraicMultigrid, PacksAggregatesCloselyAlongALongLine) {
  TestMatrix line = rod(100000);
  for (auto& term : line.terms) term.value = term.row == term.column ? 1 : -1;

  const std::vector<int> sizes = aggregate_sizes(line);

  EXPECT_THAT(sizes, testing::Each(testing::AllOf(testing::Ge(2), testing::Le(5))));
  EXPECT_GT(std::count(sizes.begin(), sizes.end(), 3), 33320);
}

TEST(AlgebraicMultigrid, CutsAChainOfNodesThatNoRootPullsIntoSmallAggregates) {
  // The last line along z lies beside no root, and is pulled only along itself. A further mode makes all pulls strong.
  const TestMatrix problem = Grid{{3, 2, 200}, {1, 1, 0.05}}.matrix();
  TestMatrix along_z{problem.size};
  for (const auto& term : problem.terms)
    along_z.terms.push_back({term.row, term.column, term.value * ((term.row - term.column) % 6 == 0 ? 1 : 1e-3)});

  const auto sizes = aggregate_sizes(along_z, {detail::to_device(self(), "mode", noise(problem.size))});

  EXPECT_THAT(sizes, testing::Each(testing::AllOf(testing::Ge(2), testing::Le(16))));
}

TEST(AlgebraicMultigrid, SetsUpInLabelledPhasesOnTheContextsInstance) {
  const Context context(MPI_COMM_SELF, new_instance());
  const auto A = Grid{{6, 6, 6}}.clamped().on(context);

  const Events events = record([&] { return AlgebraicMultigrid<float>(A, {.dense_rows = 20}); });

  for (const std::string phase : {"gather", "check", "eigenvalue_bound", "strength", "aggregate",
                                  "tentative_prolongation", "smooth_prolongation", "galerkin_product", "dense_inverse"})
    EXPECT_THAT(events.regions, testing::Contains("hexfree::AlgebraicMultigrid::" + phase));
  EXPECT_THAT(events.kernels, testing::Each(testing::StartsWith("hexfree::")));
  EXPECT_THAT(events.instances, testing::Each(record([&] { return A.make_vector(1); }).instances.at(0)));
}

TEST(AlgebraicMultigrid, RaisesEachFailedAllocationOnAllRanks) {
  namespace tools = Kokkos::Tools::Experimental;
  const auto A = rod(30).on(world());
  const AlgebraicMultigridOptions options{.near_null_space = {scattered(A, noise(30))}, .dense_rows = 25};
  static int allocations_left = 0;

  for (const int failing_rank : {0, world().ranks() - 1}) {
    for (int granted = 0;; ++granted) {
      allocations_left = world().rank() == failing_rank ? granted : -1;
      const tools::EventSet before = tools::get_callbacks();
      tools::set_allocate_data_callback(
          [](const Kokkos::Tools::SpaceHandle, const char* label, const void*, const std::uint64_t) {
            if (std::string_view(label).starts_with("hexfree::") && allocations_left-- == 0) throw std::bad_alloc();
          });
      const std::string error = error_of([&] { return AlgebraicMultigrid<float>(A, options); });
      tools::set_callbacks(before);

      if (world().communicator().max(allocations_left) >= 0) {
        EXPECT_EQ(error, "no error");
        EXPECT_GT(granted, 0);
        break;
      }
      ASSERT_THAT(error, HasSubstr("out of memory"));
    }
  }
}

TEST(AlgebraicMultigrid, RefusesOptionsThatDifferBetweenRanks) {
  if (world().ranks() == 1) GTEST_SKIP() << "it takes two ranks";
  const auto A = rod(12).on(world());
  AlgebraicMultigridOptions with_modes{.near_null_space = {A.make_vector(1)}};
  if (world().rank() != 0) with_modes.near_null_space.clear();

  EXPECT_THAT(error_of([&] { AlgebraicMultigrid<double>(A, with_modes); }),
              HasSubstr("near_null_space is 1 on rank 0"));
  EXPECT_THAT(error_of([&] { AlgebraicMultigrid<double>(A, {.components = 1 + world().rank()}); }),
              HasSubstr("components is 1 on rank 0, but 2 on rank 1"));
}

TEST(AlgebraicMultigrid, RaisesBadInputOnAllRanks) {
  const auto refusal = [](const TestMatrix& problem, const AlgebraicMultigridOptions& options = {}) {
    return error_of([&] { return AlgebraicMultigrid<float>(problem.on(world()), options); });
  };
  const auto A = rod(10).on(world());
  auto x = A.make_vector();

  EXPECT_THAT(refusal(rod(10, 0)), HasSubstr("the matrix is singular"));
  EXPECT_THAT(refusal(rod(10, -0.5), {.singular = true}), HasSubstr("the matrix is indefinite"));
  EXPECT_THAT(refusal(rod(100, -0.5), {.dense_rows = 10}), HasSubstr("the matrix is indefinite"));
  EXPECT_THAT(refusal(diagonal_matrix({1, -1})), HasSubstr("the entry (1, 1) is -1"));
  EXPECT_THAT(refusal(diagonal_matrix({1, NAN})), HasSubstr("not finite"));
  EXPECT_THAT(refusal(rod(10), {.components = 3}), HasSubstr("components is 3"));
  EXPECT_THAT(refusal(rod(10), {.cycles = 0}), HasSubstr("cycles is 0"));
  EXPECT_THAT(refusal(rod(9), {.near_null_space = {x}}), HasSubstr("near_null_space[0] has"));
  EXPECT_THAT(refusal(rod(10), {.near_null_space = {scattered(A, {1, 1, 1, 1, 1, 1, 1, INFINITY, 1, 1})}}),
              HasSubstr("entry 7 of near_null_space[0] is inf"));
  EXPECT_THAT(refusal(rod(50000), {.dense_rows = 50000}), HasSubstr("a level has 2500000000 entries"));
  EXPECT_THAT(error_of([&] { AlgebraicMultigrid<double>(A).apply(x, x); }), HasSubstr("share their storage"));
}

}  // namespace
}  // namespace hexfree::test
