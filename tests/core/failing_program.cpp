// A user's program under a ScopeGuard, in which something fails. Usage: failing-program WHERE
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string_view>

#include <hexfree/comm/ghost_exchange.hpp>

#include "comm/layouts.hpp"

// MPI may let the ranks wait for each other here, though few libraries do.
extern "C" int MPI_Comm_free(MPI_Comm* comm) {
  PMPI_Barrier(*comm);
  return PMPI_Comm_free(comm);
}

int main(int argc, char** argv) try {
  const hexfree::ScopeGuard guard(argc, argv);
  const std::string_view where = argv[1];
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto fail_if = [&](std::string_view place) {
    if (where == place && (rank == 0 || place == "everywhere")) throw std::runtime_error("my own failure");
  };

  fail_if("start");
  const hexfree::Context context(MPI_COMM_WORLD);
  const auto layout = hexfree::test::all_to_all_layout(context.communicator());
  hexfree::GhostExchange<double> exchange(context, layout);
  const hexfree::DeviceView<double> owned("owned", layout->owned_size());
  const hexfree::DeviceView<double> ghosts("ghosts", layout->ghost_size());
  if (rank != 0 && where == "exchange") context.communicator().sum(1);  // So rank 0 waits for their messages in vain.
  exchange.begin_update(owned);
  fail_if("exchange");
  fail_if("everywhere");
  exchange.end_update(ghosts);
  fail_if("middle");
  context.communicator().sum(1);
} catch (const std::exception& error) {
  int ended = 0;
  MPI_Finalized(&ended);
  std::fprintf(stderr, "%s, and MPI %s\n", error.what(), ended != 0 ? "has ended" : "still runs");
  return 1;
}
