#pragma once

#include <hexfree/core/detail/team_sync.hpp>
#include <hexfree/fem/kernel/detail/cell/launch.hpp>

namespace hexfree::detail {

/// Which cells of a launch a team takes, and when it may add to the result. chunk_order.hpp has the scheme.
/// All threads of the team make each call.
template <class Number, int cells_per_chunk, int cells_per_team, int team_size, class Member>
class SizedTeamAssignment {
  static constexpr unsigned teams_per_chunk = (cells_per_chunk + cells_per_team - 1) / cells_per_team;

 public:
  static int teams(const Launch<Number>& launch) {
    return launch.order.chunks != nullptr ? launch.order.size * static_cast<int>(teams_per_chunk)
                                          : (launch.size + cells_per_team - 1) / cells_per_team;
  }

  KOKKOS_FORCEINLINE_FUNCTION SizedTeamAssignment(const Member& member, const Launch<Number>& launch)
      : member_(member), order_(launch.order) {
    CellChunk chunk{0, launch.size, launch.first_irregular, 0};
    unsigned team = member.team();
    if (is_ordered()) {
      team = member.starting_place(order_.started);
      chunk_ = team / teams_per_chunk;
      team %= teams_per_chunk;
      chunk = order_.chunks[chunk_];
      early_predecessor_ = predecessor(member.rank());
    }
    const int before = static_cast<int>(team) * cells_per_team;
    first_cell_ = chunk.first + before;
    cells_ = chunk.size - before;
    irregular_ = chunk.regular < chunk.size && before + cells_per_team > chunk.regular;
  }

  /// The team's first place in the launch.
  KOKKOS_FORCEINLINE_FUNCTION int first_cell() const { return first_cell_; }
  /// Whether the team has a cell number `k`, for k below cells_per_team.
  KOKKOS_FORCEINLINE_FUNCTION bool has_cell(int k) const { return k < cells_; }
  /// Whether one of them may have hanging nodes or list a DoF twice.
  KOKKOS_FORCEINLINE_FUNCTION bool is_irregular() const { return irregular_; }

  /// Returns once the predecessors have added their parts.
  KOKKOS_FORCEINLINE_FUNCTION void wait() {
    if (waited_) return;
    waited_ = true;
    if (!is_ordered()) return;
    bool in_vain = false;
    // Each thread's list ends with its first -1.
    HEXFREE_UNROLL_IF(false)
    for (int k = member_.rank(), chunk = early_predecessor_; chunk >= 0; chunk = predecessor(k += team_size))
      in_vain |= !member_.await_count(order_.finished + chunk, teams_per_chunk);
    member_.end_waits(in_vain);
  }

  /// Lets the successors add theirs.
  KOKKOS_FORCEINLINE_FUNCTION void finish() {
    wait();  // Successors rely on it even if the team has added nothing.
    if (!is_ordered()) return;
    member_.barrier();
    if (member_.rank() == 0) member_.release_count(order_.finished + chunk_);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool is_ordered() const { return order_.chunks != nullptr; }

  KOKKOS_FORCEINLINE_FUNCTION LocalIndex predecessor(int k) const {
    return k < order_.width ? order_.predecessors[std::size_t{chunk_} * unsigned(order_.width) + k] : -1;
  }

  const Member& member_;
  const LaunchOrder& order_;
  unsigned chunk_ = 0;
  LocalIndex early_predecessor_ = -1;  // The first that this thread waits for. It is read long before it is needed.
  int first_cell_ = 0;
  int cells_ = 0;  // From there to the end of the chunk.
  bool irregular_ = false;
  bool waited_ = false;
};

/// The fields of a system differ in their shapes, but share one assignment.
template <class Shape, class Member = TeamMember>
using TeamAssignment = SizedTeamAssignment<typename Shape::Number, Shape::cells_per_chunk, Shape::cells_per_team,
                                           Shape::team_size, Member>;

}  // namespace hexfree::detail
