#include <sys/resource.h>

#include <array>
#include <fstream>
#include <string>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/comm/detail/routing.hpp>
#include <hexfree/core/context.hpp>

#include "support/testing.hpp"

namespace hexfree::test {
namespace {

/// Leaves the last rank 30 MB of address space.
class LittleMemory {
 public:
  LittleMemory() {
    getrlimit(RLIMIT_AS, &before_);
    if (world().rank() != world().ranks() - 1) return;
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmSize:";) {
    }
    rlim_t kibibytes = 0;
    status >> kibibytes;
    const rlimit little{kibibytes * 1024 + 30'000'000, before_.rlim_max};
    setrlimit(RLIMIT_AS, &little);
  }
  ~LittleMemory() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

TEST(SetUpMessages, ThatOneRankCannotHoldAreAnErrorOnAllRanks) {
  const Communicator& comm = world().communicator();
  const GlobalIndex count = comm.rank() == 0 ? 100 : 0;
  const std::vector<std::array<char, 1'000'000>> records(count);
  const detail::Routing to_last(comm, std::vector<int>(count, comm.size() - 1));
  const detail::Routing from_last(comm, std::vector<int>(comm.rank() == comm.size() - 1 ? 100 : 0, 0));
  const detail::RangeFetch fetch(comm, {100 - count, 100}, {0, comm.rank() == comm.size() - 1 ? 100 : 0});

  const LittleMemory little;

  EXPECT_THAT(error_of([&] { to_last.send(records); }), testing::HasSubstr("host memory"));
  EXPECT_THAT(error_of([&] { from_last.reply(records); }), testing::HasSubstr("host memory"));
  EXPECT_THAT(error_of([&] { detail::gather_lists(comm, records); }), testing::HasSubstr("host memory"));
  EXPECT_THAT(error_of([&] { fetch(records); }), testing::HasSubstr("host memory"));
}

}  // namespace
}  // namespace hexfree::test
