#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <hexfree/core/context.hpp>
#include <hexfree/core/detail/host_memory.hpp>

#include "support/testing.hpp"

namespace hexfree::test {
namespace {

using detail::MemoryPool;
using testing::ElementsAre;
using testing::HasSubstr;

/// What is available in each pool of a machine with these files, and with 1,024,000 bytes free.
std::vector<double> available_with(std::map<std::string, std::string> files) {
  const std::string root = scratch_file(detail::join("machine-", world().rank()));
  std::filesystem::remove_all(root);
  files["/proc/meminfo"] = "MemTotal: 4000 kB\nMemAvailable: 900 kB\nSwapFree: 100 kB\n";
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  }
  std::vector<double> bytes;
  for (const MemoryPool& pool : detail::memory_pools_under(root)) bytes.push_back(pool.available);
  return bytes;
}

TEST(HostMemory, SeesEveryEnclosingControlGroupOfVersion2) {
  const auto available = available_with({
      {"/proc/self/cgroup", "0::/slurm/job/step/task\n"},
      {"/proc/self/mountinfo", "1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 0:2 / /groups rw shared:4 - cgroup2 none rw\n"},
      {"/groups/slurm/job/step/task/memory.max", "max\n"},
      {"/groups/slurm/job/step/memory.max", "9000\n"},
      {"/groups/slurm/job/memory.max", "5000\n"},
      {"/groups/slurm/job/memory.stat", "anon 1000\nfile 3000\nshmem 200\n"},
      {"/groups/slurm/other_job/memory.max", "10\n"},
  });

  EXPECT_THAT(available, ElementsAre(1024000, 9000, 3800));
}

TEST(HostMemory, SeesEveryEnclosingControlGroupOfVersion1) {
  const auto available = available_with({
      {"/proc/self/cgroup", "5:cpu,cpuacct:/elsewhere\n4:memory:/job/task\n0::/\n"},
      {"/proc/self/mountinfo",
       "2 1 0:2 / /cpu rw - cgroup cgroup rw,cpu,cpuacct\n3 1 0:3 / /memory rw - cgroup cgroup rw,memory\n"},
      {"/memory/job/task/memory.limit_in_bytes", "9223372036854771712\n"},
      {"/memory/job/memory.limit_in_bytes", "5000\n"},
      {"/memory/job/memory.stat", "rss 1\ntotal_cache 3000\ntotal_rss 1000\ntotal_shmem 200\n"},
  });

  EXPECT_THAT(available, ElementsAre(1024000, 3800));
}

TEST(HostMemory, SeesTheControlGroupOfAContainer) {
  for (const std::string top : {"/", "/docker/abc"}) {
    const auto available = available_with({
        {"/proc/self/cgroup", "0::" + top + "\n"},
        {"/proc/self/mountinfo", "2 1 0:2 " + top + " /groups rw - cgroup2 none rw\n"},
        {"/groups/memory.max", "5000\n"},
    });

    EXPECT_THAT(available, ElementsAre(1024000, 5000));
  }
}

// The tests run on one node.
TEST(HostMemory, AddsTheNeedsOfTheRanksThatShareAPool) {
  const auto verdict = [](double bytes, const MemoryPool& pool) {
    return error_of([&] {
      detail::require_host_bytes(world().communicator(), "f", "it", bytes, [&] { return std::vector{pool}; });
    });
  };
  const double all = 4e7 * world().ranks();

  EXPECT_EQ(verdict(4e7, {7, all}), "no error");
  EXPECT_THAT(verdict(4e7, {7, all - 1}),
              HasSubstr(detail::join(40000000 * world().ranks(), " on the ", world().ranks())));
  EXPECT_EQ(verdict(world().rank() == 0 ? 4e7 : 0, {7, 4e7}), "no error");
  EXPECT_EQ(verdict(4e7, {7U + world().rank(), 4e7}), "no error");
}

TEST(HostMemory, ClaimsAnArrayUntilTheOtherRanksHaveTakenTheRest) {
  if (world().ranks() == 1) GTEST_SKIP() << "one rank has the node to itself";
  std::vector<char> array(40'000'000);
  const auto claim = [&](double available, double taken_in_each_step) {
    std::fill(array.begin(), array.end(), 1);
    return error_of([&] {
      detail::claim_host_pages(world().communicator(), "it", array.data(), array.size(), [&] {
        return std::vector<MemoryPool>{{0, available -= taken_in_each_step}};
      });
    });
  };
  const std::size_t last_page = (array.size() - 1) / 4096 * 4096;

  EXPECT_EQ(claim(4e7 * world().ranks(), 0), "no error");
  EXPECT_EQ(array[0], 1);  // With room for all, the first touch is left to the threads that use the array.
  EXPECT_EQ(claim(7e7, 0), "no error");
  EXPECT_EQ(array[last_page], 0);
  EXPECT_THAT(claim(8e7, 1e7), HasSubstr("ranks of its node leave it"));
  EXPECT_EQ(array[0], 0);
  EXPECT_EQ(array[last_page], 1);
}

}  // namespace
}  // namespace hexfree::test
