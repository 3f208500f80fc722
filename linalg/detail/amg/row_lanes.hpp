#pragma once

// Loops over the rows of a matrix in which several GPU threads, the lanes, share a row.

#include <cstdint>

#include <hexfree/core/detail/parallel.hpp>

namespace hexfree::detail {

using RowTeam = Kokkos::TeamPolicy<ExecutionSpace>::member_type;

/// The most lanes that a row can have.
inline constexpr int max_row_lanes = runs_on_host ? 1 : 32;

template <class Body>
struct RowLoop {
  Body body;
  LocalIndex rows;
  int rows_per_team;

  KOKKOS_FUNCTION void operator()(const RowTeam& team) const {
    const LocalIndex first = team.league_rank() * rows_per_team;
    const LocalIndex count = rows - first < rows_per_team ? rows - first : rows_per_team;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), [&](LocalIndex offset) { body(team, first + offset); });
  }
};

/// Queues body(team, row) for each row. All lanes of the row run it, and share its loops over a ThreadVectorRange.
/// `lanes` is a power of two.
template <class Body>
void for_each_row(const Context& context, const char* label, LocalIndex rows, int lanes, const Body& body) {
  if (rows == 0) return;
  const int team_size = runs_on_host ? 1 : 128 / lanes;
  const int rows_per_team = runs_on_host ? 64 : team_size;
  const Kokkos::TeamPolicy<ExecutionSpace> policy(context.execution_space(), (rows + rows_per_team - 1) / rows_per_team,
                                                  team_size, lanes);
  Kokkos::parallel_for(label, policy, RowLoop<Body>{body, rows, rows_per_team});
}

/// Lanes share a row until each has about four entries, or fewer while the rows alone cannot fill a GPU.
inline int lanes_for(LocalIndex rows, std::int64_t entries) {
  constexpr std::int64_t threads_of_a_gpu = 1 << 16;
  int lanes = 1;
  for (; lanes < max_row_lanes; lanes *= 2) {
    const std::int64_t threads = std::int64_t{rows} * lanes;
    if (entries <= (threads < threads_of_a_gpu ? 1 : 4) * threads) break;
  }
  return lanes;
}

}  // namespace hexfree::detail
