#include <cstdint>
#include <memory>
#include <vector>

#include <hexfree/linalg/crs_matrix.hpp>
#include <hexfree/linalg/operator.hpp>

#include "core/recorder.hpp"
#include "linalg/matrices.hpp"
#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;

static_assert(LinearOperator<SparseMatrix<float>, float> && LinearOperator<Identity, double>);
static_assert(!LinearOperator<SparseMatrix<float>, double> && !LinearOperator<int, double>);

template <class Number>
class SparseMatrices : public testing::Test {};
TYPED_TEST_SUITE(SparseMatrices, Precisions);

TYPED_TEST(SparseMatrices, ApplyAndDiagonalAreThoseOfTheSumOverRanks) {
  for (const TestMatrix& problem : {rod(1), rod(50, 0.5, 2), Grid{{4, 3, 3}}.clamped(3)}) {
    const auto A = problem.on<TypeParam>(world());
    const Values x = noise(problem.size);
    auto y = scattered(A, Values(problem.size, NAN));

    A.apply(scattered(A, x), y);

    EXPECT_EQ(A.size(), problem.size);
    EXPECT_LT(distance(gathered(y), problem.times(x)), rounding<TypeParam>);
    EXPECT_LT(distance(gathered(A.diagonal()), problem.diagonal()), rounding<TypeParam>);
  }
}

TYPED_TEST(SparseMatrices, EntriesThatAreNotStoredAreZero) {
  for (const TestMatrix& problem : {TestMatrix{0}, TestMatrix{4}, TestMatrix{4, {{1, 0, 2}, {1, 3, -2}}}}) {
    const auto A = problem.on<TypeParam>(world());
    auto y = scattered(A, Values(problem.size, NAN));

    A.apply(A.make_vector(1), y);

    EXPECT_THAT(gathered(y), Each(0));
    EXPECT_THAT(gathered(A.diagonal()), Each(0));
  }
}

TYPED_TEST(SparseMatrices, SharesItsArraysWithKokkosKernels) {
  const auto A = rod(10).on<TypeParam>(self());

  const auto crs = crs_matrix(A);

  EXPECT_EQ(crs.numRows(), 10);
  EXPECT_EQ(crs.numCols(), 10);
  EXPECT_EQ(crs.nnz(), 28);
  EXPECT_EQ(crs.values.data(), A.values().data());
  EXPECT_EQ(crs.graph.entries.data(), A.columns().data());
  EXPECT_EQ(crs.graph.row_map.data(), A.row_starts().data());
  EXPECT_EQ(A.memory_consumption(), 11 * 8 + 28 * (4 + sizeof(TypeParam)));
}

TEST(SparseMatrix, AnApplyOnOneRankNeitherAllocatesNorFences) {
  const auto A = rod(10).on(self());
  const auto x = A.make_vector(1);
  auto y = A.make_vector();
  A.apply(x, y);  // Kokkos may grow its own scratch once.

  const Events events = record([&] { A.apply(x, y); });

  EXPECT_THAT(events.allocations, IsEmpty());
  EXPECT_THAT(events.fences, IsEmpty());
}

TEST(SparseMatrix, RaisesOneRanksBadArraysOnAll) {
  const auto layout = std::make_shared<const Partitioner>(world().communicator(), 2);
  const auto refusal = [&](std::vector<std::int64_t> starts, std::vector<LocalIndex> columns) {
    if (world().rank() < world().ranks() - 1) {
      starts = {0, 1, 3};
      columns = {0, 0, 1};
    }
    return error_of([&] {
      return SparseMatrix<double>(world(), layout, detail::to_device(world(), "starts", starts).view(),
                                  detail::to_device(world(), "columns", columns).view(),
                                  DeviceView<double>("values", 3));
    });
  };

  EXPECT_EQ(refusal({0, 1, 3}, {0, 0, 1}), "no error");
  EXPECT_THAT(refusal({0, 3}, {0, 0, 1}), HasSubstr("row_starts has 2 entries"));
  EXPECT_THAT(refusal({0, 1, 2}, {0, 1}), HasSubstr("columns has 2 entries"));
  EXPECT_THAT(refusal({0, 9, 3}, {0, 0, 1}), HasSubstr("has the entries [0, 9)"));
  EXPECT_THAT(refusal({0, 1, 2}, {0, 0, 1}), HasSubstr("has the entries [1, 2)"));
  EXPECT_THAT(refusal({0, 1, 3}, {0, 1, 0}), HasSubstr("row 1 on rank"));
  EXPECT_THAT(refusal({0, 1, 3}, {2, 0, 1}), HasSubstr("has the column 2"));
}

TEST(SparseMatrix, RefusesVectorsThatDoNotFit) {
  const auto A = rod(10).on(world());
  auto x = A.make_vector();
  Vector<double> other(world(), 11);

  EXPECT_THAT(error_of([&] { A.apply(other, x); }), HasSubstr("x has 11 owned entries"));
  EXPECT_THAT(error_of([&] { A.apply(x, other); }), HasSubstr("y has 11 owned entries"));
  EXPECT_THAT(error_of([&] { A.apply(x, x); }), HasSubstr("share their storage"));
}

TEST(SparseMatrix, RefusesOtherGhostsOnAllRanks) {
  if (world().ranks() == 1) GTEST_SKIP() << "one rank has no ghosts";
  const auto A = rod(10).on(world());
  auto x = A.make_vector();
  std::vector<GlobalIndex> ghosts(A.partitioner()->ghosts().begin(), A.partitioner()->ghosts().end());
  const auto like_x = [&] {
    return Vector<double>(world(), std::make_shared<Partitioner>(world().communicator(), x.owned_size(), ghosts));
  };
  auto equal = like_x();
  if (world().communicator().max(ghosts.empty() ? -1 : world().rank()) == world().rank()) ghosts.pop_back();
  auto other = like_x();

  EXPECT_THAT(error_of([&] { A.apply(other, x); }), HasSubstr("x has other ghosts"));
  EXPECT_THAT(error_of([&] { A.apply(x, other); }), HasSubstr("y has other ghosts"));
  EXPECT_EQ(error_of([&] { A.apply(x, equal); }), "no error");
}

TYPED_TEST(SparseMatrices, JacobiDividesByTheDiagonal) {
  const auto A = diagonal_matrix({2, -4, 0.5}).on<TypeParam>(world());
  auto y = A.make_vector();

  Jacobi(A.diagonal()).apply(A.make_vector(1), y);

  EXPECT_EQ(gathered(y), (Values{0.5, -0.25, 2}));
}

TEST(Jacobi, NamesAnEntryThatItCannotInvertOnAllRanks) {
  const auto refusal = [](double entry) {
    return error_of([&] { return Jacobi(diagonal_matrix({1, 1, entry}).on(world()).diagonal()); });
  };

  EXPECT_THAT(refusal(0), HasSubstr("diagonal[2] is 0"));
  EXPECT_THAT(refusal(INFINITY), HasSubstr("diagonal[2] is inf"));
  EXPECT_THAT(refusal(NAN), HasSubstr("diagonal[2] is nan"));
}

}  // namespace
}  // namespace hexfree::test
