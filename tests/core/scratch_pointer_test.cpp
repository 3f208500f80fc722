#include <hexfree/core/detail/scratch_pointer.hpp>

#include "support/testing.hpp"

namespace hexfree::test {

TEST(CheckedPointer, KeepsItsPlaceInAPart) {
  int entries[] = {10, 11, 12, 13, 14, 15};

  const auto pointer = (detail::CheckedPointer<int>(entries, 6) + 1).in_part(2, 3);

  EXPECT_EQ(pointer[-1], 12);
  EXPECT_EQ(pointer[1], 14);
}

TEST(CheckedPointer, AbortsOutsideItsPart) {
  if (world().ranks() > 1) GTEST_SKIP() << "A rank must not fork.";
  int entries[6] = {};

  const auto pointer = (detail::CheckedPointer<int>(entries, 6) + 1).in_part(2, 3);

  EXPECT_DEATH(pointer[2] = 1, "index lies outside");
  EXPECT_DEATH(pointer[-2] = 1, "index lies outside");
  EXPECT_DEATH(pointer.in_part(1, 3), "part lies outside");
}

}  // namespace hexfree::test
