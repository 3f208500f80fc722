#pragma once

#include <hexfree/fem/kernel/detail/cell/cell_team.hpp>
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

  KOKKOS_FORCEINLINE_FUNCTION FieldColumn(const Team& team, const FieldScratch<Shape>& field, const Column& column)
      : team_(team), field_{field.first + column.offset}, column_(column) {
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
        for (int d = 0; d < dim; ++d) field.gradient[c][d] = derivative(c, d, k);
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
        for (int d = 0; d < dim; ++d) set_derivative(c, d, k, field.gradient[c][d]);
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
      if constexpr (Shape::pointwise_derivatives)
        Team::template store<last>(field_.sums(c),
                                   Team::template load<last, Shape::points>(field_.sums(c)) + values_[c]);
      else
        Team::template store<last>(field_.values(c), values_[c]);
    }
  }

 private:
  /// From point k of this column to point j of the line through it along d.
  KOKKOS_FORCEINLINE_FUNCTION int neighbour(int d, int k, int j) const {
    return k * stride + (j - column_.across[d]) * (d == 0 ? 1 : Shape::width);
  }

  KOKKOS_FORCEINLINE_FUNCTION Value derivative(int c, int d, int k) const {
    if (d < Shape::derivative_arrays) return field_.derivatives(c, d)[k * stride];
    if constexpr (Shape::pointwise_derivatives) {
      if (d < last) {
        const auto& row = team_.basis().dense_derivative[column_.across[d]];
        Value sum = row[0] * field_.values(c)[neighbour(d, k, 0)];
        HEXFREE_UNROLL
        for (int j = 1; j < Shape::points; ++j) sum += row[j] * field_.values(c)[neighbour(d, k, j)];
        return sum;
      }
    }
    return slopes_[c][k];
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_derivative(int c, int d, int k, const Value& flux) {
    if (d < Shape::derivative_arrays) {
      field_.derivatives(c, d)[k * stride] = flux;
    } else if (d == last) {
      slopes_[c][k] = flux;
    } else if constexpr (Shape::pointwise_derivatives) {
      HEXFREE_UNROLL
      for (int j = 0; j < Shape::points; ++j)
        field_.sums(c)[neighbour(d, k, j)] += team_.basis().dense_derivative_back[j][column_.across[d]] * flux;
    }
  }

  const Team& team_;
  FieldScratch<Shape> field_;
  Column column_;
  Matrix<Value, components, Shape::points> values_;
  Matrix<Value, components, Shape::points> slopes_;
};

/// The columns of several fields, as one of a field with all their components.
template <class Team, class... Others>
class JoinedColumn {
  using Shape = typename Team::Shape;

 public:
  static constexpr int components = (Shape::components + ... + Others::Shape::components);
  using Field = FieldAtPoint<typename Shape::Value, Shape::dim, components>;

  KOKKOS_FORCEINLINE_FUNCTION JoinedColumn(const Column& column, const Team& team, const Others&... others)
      : first_(team, {team.scratch()}, column), rest_(column, others...) {}

  KOKKOS_FORCEINLINE_FUNCTION Field get(int k) const {
    Field field;
    copy_components<Shape::components>(first_.get(k), 0, field, 0);
    copy_components<Rest::components>(rest_.get(k), 0, field, Shape::components);
    return field;
  }

  KOKKOS_FORCEINLINE_FUNCTION void set(int k, const Field& field) {
    typename FieldColumn<Team>::Field first;
    typename Rest::Field rest;
    copy_components<Shape::components>(field, 0, first, 0);
    copy_components<Rest::components>(field, Shape::components, rest, 0);
    first_.set(k, first);
    rest_.set(k, rest);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store() {
    first_.store();
    rest_.store();
  }

 private:
  using Rest = JoinedColumn<Others...>;

  FieldColumn<Team> first_;
  Rest rest_;
};

template <class Team>
class JoinedColumn<Team> : public FieldColumn<Team> {
 public:
  static constexpr int components = Team::Shape::components;

  KOKKOS_FORCEINLINE_FUNCTION JoinedColumn(const Column& column, const Team& team)
      : FieldColumn<Team>(team, {team.scratch()}, column) {}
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
    // Adding to -0 changes no number, so the compiler drops the first addition.
    for_each_sum(field, [](Value& sum, Value&) { sum = -Value{}; });
    for_each_line([&](const Column& column, const auto& line) {
      FieldColumn<Team> own(team_, field, column);
      run_column(operation, column, line, own, FieldColumn<Team>(team_, others, column)...);
    });
    for_each_sum(field, [](Value& sum, Value& value) { value = sum; });
  }

  /// The same for the joined field of a system. `fields` has the team of each field.
  template <class Operation, class... Teams>
  KOKKOS_FORCEINLINE_FUNCTION void run_joined(const Operation& operation, const Teams&... fields) const {
    for_each_line([&](const Column& column, const auto& line) {
      JoinedColumn<Teams...> own(column, fields...);
      run_column(operation, column, line, own);
    });
  }

 private:
  /// Calls work(column, its geometry) for each column of points.
  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_line(const Work& work) const {
    with_line_geometry<Value, Number, dim, Traits>(team_.launch().geometry_kind, [&](auto line_type) {
      using Line = typename decltype(line_type)::type;
      team_.template for_each_column_of_points<Line>([&](const Column& column) { return position(column); }, work);
    });
  }

  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_sum(const FieldScratch<Shape>& field, const Work& work) {
    if constexpr (Shape::pointwise_derivatives) {
      HEXFREE_UNROLL
      for (int c = 0; c < Shape::components; ++c) {
        HEXFREE_UNROLL_IF(true)
        for (int k = 0; k < Shape::array_size; ++k) work(field.sums(c)[k], field.values(c)[k]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION LinePosition<Number> position(const Column& column) const {
    const Number* point = team_.basis().centered_point;
    return {{point[column.across[0]], point[column.across[1]]},
            column.index,
            Shape::lines,
            Shape::points_per_cell,
            team_.launch().coordinates_entry};
  }

  template <class Operation, class Line, class Own, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void run_column(const Operation& operation, const Column& column, const Line& line,
                                              Own& own, const Others&... others) const {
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
      set_lane(submitted.value, lane, Access::submitted(point).value);
      set_lane(submitted.gradient, lane, Access::submitted(point).gradient);
    }
    return submitted;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Point point_of(const PointSite<Number, dim>& site, const Field& field, int lane) {
    return Access::make_in_kernel<Point>(site, FieldAtPoint<Number, dim, Shape::components>{
                                                   get_lane(field.value, lane), get_lane(field.gradient, lane)});
  }

  const Team& team_;
};

}  // namespace hexfree::detail
