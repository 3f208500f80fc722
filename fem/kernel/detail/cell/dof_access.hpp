#pragma once

#include <hexfree/fem/kernel/detail/cell/cell_team.hpp>

namespace hexfree::detail {

/// Moves a field between a vector and a team's cells, one column of nodes at a time, and resolves hanging nodes.
/// Columns of regular cells pass straight through registers. Those of irregular cells rest in scratch on the way.
template <class Team>
class DofAccess {
  using Shape = typename Team::Shape;
  using Number = typename Shape::Number;
  using Value = typename Shape::Value;
  using Scratch = typename Shape::Scratch;
  static constexpr int dim = Shape::dim;
  static constexpr int last = dim - 1;
  static constexpr int nodes = Shape::nodes;
  static constexpr int columns = Shape::nodes_per_cell / nodes;

 public:
  using Line = Tensor<Value, nodes>;
  struct OwnIndices {
    MarkedIndex at[Shape::components][nodes];
  };

  KOKKOS_FORCEINLINE_FUNCTION DofAccess(const Team& team, const FieldScratch<Shape>& field)
      : team_(team), field_(field) {}

  /// Calls consume(column, component, line) for each column of nodes.
  template <class Consume>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Number* src, MarkedIndex marks, const Consume& consume) const {
    read_lines([&](const Column& column, int c) { return gather(src, marks, column, c); }, consume);
  }

  /// The indices of this thread's column in a cooperative team, or zeros if it has none.
  KOKKOS_FORCEINLINE_FUNCTION OwnIndices own_indices() const {
    OwnIndices own{};
    for_each_column([&](const Column& column, int c) {
      const MarkedIndex* index = indices(team_.launch().dof_indices, column, c);
      HEXFREE_UNROLL
      for (int k = 0; k < nodes; ++k) own.at[c][k] = index[k * columns * Shape::block];
    });
    return own;
  }

  /// As `read`, with the values from line_of(column, component).
  template <class LineOf, class Consume>
  KOKKOS_FORCEINLINE_FUNCTION void read_lines(const LineOf& line_of, const Consume& consume) const {
    const bool irregular = dim > 1 && team_.is_irregular();
    for_each_column([&](const Column& column, int c) {
      const Line line = line_of(column, c);
      if (irregular || !Shape::cooperative)
        Team::template store<last>(field_.values(c) + column.offset, line);
      else
        consume(column, c, line);
    });
    if (irregular) interpolate_hanging_nodes<false>();
    if (irregular || !Shape::cooperative)
      for_each_column([&](const Column& column, int c) { consume(column, c, resting(column, c)); });
  }

  /// Adds produce(column, component) to the vector, for each column of nodes.
  template <class Produce>
  KOKKOS_FORCEINLINE_FUNCTION void write(Number* dst, const Produce& produce) const {
    const bool irregular = team_.is_irregular();
    if (irregular || !Shape::cooperative)
      for_each_column([&](const Column& column, int c) {
        Team::template store<last>(field_.values(c) + column.offset, produce(column, c));
      });
    if (irregular) interpolate_hanging_nodes<true>();
    const auto result = [&](const Column& column, int c) {
      return irregular || !Shape::cooperative ? resting(column, c) : produce(column, c);
    };
    if (Shape::cooperative && irregular && team_.launch().repeats_dofs)
      write_with_one_thread_per_cell(dst);
    else if constexpr (Shape::unrolled && !Shape::host_form)
      write_from_registers(dst, result);
    else
      write_column_by_column(dst, result);
  }

