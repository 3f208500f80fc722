// An exception of the user's own, on one rank, in code that make_multigrid calls.
#include <stdexcept>

#include "fem/comparisons.hpp"

namespace hexfree::test {

struct OwnFailure : std::runtime_error {
  OwnFailure() : std::runtime_error("my own failure") {}
};

inline bool is_last_rank() { return world().rank() == world().ranks() - 1; }

struct FailsToRebind {
  static constexpr auto evaluate = values;

  template <class Point>
  KOKKOS_FUNCTION void operator()(Point& q) const {
    q.submit_value(q.get_value());
  }
  template <class Number>
  FailsToRebind rebind(const MatrixFree<1, Number>& level) const {
    level.context().communicator().sum(1);
    if (is_last_rank()) throw OwnFailure();
    return {};
  }
};

template <class Work>
void expect_own_failure_on_the_last_rank(const Work& work) {
  if (is_last_rank())
    EXPECT_THROW(work(), OwnFailure);
  else
    EXPECT_THAT(error_of(work), HasSubstr("make_multigrid: my own failure"));
  EXPECT_EQ(world().communicator().sum(1), world().ranks());
}

TEST(UserCode, AnExceptionInRebindReachesAllRanks) {
  const MatrixFree<1, double> matrix_free(Space<1>(cube<1>(world(), 8), {.degree = 1}));

  expect_own_failure_on_the_last_rank([&] { make_multigrid<1>(matrix_free, FailsToRebind{}); });
}

TEST(UserCode, AnExceptionInTheCoarseSolversFactoryReachesAllRanks) {
  SKIP_WITHOUT_DEGREE(1);
  const MatrixFree<1, double> matrix_free(Space<1>(cube<1>(world(), 8), {.degree = 1}));
  const auto factory = [](const SparseMatrix<double>&) -> CoarseSolver {
    if (is_last_rank()) throw OwnFailure();
    return [](const Vector<double>& b, Vector<double>& x) { x = b; };
  };

  expect_own_failure_on_the_last_rank([&] { make_multigrid(matrix_free, Mass{}, {}, {.coarse_solver = factory}); });
}

TEST(UserCode, MultigridRefusesOptionsThatDifferBetweenRanks) {
  SKIP_WITHOUT_DEGREE(1);
  if (world().ranks() == 1) GTEST_SKIP() << "it takes two ranks";
  const MatrixFree<1, double> matrix_free(Space<1>(cube<1>(world(), 8).refined(2), {.degree = 1}));

  EXPECT_THAT(error_of([&] { make_multigrid(matrix_free, Mass{}, {}, {.coarse_size = 10 + 100 * world().rank()}); }),
              HasSubstr("coarse_size is 10 on rank 0, but 110 on rank 1"));
}

}  // namespace hexfree::test
