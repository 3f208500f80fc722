#include <fstream>
#include <string>
#include <vector>

#include "numbering_cases.hpp"
#include "support/testing.hpp"

namespace hexfree::test {

// Users keep vectors by DoF index. The file holds numbering_lines as commit 92b0806 gave them, and must never change.
TEST(Space, KeepsTheReleasedNumbering) {
  if (world().ranks() > 5) GTEST_SKIP() << "the release was recorded on 1 to 5 ranks";
  std::ifstream file(data_file("released_numbering.txt"));
  std::vector<std::string> released;
  for (std::string line; std::getline(file, line);) released.push_back(line);

  const std::vector<std::string> lines = numbering_lines(world(), data_file(""));

  for (const std::string& line : lines) EXPECT_THAT(released, testing::Contains(line));
}

}  // namespace hexfree::test
