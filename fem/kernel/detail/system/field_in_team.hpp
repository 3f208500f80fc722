#pragma once

#include <hexfree/fem/kernel/detail/cell/dof_access.hpp>
#include <hexfree/fem/kernel/detail/cell/sweeps.hpp>

namespace hexfree::detail {

/// One field of a system in a team. All fields take each step of the gather before any takes the next, so a
/// GPU's thread waits for memory once for each step, and not once for each field.
template <class Team>
class FieldInTeam {
  using Shape = typename Team::Shape;
  using Number = typename Shape::Number;
  using Access = DofAccess<Team>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit FieldInTeam(const Team& team) : team_(team) {}

  KOKKOS_FORCEINLINE_FUNCTION const Team& team() const { return team_; }
  KOKKOS_FORCEINLINE_FUNCTION Sweeps<Team> sweeps() const { return {team_, {team_.scratch()}}; }

  KOKKOS_FORCEINLINE_FUNCTION void load_indices() {
    if constexpr (Shape::cooperative) indices_ = access().own_indices();
  }

  /// A thread without a column reads entry 0, since a branch here would make it wait for each field in turn.
  KOKKOS_FORCEINLINE_FUNCTION void load_values(const Number* src) {
    if constexpr (Shape::cooperative) {
      HEXFREE_UNROLL
      for (int c = 0; c < Shape::components; ++c) {
        HEXFREE_UNROLL
        for (int k = 0; k < Shape::nodes; ++k)
          lines_[c][k] = Launch<Number>::read(src, indices_.at[c][k], team_.launch().read_marks);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void read(const Number* src) const {
    const auto start = [&](const Column& column, int c, const auto& line) { sweeps().start_column(column, c, line); };
    if constexpr (Shape::cooperative)
      access().read_lines([&](const Column& /*column*/, int c) { return lines_[c]; }, start);
    else
      access().read(src, team_.launch().read_marks, start);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(Number* dst) const {
    access().write(dst, [&](const Column& column, int c) { return sweeps().finish_column(column, c); });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Access access() const { return {team_, {team_.scratch()}}; }

  Team team_;
  typename Access::OwnIndices indices_{};
  typename Access::Line lines_[Shape::components]{};
};

}  // namespace hexfree::detail
