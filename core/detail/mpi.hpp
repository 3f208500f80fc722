#pragma once

// What hexfree needs of MPI beyond the public Communicator.
#include <mpi.h>

#include <chrono>
#include <memory>
#include <span>
#include <string_view>
#include <thread>

#include <hexfree/core/communicator.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree::detail {

/// What the copies of a Communicator share.
struct Ranks {
  std::shared_ptr<const MPI_Comm> comm;
  int node = 0;           // The lowest rank that shares this rank's memory.
  int ranks_on_node = 1;  // This one included.
  std::shared_ptr<const MPI_Comm> channel_comm;
  int channel_tags = 0;  // Those of channel_comm that have been given out.
};

/// Two tags that nothing else uses on this communicator, so that messages with them meet no others.
struct Channel {
  std::shared_ptr<const MPI_Comm> comm;
  int first_tag = 0;
};

/// Thousands of channels share one duplicate, since an MPI may have as few as 2048 communicators. Collective.
Channel open_channel(const Communicator& communicator);

/// Throws an Error of `function` unless the MPI call has succeeded. It is for the calls whose errors do not go to the
/// handler of one of hexfree's duplicates, and so may return.
void check_mpi(std::string_view function, std::string_view call, int code);

inline bool mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

/// Waits for the requests, but no longer than that. It is for a rank that cannot know whether the others will come.
inline bool complete_within(std::span<MPI_Request> requests, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (int complete = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    if (MPI_Testall(static_cast<int>(requests.size()), requests.data(), &complete, MPI_STATUSES_IGNORE) != MPI_SUCCESS)
      return false;
    if (complete != 0 || std::chrono::steady_clock::now() > deadline) return complete != 0;
  }
}

}  // namespace hexfree::detail
