#pragma once

#include <hexfree/fem/kernel/detail/cell/cell_team.hpp>

namespace hexfree::detail {

/// Sum factorization in scratch: from columns of nodes to values and reference derivatives at the points, and back.
///
/// The way there interpolates along z, y and x, and then differentiates along x and y at the points. The z
/// interpolation is fused with the gather, and the z derivative with the work at the points. With fewer points than
/// nodes, each direction instead interpolates and differentiates at once. With Shape::by_planes, all sweeps along x and
/// y are one step.
template <class Team>
class Sweeps {
  using Shape = typename Team::Shape;
  using Traits = typename Shape::Traits;
  using Value = typename Shape::Value;
  using Scratch = typename Shape::Scratch;
  static constexpr int dim = Shape::dim;
  static constexpr int last = dim - 1;
  static constexpr int nodes = Shape::nodes;
  static constexpr int points = Shape::points;
  static constexpr bool there_with_derivatives = Traits::reads_gradients && !Shape::pointwise_derivatives;
  static constexpr bool back_with_derivatives = Traits::submits_gradients && !Shape::pointwise_derivatives;
  static constexpr bool has_derivative_step = !Shape::underintegrated && (dim == 3 || (dim == 2 && Shape::collocated));

 public:
  KOKKOS_FORCEINLINE_FUNCTION Sweeps(const Team& team, const FieldScratch<Shape>& field) : team_(team), field_(field) {}

  /// Takes in one column of nodal values.
  KOKKOS_FORCEINLINE_FUNCTION void start_column(const Column& column, int c, const Tensor<Value, nodes>& line) const {
    if constexpr (Shape::collocated)
      store<last>(field_.values(c) + column.offset, line);
    else
      line_to_points<last>(column.offset, c, line);
  }