 private:
  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_column(const Work& work) const {
    team_.template for_each_column<nodes>([&](const Column& column) {
      HEXFREE_UNROLL_IF(Shape::unrolled)
      for (int c = 0; c < Shape::components; ++c) work(column, c);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION Line resting(const Column& column, int c) const {
    return Team::template load<last, nodes>(field_.values(c) + column.offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION const MarkedIndex* indices(const MarkedIndex* array, const Column& column, int c) const {
    return team_.indices(array, column.slot) + (c * Shape::nodes_per_cell + column.index) * Shape::block;
  }

  KOKKOS_FORCEINLINE_FUNCTION Line gather(const Number* src, MarkedIndex marks, const Column& column, int c) const {
    const MarkedIndex* index = indices(team_.launch().dof_indices, column, c);
    Line line;
    HEXFREE_UNROLL_IF(true)
    for (int k = 0; k < nodes; ++k)
      line[k] = from_lanes<Value>(
          [&](int lane) { return Launch<Number>::read(src, index[k * columns * Shape::block + lane], marks); });
    return line;
  }

  /// All loads come first. The compiler may not move one past a store, and other teams wait for the stores.
  template <class Result>
  KOKKOS_FORCEINLINE_FUNCTION void write_from_registers(Number* dst, const Result& result) const {
    constexpr int held = Shape::cooperative ? 1 : columns;
    Line lines[held][Shape::components];
    MarkedIndex targets[held][Shape::components][nodes];
    for_each_column([&](const Column& column, int c) {
      const MarkedIndex* index = indices(team_.launch().result_indices, column, c);
      HEXFREE_UNROLL
      for (int k = 0; k < nodes; ++k) targets[column.index % held][c][k] = index[k * columns * Shape::block];
      lines[column.index % held][c] = result(column, c);
    });
    team_.assignment().wait();
    for_each_column([&](const Column& column, int c) {
      HEXFREE_UNROLL
      for (int k = 0; k < nodes; ++k)
        team_.write(dst, targets[column.index % held][c][k], lines[column.index % held][c][k]);
    });
  }

  template <class Result>
  KOKKOS_FORCEINLINE_FUNCTION void write_column_by_column(Number* dst, const Result& result) const {
    team_.assignment().wait();
    for_each_column([&](const Column& column, int c) {
      const MarkedIndex* index = indices(team_.launch().result_indices, column, c);
      const Line line = result(column, c);
      HEXFREE_UNROLL_IF(true)
      for (int k = 0; k < nodes; ++k) {
        HEXFREE_UNROLL
        for (int lane = 0; lane < Shape::lanes; ++lane)
          team_.write(dst, index[k * columns * Shape::block + lane], get_lane(line[k], lane));
      }
    });
  }

  /// Keeps the order of the sums fixed where a cell lists a DoF twice.
  KOKKOS_FORCEINLINE_FUNCTION void write_with_one_thread_per_cell(Number* dst) const {
    team_.assignment().wait();
    team_.template for_each_column<1>([&](const Column& corner) {
      HEXFREE_UNROLL_IF(false)
      for (int entry = 0; entry < Shape::components * Shape::nodes_per_cell; ++entry) {
        const int node = entry % Shape::nodes_per_cell;
        const int offset = (node % columns % nodes + node % columns / nodes * Shape::width) * Shape::step_in_slab +
                           node / columns * Shape::template stride<last>;
        team_.write(dst, team_.indices(team_.launch().result_indices, corner.slot)[entry * Shape::block],
                    get_lane(field_.values(entry / Shape::nodes_per_cell)[corner.offset + offset], 0));
      }
    });
  }

  /// Each hanging line goes from the parent's nodes to those of the cell's half, one direction after another.
  template <bool transposed>
  KOKKOS_FORCEINLINE_FUNCTION void interpolate_hanging_nodes() const {
    team_.barrier();
    if constexpr (dim > 1) {
      interpolate_along<(transposed ? last : 0), transposed>();
      if constexpr (dim == 3) interpolate_along<1, transposed>();
      interpolate_along<(transposed ? 0 : last), transposed>();
    }
  }

  template <int direction, bool transposed>
  KOKKOS_FORCEINLINE_FUNCTION void interpolate_along() const {
    constexpr int first_stride = Shape::template stride<(direction == 0 ? 1 : 0)>;
    constexpr int second_stride = Shape::template stride<(direction == 2 ? 1 : last)>;
    for_each_column([&](const Column& column, int c) {
      const int i = column.across[0];
      const int j = column.across[1];
      const Scratch start = field_.values(c) + column.slot * Shape::slot_stride + i * first_stride + j * second_stride;
      HEXFREE_UNROLL_IF(true)
      for (int lane = 0; lane < Shape::lanes; ++lane) {
        const HangingCode code = team_.launch().hanging_codes[team_.cell(column.slot) + lane];
        if (line_hangs(code, dim, Shape::degree, direction, i, j))
          interpolate_line<Shape::template stride<direction>, transposed>(start, lane, code >> direction & 1);
      }
    });
    team_.barrier();
  }

  template <int stride, bool transposed>
  KOKKOS_FORCEINLINE_FUNCTION void interpolate_line(Scratch start, int lane, int half) const {
    Number line[nodes];
    HEXFREE_UNROLL_IF(true)
    for (int j = 0; j < nodes; ++j) line[j] = get_lane(start[j * stride], lane);
    interpolate_to_half<nodes, transposed>(team_.basis().to_lower_half, nodes, half != 0, line);
    HEXFREE_UNROLL_IF(true)
    for (int i = 0; i < nodes; ++i) set_lane(start[i * stride], lane, line[i]);
  }

  const Team& team_;
  FieldScratch<Shape> field_;
};

}  // namespace hexfree::detail
