#pragma once

#include <hexfree/fem/kernel/cell_team.hpp>
#include <hexfree/fem/kernel/point.hpp>

namespace hexfree::detail {

/// A field along one column of points. Values and derivatives along the column are in registers; the other
/// derivatives are read from scratch point by point.
template <class Team>
class FieldColumn {
  using Shape = typename Team::Shape;
  using Traits = typename Shape::Traits;
  using Value = typename Shape::Value;
  static constexpr int dim = Shape::dim;
  static constexpr int last = dim - 1;
  static constexpr int components = Shape::components;
  static constexpr int stride = Shape::template stride<last>;

 public:
  using Field = FieldAtPoint<Value, dim, components>;

  KOKKOS_FORCEINLINE_FUNCTION FieldColumn(const Team& team, const FieldScratch<Shape>& field, int offset)
      : team_(team), field_{field.first + offset} {
    if constexpr (Traits::reads_values || Traits::reads_gradients) {
      HEXFREE_UNROLL
      for (int c = 0; c < components; ++c) {
        values_[c] = Team::template load<last, Shape::points>(field_.values(c));
        if constexpr (Traits::reads_gradients && !Shape::underintegrated)
          slopes_[c] = team.basis().derivative * values_[c];
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Field get(int k) const {
    Field field{};
    HEXFREE_UNROLL
    for (int c = 0; c < components; ++c) {
      if constexpr (Traits::reads_values) field.value[c] = values_[c][k];
      if constexpr (Traits::reads_gradients) {
        HEXFREE_UNROLL
        for (int d = 0; d < dim; ++d)
          field.gradient[c][d] = d < Shape::derivative_arrays ? field_.derivatives(c, d)[k * stride] : slopes_[c][k];
      }
    }
    return field;
  }

  KOKKOS_FORCEINLINE_FUNCTION void set(int k, const Field& field) {
    HEXFREE_UNROLL
    for (int c = 0; c < components; ++c) {
      values_[c][k] = field.value[c];
      if constexpr (Traits::submits_gradients) {
        HEXFREE_UNROLL
        for (int d = 0; d < dim; ++d)
          (d < Shape::derivative_arrays ? field_.derivatives(c, d)[k * stride] : slopes_[c][k]) = field.gradient[c][d];
      }
    }
  }

  /// Call after every point is set.
  KOKKOS_FORCEINLINE_FUNCTION void store() {
    HEXFREE_UNROLL
    for (int c = 0; c < components; ++c) {
      if constexpr (Traits::submits_gradients && !Shape::underintegrated) {
        const auto from_slopes = team_.basis().derivative_back * slopes_[c];
        values_[c] = Traits::submits_values ? values_[c] + from_slopes : from_slopes;
      }
      Team::template store<last>(field_.values(c), values_[c]);
    }
  }

 private:
  const Team& team_;
  FieldScratch<Shape> field_;
  Matrix<Value, components, Shape::points> values_;
  Matrix<Value, components, Shape::points> slopes_;
};

/// Runs a pointwise operation on every point of a team's cells.
template <class Team>
class PointLoop {
  using Shape = typename Team::Shape;
  using Traits = typename Shape::Traits;
  using Number = typename Shape::Number;
  using Value = typename Shape::Value;
  using Field = typename FieldColumn<Team>::Field;
  static constexpr int dim = Shape::dim;

 public:
  using Point = QuadraturePoint<dim, Number, Traits>;

  KOKKOS_FORCEINLINE_FUNCTION explicit PointLoop(const Team& team) : team_(team) {}

  template <class Operation, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Operation& operation, const FieldScratch<Shape>& field,
                                       const Others&... others) const {
    const GeometryKind kind = team_.launch().geometry_kind;
    with_line_geometry<Value, Number, dim, Traits>(kind, [&](auto line_type) {
      team_.template for_each_column<Shape::points>([&](const Column& column) {
        const typename decltype(line_type)::type line(team_.geometry(column.slot, kind != GeometryKind::stored), position(column));
        FieldColumn<Team> own(team_, field, column.offset);
        run_column(operation, column, line, own, FieldColumn<Team>(team_, others, column.offset)...);
      });
    });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION LinePosition<Number> position(const Column& column) const {
    const Number* point = team_.basis().centered_point;
    return {{point[column.across[0]], point[column.across[1]]},
            column.index,
            Shape::lines,
            Shape::points_per_cell,
            team_.launch().coordinates_entry};
  }

  template <class Operation, class Line, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void run_column(const Operation& operation, const Column& column, const Line& line,
                                              FieldColumn<Team>& own, const Others&... others) const {
    HEXFREE_UNROLL_IF(Shape::unrolled)
    for (int k = 0; k < Shape::points; ++k) {
      const Metric<Value, dim> metric = line.at(k, team_.basis().centered_point[k]);
      const Field submitted = run_lanes(operation, column, k, metric, to_real_cell<Traits>(own.get(k), metric),
                                        to_real_cell<Traits>(others.get(k), metric)...);
      own.set(k, to_reference_cell<Traits>(submitted, metric));
    }
    own.store();
  }

  /// The operation is scalar code. On a host, the compiler joins its lanes again where it can.
  template <class Operation, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION Field run_lanes(const Operation& operation, const Column& column, int k,
                                              const Metric<Value, dim>& metric, const Field& field,
                                              const Others&... others) const {
    Number weight = team_.basis().weight[k];
    HEXFREE_UNROLL
    for (int d = 0; d + 1 < dim; ++d) weight *= team_.basis().weight[column.across[d]];

    Field submitted{};
    HEXFREE_UNROLL
    for (int lane = 0; lane < Shape::lanes; ++lane) {
      const int cell = team_.cell(column.slot) + lane;
      const PointSite<Number, dim> site{
          {get_lane(metric.det, lane), get_lane(metric.adjugate, lane), get_lane(metric.coordinates, lane)},
          weight,
          team_.launch().cell_ids + cell,
          team_.launch().material_ids + cell,
          column.index + k * Shape::lines,
          Shape::points_per_cell};
      Point point = point_of(site, field, lane);
      operation(point, static_cast<const Point&>(point_of(site, others, lane))...);
      set_lane(submitted.value, lane, point.submitted().value);
      set_lane(submitted.gradient, lane, point.submitted().gradient);
    }
    return submitted;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Point point_of(const PointSite<Number, dim>& site, const Field& field, int lane) {
    return Point(site, {get_lane(field.value, lane), get_lane(field.gradient, lane)});
  }

  const Team& team_;
};

}  // namespace hexfree::detail
