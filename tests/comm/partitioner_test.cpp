#include <vector>

#include <hexfree/comm/partitioner.hpp>
#include <hexfree/core/context.hpp>

#include "comm/layouts.hpp"
#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using testing::HasSubstr;

void expect_indices_map_both_ways(const Partitioner& layout) {
  const int rank = layout.communicator().rank();
  for (const LocalIndex local : {0, layout.owned_size() - 1}) {
    EXPECT_EQ(layout.local_to_global(local), layout.owned_range().begin + local);
    EXPECT_EQ(layout.global_to_local(layout.owned_range().begin + local), local);
    EXPECT_EQ(layout.owner(layout.owned_range().begin + local), rank);
  }
  for (LocalIndex k = 0; k < layout.ghost_size(); ++k) {
    const GlobalIndex ghost = layout.ghosts()[k];
    const int place = layout.communicator().size() - 2 - k / 2;  // Among the other ranks.
    EXPECT_EQ(layout.local_to_global(layout.owned_size() + k), ghost);
    EXPECT_EQ(layout.global_to_local(ghost), layout.owned_size() + k);
    EXPECT_EQ(layout.owner(ghost), place < rank ? place : place + 1);
    EXPECT_TRUE(layout.holds(ghost));
    EXPECT_FALSE(layout.owns(ghost));
  }
}

TEST(Partitioner, MapsOwnedEntriesAndGhostsBothWays) {
  const int ranks = world().ranks();

  const auto layout = all_to_all_layout(world().communicator());

  EXPECT_EQ(layout->global_size(), 5 * ranks + ranks * (ranks - 1) / 2);
  EXPECT_EQ(layout->owned_size(), 5 + world().rank());
  EXPECT_EQ(layout->local_size(), layout->owned_size() + 2 * (ranks - 1));
  expect_indices_map_both_ways(*layout);
}

TEST(Partitioner, FindsWhoHoldsItsEntries) {
  const auto layout = all_to_all_layout(world().communicator());

  EXPECT_EQ(static_cast<int>(layout->ghost_holders().size()), world().ranks() - 1);
  EXPECT_EQ(static_cast<int>(layout->ghost_owners().size()), world().ranks() - 1);
  for (const auto& holder : layout->ghost_holders()) {
    EXPECT_NE(holder.rank, world().rank());
    EXPECT_EQ(holder.end - holder.begin, 2);
    EXPECT_EQ(layout->shared_entries()[holder.begin], 0);
    EXPECT_EQ(layout->shared_entries()[holder.begin + 1], layout->owned_size() - 1);
  }
}

// A partitioner stores nothing for an owned entry. Five ranks take the indices past 2^32.
TEST(Partitioner, CountsGlobalIndicesIn64Bits) {
  const GlobalIndex ranks = world().ranks();
  const GlobalIndex base = max_local_size - 100;

  const auto layout = all_to_all_layout(world().communicator(), base);

  EXPECT_EQ(layout->global_size(), base * ranks + ranks * (ranks - 1) / 2);
  EXPECT_EQ(layout->global_size() > GlobalIndex{1} << 32, ranks >= 5);
  expect_indices_map_both_ways(*layout);
  for (const auto& holder : layout->ghost_holders())
    EXPECT_EQ(layout->shared_entries()[holder.end - 1], layout->owned_size() - 1);
}

TEST(Partitioner, SkipsRanksThatOwnNothing) {
  const int last = world().ranks() - 1;
  const bool owner = world().rank() == last;

  const Partitioner layout(world().communicator(), owner ? 3 : 0,
                           owner ? std::vector<GlobalIndex>{} : std::vector<GlobalIndex>{0});

  EXPECT_EQ(layout.global_size(), 3);
  EXPECT_EQ(layout.owner(0), last);
  EXPECT_EQ(layout.global_to_local(0), 0);
  EXPECT_EQ(layout.holds(1), owner);
}

TEST(Partitioner, ComparesRangesAndGhosts) {
  const Communicator& comm = world().communicator();
  const auto layout = all_to_all_layout(comm);

  EXPECT_TRUE(layout->same_layout(*all_to_all_layout(comm)));
  EXPECT_TRUE(layout->same_ranges(Partitioner(comm, layout->owned_size())));
  EXPECT_EQ(layout->same_layout(Partitioner(comm, layout->owned_size())), comm.size() == 1);
  EXPECT_FALSE(layout->same_ranges(Partitioner(comm, layout->owned_size() + (comm.rank() == 0 ? 1 : 0))));
}

TEST(Partitioner, RaisesOneRanksBadInputOnAll) {
  const Communicator& comm = world().communicator();
  const auto with_last_rank = [&](GlobalIndex owned, const std::vector<GlobalIndex>& ghosts) {
    return error_of(
        [&] { return comm.rank() == comm.size() - 1 ? Partitioner(comm, owned, ghosts) : Partitioner(comm, 2); });
  };

  EXPECT_THAT(with_last_rank(-1, {}), HasSubstr("owned_size is -1"));
  EXPECT_THAT(with_last_rank(max_local_size + 1, {}), HasSubstr("Use more ranks"));
  EXPECT_THAT(with_last_rank(2, {100}), HasSubstr("ghosts[0] is 100"));
  EXPECT_THAT(with_last_rank(2, {-1}), HasSubstr("ghosts[0] is -1"));
  EXPECT_THAT(with_last_rank(2, {2 * comm.size() - 1}), HasSubstr("which owns that entry"));
  EXPECT_THAT(with_last_rank(2, {0, 0}), HasSubstr(comm.size() > 1 ? "listed twice" : "which owns that entry"));
}

TEST(Partitioner, RefusesIndicesThatItDoesNotHold) {
  const Partitioner layout(world().communicator(), 2);

  EXPECT_THAT(error_of([&] { layout.owner(layout.global_size()); }), HasSubstr("the global size is"));
  EXPECT_THAT(error_of([&] { layout.global_to_local(layout.owned_range().end); }), HasSubstr("nor a ghost"));
  EXPECT_THAT(error_of([&] { layout.local_to_global(2); }), HasSubstr("local is 2"));
}

TEST(Partitioner, AllRanksKnowWhenTheGhostsOfOneDiffer) {
  if (world().ranks() == 1) GTEST_SKIP() << "one rank has no ghosts";
  const auto with = [](const std::vector<GlobalIndex>& ghosts) {
    return Partitioner(world().communicator(), 3, world().rank() == 1 ? ghosts : std::vector<GlobalIndex>());
  };
  const Partitioner layout = with({0, 1});

  EXPECT_TRUE(detail::same_layout_on_all_ranks(layout, with({0, 1})));
  for (const std::vector<GlobalIndex>& other : {std::vector<GlobalIndex>{1, 0}, {0, 2}, {0}, {}})
    EXPECT_FALSE(detail::same_layout_on_all_ranks(layout, with(other)));
}

}  // namespace
}  // namespace hexfree::test
