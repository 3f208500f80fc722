#include <cmath>
#include <string>
#include <vector>

#include <hexfree/core/context.hpp>
#include <hexfree/core/detail/agreement.hpp>

#include "support/testing.hpp"

namespace hexfree::test {
namespace {

bool is_last_rank() { return world().rank() == world().ranks() - 1; }

std::string disagreement(double elsewhere, double on_last_rank) {
  return error_of([&] {
    detail::require_same_on_all_ranks(world().communicator(), "f",
                                      {{"a", 1}, {"b", is_last_rank() ? on_last_rank : elsewhere}});
  });
}

std::string list_disagreement(const std::vector<int>& elsewhere, const std::vector<int>& on_last_rank) {
  return error_of([&] {
    detail::require_same_on_all_ranks(world().communicator(), "f", "ids", is_last_rank() ? on_last_rank : elsewhere);
  });
}

TEST(Agreement, AcceptsEqualValues) {
  EXPECT_EQ(disagreement(-2.5, -2.5), "no error");
  EXPECT_EQ(disagreement(0.0, -0.0), "no error");
  EXPECT_EQ(disagreement(NAN, -NAN), "no error");
  EXPECT_EQ(list_disagreement({}, {}), "no error");
  EXPECT_EQ(list_disagreement({3, -1}, {3, -1}), "no error");
}

TEST(Agreement, NamesTheArgumentAndBothValuesOnAllRanks) {
  if (world().ranks() == 1) GTEST_SKIP() << "one rank agrees with itself";

  EXPECT_EQ(disagreement(2, -3), detail::join("hexfree::f: b is 2 on rank 0, but -3 on rank ", world().ranks() - 1,
                                              ". Pass the same value on all ranks."));
  EXPECT_THAT(disagreement(1, std::nextafter(1, 2)), testing::HasSubstr("but 1.0000000000000002 on rank"));
  EXPECT_THAT(disagreement(1, NAN), testing::HasSubstr("b is 1 on rank 0, but nan"));
  EXPECT_THAT(list_disagreement({1, 2}, {}), testing::HasSubstr("the number of ids is 2 on rank 0, but 0"));
  EXPECT_THAT(list_disagreement({1, 2}, {1, 5}), testing::HasSubstr("one of the ids is 2 on rank 0, but 5"));
}

}  // namespace
}  // namespace hexfree::test
