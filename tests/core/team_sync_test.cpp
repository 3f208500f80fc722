#include <hexfree/core/detail/team_sync.hpp>

#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using Member = detail::TeamMember;

TEST(TeamWait, GivesUpIfTheCountNeverComes) {
  const unsigned counter = 1;

  EXPECT_TRUE(Member::await_count(&counter, 1, 1));
  EXPECT_FALSE(Member::await_count(&counter, 2, 100));
}

#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP) && !defined(KOKKOS_ENABLE_SYCL)
TEST(TeamWaitDeathTest, EndsWithAMessageAfterAWaitInVain) {
  if (world().ranks() > 1) GTEST_SKIP() << "it needs a process to fork";

  // The fork is within the team, since OpenMP cannot start threads after one.
  Kokkos::parallel_for(Kokkos::TeamPolicy<ExecutionSpace>(1, 1), [](const Member::KokkosMember& member) {
    Member(member).end_waits(false);

    EXPECT_DEATH(Member(member).end_waits(true), "waited in vain");
  });
}
#endif

}  // namespace
}  // namespace hexfree::test
