#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <hexfree/core/communicator.hpp>

namespace hexfree::detail {

/// Replaces each entry by its sum over all ranks. Collective.
inline void sum_over_ranks(const Communicator& comm, std::vector<double>& values) {
  constexpr std::size_t most = std::size_t{1} << 27;  // MPI counts in int.
  for (std::size_t first = 0; comm.size() > 1 && first < values.size(); first += most)
    MPI_Allreduce(MPI_IN_PLACE, &values[first], static_cast<int>(std::min(most, values.size() - first)), MPI_DOUBLE,
                  MPI_SUM, comm.get());
}

}  // namespace hexfree::detail
