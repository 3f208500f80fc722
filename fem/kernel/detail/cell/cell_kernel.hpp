#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include <hexfree/fem/kernel/detail/cell/cell_team.hpp>

namespace hexfree::detail {

/// The largest per-point data that a functor reads, in the order of the schedule with these cell ids.
struct StreamedData {
  const char* first = nullptr;
  const LocalIndex* cell_ids = nullptr;
  int bytes_per_cell = 0;
};

/// The kernel that runs a cell functor on one Launch.
template <class Shape, class Functor>
class CellKernel {
  using Number = typename Shape::Number;
  using Value = typename Shape::Value;

 public:
  CellKernel(const BasisMatrices& matrices, const Functor& functor, const StreamedData& data = {})
      : basis_(matrices), functor_(functor), data_(data) {}

  /// A copy that works on these cells and vectors.
  CellKernel with(const Launch<Number>& launch, const Number* src, Number* dst) const {
    CellKernel kernel = *this;
    kernel.launch_ = launch;
    kernel.src_ = src;
    kernel.dst_ = dst;
    return kernel;
  }

  /// The number of teams. Each has Shape::team_size threads and Shape::scratch_bytes of scratch.
  int teams() const { return TeamAssignment<Shape>::teams(launch_); }

  /// The work of one thread. `member` is a TeamMember, or has the same functions.
  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void run_thread(const Member& member) const {
    using Team = CellTeam<Shape, Member>;
    typename Team::Assignment assignment(member, launch_);
    if constexpr (!Shape::host_form) prefetch_cells(assignment, member.rank());
    if constexpr (Shape::per_cell) {
      // A thread without a cell would miss the wait in the functor.
      if (!assignment.has_cell(Shape::team_size - 1)) assignment.wait();
      Value registers[Shape::scratch_values];
      const auto scratch = scratch_array(registers, Shape::scratch_values);
      if (assignment.has_cell(member.rank())) functor_(Team(member, launch_, basis_, scratch, assignment), src_, dst_);
    } else if (assignment.has_cell(0)) {
      functor_(Team(member, launch_, basis_, team_scratch(member), assignment), src_, dst_);
    }
    assignment.finish();
  }

  /// Queues all teams as one Kokkos launch.
  void queue(const ExecutionSpace& exec) const {
    static const std::string label = "hexfree::cell_loop";
    using Bounds = Kokkos::LaunchBounds<Shape::team_size, Shape::resident_teams_on(built_multiprocessor)>;
    Kokkos::TeamPolicy<ExecutionSpace, Bounds> policy(exec, teams(), Shape::team_size, 1);
    policy.set_scratch_size(Shape::scratch_level, Kokkos::PerTeam(Shape::scratch_bytes));
    Kokkos::parallel_for(
        label, Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight), *this);
  }

  HEXFREE_FLATTEN KOKKOS_FORCEINLINE_FUNCTION void operator()(const TeamMember::KokkosMember& member) const {
    run_thread(TeamMember(member));
    if constexpr (Shape::scratch_level == 0) end_team(member);
  }

 private:
  static constexpr unsigned line_bytes = 128;

  /// A team would otherwise wait for memory three times in a row: for indices, for DoFs, and for geometry and data. So
  /// it asks at once for its own geometry and data, and for the indices of a team that starts a little later.
  template <class Assignment>
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_cells(const Assignment& assignment, unsigned thread) const {
    constexpr unsigned cells = Shape::cells_per_team < Shape::block ? Shape::block : Shape::cells_per_team;
    constexpr int rounds = Shape::per_cell ? 2 : 1;
    const unsigned first = unsigned(assignment.first_cell()) / Shape::block * Shape::block;
    const unsigned later = first + launch_.prefetch_distance;
    if (first + cells > unsigned(launch_.size)) return;
    const unsigned entries = launch_.geometry_entries;
    prefetch_lines<rounds>(launch_.geometry + std::size_t{first} * entries, cells * entries * sizeof(Number), thread);
    if (later + cells <= unsigned(launch_.size))
      prefetch_lines<1>(launch_.dof_indices + std::size_t{later} * Shape::entries_per_cell,
                        cells * Shape::entries_per_cell * sizeof(MarkedIndex), thread);
    // A functor that holds a PointData is not trivially copyable.
    if constexpr (!std::is_trivially_copyable_v<Functor>) {
      const char* start = data_.first + (launch_.cell_ids - data_.cell_ids + first) * data_.bytes_per_cell;
      const unsigned bytes = cells * data_.bytes_per_cell;
      HEXFREE_UNROLL_IF(false)
      for (unsigned byte = line_bytes * thread; byte < bytes; byte += line_bytes * Shape::team_size)
        prefetch(start + byte);
    }
  }

  /// Each thread takes at most `rounds` lines of the cache.
  template <int rounds>
  KOKKOS_FORCEINLINE_FUNCTION static void prefetch_lines(const void* start, unsigned bytes, unsigned thread) {
    HEXFREE_UNROLL
    for (int round = 0; round < rounds; ++round)
      if (const unsigned byte = line_bytes * (thread + round * Shape::team_size); byte < bytes)
        prefetch(static_cast<const char*>(start) + byte);
  }

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION static typename Shape::Scratch team_scratch(const Member& member) {
    char* bytes = static_cast<char*>(member.scratch(Shape::scratch_level, Shape::scratch_bytes));
    if constexpr (Shape::host_form) bytes += -reinterpret_cast<std::uintptr_t>(bytes) % simd_bytes;
    return scratch_array(reinterpret_cast<Value*>(bytes), Shape::scratch_values);
  }

  typename CellTeam<Shape>::Tables basis_;
  Launch<Number> launch_;
  const Number* src_ = nullptr;
  Number* dst_ = nullptr;
  Functor functor_;
  StreamedData data_;
};

}  // namespace hexfree::detail
