#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "fem/comparisons.hpp"

namespace hexfree::test {

/// A pass that adds nothing, and whose launch of this number fails, as it would without memory for its scratch.
struct FailingLaunch : detail::CellWork<double> {
  explicit FailingLaunch(int number) : countdown(number) {}

  void run(const ExecutionSpace& /*exec*/, const detail::Launch<double>& /*launch*/, const double* /*src*/,
           double* /*dst*/) const override {
    if (countdown-- == 0) throw Error("launch", "my own failure");
  }

  mutable int countdown;
};

TEST(FailedApply, LeavesTheMatrixFreeUsableWhicheverLaunchFailsOnWhicheverRank) {
  const Space<2> space(cube<2>(world(), 12));
  for (const Scatter scatter : all_scatters)
    for (const bool affine : {false, true}) {
      Constraints constraints;
      if (affine) constraints.affine = {{space.global_size() - 1, {{0, 0.5}}}};
      const MatrixFree<2, double> matrix_free(space, constraints, {.scatter = scatter});
      const auto& engine = *detail::internals(matrix_free);
      const Operator<double> A = make_operator(matrix_free, Helmholtz{1});
      const host::Numbers x = random_numbers(A.size());
      const host::Numbers expected = product(A, x);
      const int launches = static_cast<int>(engine.launches().size());

      for (int failing = 0; failing < world().communicator().max(launches); ++failing)
        for (const bool fails_here : {true, world().rank() == world().ranks() - 1}) {
          Vector<double> y = A.make_vector();

          const std::string message = error_of([&] {
            engine.run({"f", "x", "y"}, FailingLaunch(fails_here ? failing : -1), A.make_vector(1), y,
                       detail::LoopMode::apply);
          });

          EXPECT_THAT(message, HasSubstr(fails_here && failing < launches ? "my own failure" : "no error"));
          EXPECT_LT(relative_difference(product(A, x), expected), rounding<double>);
        }
    }
}

TEST(FailedApply, ShowsAsNanOnTheRanksThatMissItsSums) {
  if (world().ranks() == 1) GTEST_SKIP() << "one rank has no neighbour";
  const MatrixFree<2, double> matrix_free(Space<2>(cube<2>(world(), 12)));
  const auto& engine = *detail::internals(matrix_free);
  const bool has_ghosts = matrix_free.partitioner()->ghost_size() > 0;
  const bool fails_here = world().communicator().max(has_ghosts ? world().rank() : -1) == world().rank();
  Vector<double> y = matrix_free.make_vector();

  error_of([&] {
    engine.run({"f", "x", "y"}, FailingLaunch(fails_here ? 0 : -1), matrix_free.make_vector(), y,
               detail::LoopMode::add);
  });

  EXPECT_TRUE(std::isnan(y.l1_norm()));
}

// A compiler for a GPU refuses a functor that throws.
#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP) && !defined(KOKKOS_ENABLE_SYCL)
struct ThrowingMass {
  static constexpr Flags evaluate = values;
  const bool* throws;

  template <class Point>
  void operator()(Point& q) const {
    if (*throws) throw Error("functor", "my own failure");
    q.submit_value(q.get_value());
  }
};

TEST(FailedApply, PassesOnTheFunctorsExceptionAndWorksAfterwards) {
  if (!detail::runs_on_one_thread) GTEST_SKIP() << "an exception cannot leave a kernel of this backend";
  bool throws = false;
  const auto A = make_operator<1>(MatrixFree<2, double>(Space<2>(cube<2>(world(), 12))), ThrowingMass{&throws});
  const host::Numbers x = random_numbers(A.size());
  const host::Numbers expected = product(A, x);

  throws = true;
  const std::string message = error_of([&] { product(A, x); });
  throws = false;

  EXPECT_THAT(message, HasSubstr("my own failure"));
  EXPECT_EQ(product(A, x), expected);
}
#endif

TEST(MatrixFree, RefusesBoundariesThatDifferBetweenRanks) {
  if (world().ranks() == 1) GTEST_SKIP() << "one rank agrees with itself";
  const Space<2> space(cube<2>(world(), 4), {.components = 2});
  const auto verdict = [&](const Constraints& on_rank_0, const Constraints& elsewhere) {
    return error_of([&] { return MatrixFree<2, double>(space, world().rank() == 0 ? on_rank_0 : elsewhere); });
  };

  EXPECT_EQ(verdict(dirichlet(space, {1, 2}), dirichlet(space, {2, 1, 2}, {1, 0})), "no error");
  EXPECT_THAT(verdict(dirichlet(space, {1}), {}), HasSubstr("number of Dirichlet boundaries is 1 on rank 0, but 0"));
  EXPECT_THAT(verdict(dirichlet(space, {1}), dirichlet(space, {2})), HasSubstr("boundary ids is 1 on rank 0, but 2"));
  EXPECT_THAT(verdict(dirichlet(space, {1}, {0}), dirichlet(space, {1}, {1})),
              HasSubstr("fixes is 0 on rank 0, but 1"));
}

}  // namespace hexfree::test
