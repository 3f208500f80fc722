#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include <hexfree/linalg/algebraic_multigrid.hpp>
#include <hexfree/linalg/cg.hpp>
#include <hexfree/linalg/chebyshev.hpp>
#include <hexfree/linalg/gmres.hpp>

#include "core/recorder.hpp"
#include "linalg/matrices.hpp"
#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using testing::AnyOf;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

/// One of each object that holds memory, an instance or a communicator.
struct SolverStack {
  explicit SolverStack(const Context& context)
      : A(problem.on(context)),
        b(scattered(A, noise(problem.size))),
        x(A.make_vector()),
        jacobi(A.diagonal()),
        chebyshev(A, A.diagonal()),
        multigrid(A, {.dense_rows = 10}) {}

  bool solves() {
    bool converged = true;
    const auto run = [&](const auto& preconditioner) {
      x = 0;
      converged = cg.solve(A, x, b, preconditioner).converged() && converged;
    };
    run(jacobi);
    run(chebyshev);
    run(multigrid);
    x = 0;
    converged = flexible_gmres(A, x, b, multigrid).converged() && converged;
    x.update_ghost_values();
    return converged && problem.residual(gathered(x), noise(problem.size)) < 1e-9;
  }

  TestMatrix problem = rod(30);
  SparseMatrix<double> A;
  Vector<double> b, x;
  Jacobi<double> jacobi;
  Chebyshev<double> chebyshev;
  AlgebraicMultigrid<double> multigrid;
  ConjugateGradient<double> cg;
};

/// Lives from before main starts MPI and Kokkos until after it has ended them. Freeing anything then would abort.
struct OutsideMain {
  std::string context_error = error_of([] { return Context(MPI_COMM_WORLD); });
  std::string communicator_error = error_of([] { return Communicator(MPI_COMM_WORLD); });
  std::unique_ptr<SolverStack> survivor;

  ~OutsideMain() {
    survivor.reset();
    if (error_of([] { return Context(MPI_COMM_WORLD); }) == context_error &&
        error_of([] { return Communicator(MPI_COMM_WORLD); }) == communicator_error)
      return;
    std::fputs("After MPI and Kokkos have ended, a Context or a Communicator does not say so.\n", stderr);
    std::_Exit(EXIT_FAILURE);
  }
} outside_main;

TEST(Embedding, SaysSoWhenUsedBeforeKokkosAndMpiStart) {
  EXPECT_THAT(outside_main.context_error, HasSubstr("Kokkos is not running"));
  EXPECT_THAT(outside_main.communicator_error, HasSubstr("MPI is not running"));
}

TEST(Embedding, ObjectsMayOutliveKokkosAndMpi) {
  outside_main.survivor = std::make_unique<SolverStack>(Context(MPI_COMM_WORLD));

  EXPECT_TRUE(outside_main.survivor->solves());  // The program's exit status shows how they end.
}

TEST(Embedding, AGuardLeavesRunningWhatItDidNotStart) {
  int argc = 0;
  char** argv = nullptr;

  { const ScopeGuard guard(argc, argv); }

  int mpi_ended = 1;
  MPI_Finalized(&mpi_ended);
  EXPECT_EQ(mpi_ended, 0);
  EXPECT_TRUE(Kokkos::is_initialized());
}

TEST(Embedding, AGuardStartsMpiForAProgramWithThreads) {
  int level = MPI_THREAD_SINGLE;

  MPI_Query_thread(&level);

  EXPECT_GE(level, MPI_THREAD_FUNNELED);
}

TEST(Embedding, PrintsNothing) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();

  const bool solved = SolverStack(world()).solves();

  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_TRUE(solved);
}

TEST(Embedding, LabelsItsWork) {
  bool solved = false;

  const Events events = record([&] { solved = SolverStack(world()).solves(); });

  EXPECT_TRUE(solved);
  for (const auto* labels : {&events.kernels, &events.allocations, &events.regions}) {
    EXPECT_THAT(*labels, Not(IsEmpty()));
    EXPECT_THAT(*labels, Each(AnyOf(StartsWith("hexfree::"), StartsWith("Kokkos"))));
  }
}

TEST(Embedding, QueuesItsWorkOnTheCallersInstance) {
  SKIP_WITH_ONE_INSTANCE();
  const Context context(MPI_COMM_WORLD, new_instance());
  bool solved = false;

  const Events events = record([&] { solved = SolverStack(context).solves(); });

  EXPECT_TRUE(solved);
  EXPECT_THAT(events.instances, Not(IsEmpty()));
  EXPECT_THAT(events.instances, Each(Kokkos::Tools::Experimental::device_id(context.execution_space())));
}

TEST(Embedding, AnErrorClosesItsRegion) {
  const auto A = rod(4).on(world());
  auto x = A.make_vector();

  const Events events = record([&] { error_of([&] { A.apply(x, x); }); });

  EXPECT_THAT(events.regions, testing::Contains("hexfree::SparseMatrix::apply"));
  EXPECT_EQ(events.open_regions, 0);
}

// The tests that expect no fence rely on this.
TEST(Context, AToolSeesAFenceOnceWithItsReason) {
  const Events events = record([] { world().fence("a reason"); });

  EXPECT_THAT(events.fences, testing::ElementsAre("a reason"));
}

TEST(Context, KeepsADuplicateOfTheCallersCommunicator) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() % 2, 0, &half);

  const Context context(half);

  int relation = MPI_UNEQUAL;
  MPI_Comm_compare(half, context.communicator().get(), &relation);
  MPI_Comm_free(&half);
  EXPECT_EQ(relation, MPI_CONGRUENT);
  EXPECT_EQ(context.rank(), world().rank() / 2);
  EXPECT_EQ(context.ranks(), (world().ranks() + 1 - world().rank() % 2) / 2);
  EXPECT_TRUE(SolverStack(context).solves());
}

}  // namespace
}  // namespace hexfree::test
