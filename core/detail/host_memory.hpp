#pragma once

// Linux grants memory that it does not have, and kills the process that touches it. These functions throw instead.
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/core/communicator.hpp>

namespace hexfree::detail {

/// Memory that the processes of a node may share: the machine's, or that of a control group with a limit.
struct MemoryPool {
  std::uint64_t id = 0;  // The same for all processes of a node that draw on the pool.
  double available = 0;  // In bytes.
};

/// The machine, and this process's control groups of version 1 and 2 with all that enclose them.
std::vector<MemoryPool> memory_pools();

/// The same from the /proc and /sys under another root, for tests.
std::vector<MemoryPool> memory_pools_under(const std::string& root);

using PoolReader = std::function<std::vector<MemoryPool>()>;

/// The bytes that this process can still get: the least that its pools and its own limits allow.
double available_host_bytes();

/// Throws an Error of `function` if `what` needs more than is available. It counts no other rank, so it is for work
/// that one rank does alone, or that is not collective.
void require_host_bytes(std::string_view function, std::string_view what, double bytes);

/// Throws an Error of `function` on all ranks if a pool cannot give all its ranks their `bytes`. Collective.
void require_host_bytes(const Communicator& communicator, std::string_view function, std::string_view what,
                        double bytes, const PoolReader& pools = memory_pools);

/// Guards a new array while the other ranks of the node may be allocating theirs, with no message. Unless there is room
/// for one such array on each of them, it touches the pages step by step. Each rank thus sees what the others have
/// taken, and throws an Error once the rest does not fit.
void claim_host_pages(const Communicator& communicator, std::string_view what, void* array, std::size_t bytes,
                      const PoolReader& pools = memory_pools);

}  // namespace hexfree::detail