  KOKKOS_FORCEINLINE_FUNCTION void evaluate() const {
    if (step_to_points<0>()) team_.barrier();
    if (step_to_points<1>()) team_.barrier();
    if (step_to_points<2>()) team_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void integrate() const {
    if (step_to_nodes<0>()) team_.barrier();
    if (step_to_nodes<1>()) team_.barrier();
    if (step_to_nodes<2>()) team_.barrier();
  }

  /// One of the three steps of `evaluate`. Returns whether it has done any work, which a barrier must follow.
  template <int step>
  KOKKOS_FORCEINLINE_FUNCTION bool step_to_points() const {
    if constexpr (Shape::by_planes) {
      constexpr bool works = step == 0 && (!Shape::collocated || there_with_derivatives);
      if constexpr (works) team_.for_each_plane([&](int offset, int c) { plane_to_points(offset, c); });
      return works;
    } else {
      constexpr bool interpolates = step < 2 && !Shape::collocated && dim > 2 - step;
      constexpr bool differentiates = step == 2 && there_with_derivatives && has_derivative_step;
      if constexpr (interpolates) to_points<1 - step>();
      if constexpr (differentiates && Shape::collocated) differentiate<0>();
      if constexpr (differentiates && dim == 3) differentiate<1>();
      return interpolates || differentiates;
    }
  }

  /// The same for `integrate`.
  template <int step>
  KOKKOS_FORCEINLINE_FUNCTION bool step_to_nodes() const {
    if constexpr (Shape::by_planes) {
      constexpr bool works = step == 0 && (!Shape::collocated || back_with_derivatives);
      if constexpr (works) team_.for_each_plane([&](int offset, int c) { plane_to_nodes(offset, c); });
      return works;
    } else {
      constexpr bool differentiates = step == 0 && back_with_derivatives && has_derivative_step;
      constexpr bool interpolates = step > 0 && !Shape::collocated && dim > step;
      if constexpr (differentiates && Shape::collocated) differentiate_back<0>();
      if constexpr (differentiates && dim == 3) differentiate_back<1>();
      if constexpr (interpolates) to_nodes<step - 1>();
      return interpolates || differentiates;
    }
  }

  /// Gives out one column of nodal results.
  KOKKOS_FORCEINLINE_FUNCTION Tensor<Value, nodes> finish_column(const Column& column, int c) const {
    if constexpr (Shape::collocated) {
      Tensor<Value, nodes> line = load<last, nodes>(field_.values(c) + column.offset);
      typename Shape::Number across = 1;
      HEXFREE_UNROLL
      for (int d = 0; d < last; ++d) {
        if constexpr (back_with_derivatives && !Shape::by_planes)
          line += load<last, nodes>(field_.derivatives(c, d) + column.offset);
        across *= team_.basis().weight[column.across[d]];
      }
      HEXFREE_UNROLL
      for (int k = 0; k < nodes; ++k) line[k] = (across * team_.basis().weight[k]) * line[k];
      return line;
    } else {
      return line_to_nodes<last>(column.offset, c);
    }
  }

 private:
  template <int direction, int n>
  KOKKOS_FORCEINLINE_FUNCTION static Tensor<Value, n> load(Scratch start) {
    return Team::template load<direction, n>(start);
  }

  template <int direction, int n>
  KOKKOS_FORCEINLINE_FUNCTION static void store(Scratch start, const Tensor<Value, n>& line) {
    Team::template store<direction>(start, line);
  }

  template <int direction, int extent, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_line(const Work& work) const {
    team_.template for_each_line<direction, extent>([&](int offset) {
      HEXFREE_UNROLL_IF(Shape::small)
      for (int c = 0; c < Shape::components; ++c) work(offset, c);
    });
  }

  template <int direction>
  KOKKOS_FORCEINLINE_FUNCTION void line_to_points(int offset, int c, const Tensor<Value, nodes>& line) const {
    const auto& basis = team_.basis();
    const Tensor<Value, points> at_points = basis.to_points * line;
    store<direction>(field_.values(c) + offset, at_points);
    if constexpr (there_with_derivatives && Shape::underintegrated) {
      store<direction>(field_.derivatives(c, direction) + offset, basis.derivative * line);
      HEXFREE_UNROLL
      for (int d = direction + 1; d < dim; ++d) {
        const Scratch earlier = field_.derivatives(c, d) + offset;
        store<direction>(earlier, basis.to_points * load<direction, nodes>(earlier));
      }
    } else if constexpr (there_with_derivatives && direction == 0 && dim > 1) {
      store<0>(field_.derivatives(c, 0) + offset, basis.derivative * at_points);
    }
  }

  template <int direction>
  KOKKOS_FORCEINLINE_FUNCTION Tensor<Value, nodes> line_to_nodes(int offset, int c) const {
    const auto& basis = team_.basis();
    Tensor<Value, points> at_points = load<direction, points>(field_.values(c) + offset);
    if constexpr (back_with_derivatives && Shape::underintegrated) {
      HEXFREE_UNROLL
      for (int d = direction + 1; d < dim; ++d) {
        const Scratch later = field_.derivatives(c, d) + offset;
        store<direction>(later, basis.to_nodes * load<direction, points>(later));
      }
      return basis.to_nodes * at_points +
             basis.derivative_back * load<direction, points>(field_.derivatives(c, direction) + offset);
    } else {
      if constexpr (back_with_derivatives && direction == 0 && dim > 1) {
        at_points += basis.derivative_back * load<0, points>(field_.derivatives(c, 0) + offset);
        if constexpr (dim == 3) at_points += load<0, points>(field_.derivatives(c, 1) + offset);
      }
      return basis.to_nodes * at_points;
    }
  }

  template <int direction>
  KOKKOS_FORCEINLINE_FUNCTION void to_points() const {
    for_each_line<direction, nodes>([&](int offset, int c) {
      line_to_points<direction>(offset, c, load<direction, nodes>(field_.values(c) + offset));
    });
  }

  template <int direction>
  KOKKOS_FORCEINLINE_FUNCTION void to_nodes() const {
    for_each_line<direction, nodes>(
        [&](int offset, int c) { store<direction>(field_.values(c) + offset, line_to_nodes<direction>(offset, c)); });
  }

  template <int direction>
  KOKKOS_FORCEINLINE_FUNCTION void differentiate() const {
    for_each_line<direction, points>([&](int offset, int c) {
      store<direction>(field_.derivatives(c, direction) + offset,
                       team_.basis().derivative * load<direction, points>(field_.values(c) + offset));
    });
  }

  template <int direction>
  KOKKOS_FORCEINLINE_FUNCTION void differentiate_back() const {
    for_each_line<direction, points>([&](int offset, int c) {
      const Scratch start = field_.derivatives(c, direction) + offset;
      store<direction>(start, team_.basis().derivative_back * load<direction, points>(start));
    });
  }

  /// Line number `line` along `direction` of the plane that starts at `start`.
  template <int direction>
  KOKKOS_FORCEINLINE_FUNCTION static Scratch in_plane(Scratch start, int line) {
    return start + line * Shape::template stride<1 - direction>;
  }

  KOKKOS_FORCEINLINE_FUNCTION void plane_to_points(int offset, int c) const {
    const auto& basis = team_.basis();
    const Scratch values = field_.values(c) + offset;
    Matrix<Value, points> plane;  // [y][x]
    HEXFREE_UNROLL
    for (int y = 0; y < nodes; ++y) {
      if constexpr (Shape::collocated)
        plane[y] = load<0, nodes>(in_plane<0>(values, y));
      else
        plane[y] = basis.to_points * load<0, nodes>(in_plane<0>(values, y));
    }
    HEXFREE_UNROLL
    for (int x = 0; x < points; ++x) {
      if constexpr (!Shape::collocated) {
        set_column(plane, x, basis.to_points * column_of<nodes>(plane, x));
        store<1>(in_plane<1>(values, x), column_of<points>(plane, x));
      }
      if constexpr (there_with_derivatives)
        store<1>(in_plane<1>(field_.derivatives(c, 1) + offset, x), basis.derivative * column_of<points>(plane, x));
    }
    if constexpr (there_with_derivatives) {
      HEXFREE_UNROLL
      for (int y = 0; y < points; ++y)
        store<0>(in_plane<0>(field_.derivatives(c, 0) + offset, y), basis.derivative * plane[y]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void plane_to_nodes(int offset, int c) const {
    const auto& basis = team_.basis();
    const Scratch values = field_.values(c) + offset;
    Matrix<Value, points> plane;  // [y][x]
    if constexpr (back_with_derivatives) {
      HEXFREE_UNROLL
      for (int y = 0; y < points; ++y)
        plane[y] = basis.derivative_back * load<0, points>(in_plane<0>(field_.derivatives(c, 0) + offset, y));
    }
    HEXFREE_UNROLL
    for (int x = 0; x < points; ++x) {
      Tensor<Value, points> line = load<1, points>(in_plane<1>(values, x));
      if constexpr (back_with_derivatives)
        line += column_of<points>(plane, x) +
                basis.derivative_back * load<1, points>(in_plane<1>(field_.derivatives(c, 1) + offset, x));
      if constexpr (Shape::collocated)
        store<1>(in_plane<1>(values, x), line);
      else
        set_column(plane, x, basis.to_nodes * line);
    }
    if constexpr (!Shape::collocated) {
      HEXFREE_UNROLL
      for (int y = 0; y < nodes; ++y) store<0>(in_plane<0>(values, y), basis.to_nodes * plane[y]);
    }
  }

  template <int n>
  KOKKOS_FORCEINLINE_FUNCTION static Tensor<Value, n> column_of(const Matrix<Value, points>& plane, int x) {
    Tensor<Value, n> line;
    HEXFREE_UNROLL
    for (int y = 0; y < n; ++y) line[y] = plane[y][x];
    return line;
  }

  template <int n>
  KOKKOS_FORCEINLINE_FUNCTION static void set_column(Matrix<Value, points>& plane, int x,
                                                     const Tensor<Value, n>& line) {
    HEXFREE_UNROLL
    for (int y = 0; y < n; ++y) plane[y][x] = line[y];
  }

  const Team& team_;
  FieldScratch<Shape> field_;
};

}  // namespace hexfree::detail
