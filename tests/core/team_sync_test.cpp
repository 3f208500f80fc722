#include <hexfree/core/detail/team_sync.hpp>

#include "support/testing.hpp"

namespace hexfree::test {
namespace {

TEST(TeamWaitDeathTest, EndsWithAMessageIfTheCountNeverComes) {
  if (!detail::runs_on_host || world().ranks() > 1) GTEST_SKIP() << "it needs a host backend and a process to fork";
  using Member = detail::TeamMember;
  const unsigned counter = 1;

  Member::await_count(&counter, 1, 0);

  EXPECT_DEATH(Member::await_count(&counter, 2, 100), "waited in vain");
}

}  // namespace
}  // namespace hexfree::test
