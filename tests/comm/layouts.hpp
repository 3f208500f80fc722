#pragma once

#include <memory>
#include <vector>

#include <hexfree/comm/partitioner.hpp>

namespace hexfree::test {

/// Rank r owns `base` + r entries. It holds the first and the last entry of each other rank, in falling order.
inline std::shared_ptr<const Partitioner> all_to_all_layout(const Communicator& comm, GlobalIndex base = 5) {
  const auto start = [&](GlobalIndex rank) { return rank * base + rank * (rank - 1) / 2; };
  std::vector<GlobalIndex> ghosts;
  for (int other = comm.size() - 1; other >= 0; --other)
    if (other != comm.rank()) ghosts.insert(ghosts.end(), {start(other + 1) - 1, start(other)});
  return std::make_shared<const Partitioner>(comm, base + comm.rank(), ghosts);
}

}  // namespace hexfree::test
