#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include <hexfree/fem/kernel/detail/sampling/contraction.hpp>
#include <hexfree/fem/kernel/detail/schedule/restriction.hpp>
#include <hexfree/fem/kernel/point.hpp>
#include <hexfree/fem/space/detail/system_dofs.hpp>

namespace hexfree::detail {

/// Calls work(std::integral_constant<int, dim>()).
template <class Work>
void with_dimension(int dim, const Work& work) {
  if (dim == 1) work(std::integral_constant<int, 1>());
  if (dim == 2) work(std::integral_constant<int, 2>());
  if (dim == 3) work(std::integral_constant<int, 3>());
}

/// One point of a rule in one cell.
struct PointPick {
  LocalIndex place;  // In the schedule.
  int point;
};

/// The points of a batch of cells, as a kernel sees them. Item i is point i % points of the batch's cell i / points.
/// With `picks`, each item is a batch's cell of one point, and lies where its pick says.
struct Samples {
  LocalIndex cells = 0;
  int points = 0;
  int components = 0;
  const LocalIndex* cell_ids = nullptr;  // [cell of the batch]
  const int* material_ids = nullptr;     // [cell id]
  CellNodes nodes{};
  const double* weights = nullptr;  // [point]
  const double* map = nullptr;      // [value, then each derivative][cell][dim][point]
  // A map of degree 1 is evaluated where it is needed, which costs less than reading it. Then `map` is null.
  const double* reference = nullptr;  // [dim][point]
  const double* field = nullptr;      // [value, then each derivative][cell][component][point]
  int* asked_for_index = nullptr;     // See PointSite.
  const PointPick* picks = nullptr;   // [item]
  int points_of_rule = 0;             // In one cell.

  KOKKOS_FUNCTION int size() const { return cells * points; }
  /// The place in an array [part][cell][component][point] with `count` components.
  KOKKOS_FUNCTION std::size_t place(int item, int part, int component, int count) const {
    return ((std::size_t(part) * cells + item / points) * count + component) * points + item % points;
  }

  /// The value and the derivatives at a point of the function with these 2^dim values at the corners.
  template <int dim>
  KOKKOS_FORCEINLINE_FUNCTION Tensor<double, 1 + dim> multilinear(const double* values, int point) const {
    Tensor<double, 1 + dim> result;
    if constexpr (dim == 0) {
      result[0] = values[0];
    } else {
      const Tensor<double, dim> lower = multilinear<dim - 1>(values, point);
      const Tensor<double, dim> upper = multilinear<dim - 1>(values + (1 << (dim - 1)), point);
      const double x = reference[(dim - 1) * points_of_rule + point];
      HEXFREE_UNROLL
      for (int part = 0; part < dim; ++part) result[part] = lower[part] + x * (upper[part] - lower[part]);
      result[dim] = upper[0] - lower[0];
    }
    return result;
  }

  template <int dim, class Number = double>
  KOKKOS_FORCEINLINE_FUNCTION PointSite<Number, dim> site(int item) const {
    const LocalIndex* cell = cell_ids + (picks != nullptr ? picks[item].place : item / points);
    const int point = picks != nullptr ? picks[item].point : item % points;
    Matrix<double, dim> tangents;
    Tensor<double, dim> position;
    HEXFREE_UNROLL
    for (int c = 0; c < dim; ++c) {
      Tensor<double, 1 + dim> parts;
      if (map == nullptr) {
        double corners[1 << dim];
        nodes.corners<dim>(*cell, c, corners);
        parts = multilinear<dim>(corners, point);
      } else {
        for (int part = 0; part <= dim; ++part) parts[part] = map[place(item, part, c, dim)];
      }
      position[c] = nodes.origin(*cell, c) + parts[0];
      for (int r = 0; r < dim; ++r) tangents[r][c] = parts[1 + r];
    }
    const Metric<double, dim> exact = metric_of(tangents, position);
    Metric<Number, dim> metric{static_cast<Number>(exact.det), {}, {}};
    for (int c = 0; c < dim; ++c) {
      metric.coordinates[c] = static_cast<Number>(position[c]);
      for (int r = 0; r < dim; ++r) metric.adjugate[r][c] = static_cast<Number>(exact.adjugate[r][c]);
    }
    return {metric,         static_cast<Number>(weights[point]), cell, material_ids + *cell, point, points_of_rule,
            asked_for_index};
  }

  /// With its gradient on the reference cell.
  template <int dim, int count>
  KOKKOS_FUNCTION FieldAtPoint<double, dim, count> field_at(int item) const {
    FieldAtPoint<double, dim, count> result;
    for (int c = 0; c < count; ++c) {
      result.value[c] = field[place(item, 0, c, count)];
      for (int d = 0; d < dim; ++d) result.gradient[c][d] = field[place(item, 1 + d, c, count)];
    }
    return result;
  }
};

/// Evaluates the cells' maps and fields at the points of any rule, and tests values there with the basis. It works in
/// double, a batch of cells at a time, with the degree given at run time. Each result holds until the next of its kind.
/// It evaluates the joined field of a system, but tests only with the basis of a single field.
class Sampler {
 public:
  /// With a `face`, the points lie on that face of each cell.
  Sampler(const Restriction& restriction, const Quadrature& rule, int face = -1);

  const Context& context() const { return restriction_.context(); }
  int points() const { return points_; }
  /// The most cells in a batch.
  LocalIndex capacity() const { return capacity_; }
  std::vector<CellBatch> batches() const { return restriction_.schedule->batches(capacity_); }
  /// A new array for `parts` numbers at each point and component of a batch.
  Buffer<double> point_array(int parts = 1) const;

  Samples sample(const LocalIndex* cell_ids, LocalIndex count) const;
  Samples sample(const CellBatch& batch) const {
    return sample(restriction_.schedule->cell_ids.data() + batch.first, batch.size);
  }
  /// Single points. `map` is their Samples::map, and may be null for cells of degree 1.
  Samples sample(const PointPick* picks, LocalIndex count, const double* map) const;
  /// That array, or an empty one for cells of degree 1.
  Buffer<double> map_at(const PointPick* picks, LocalIndex count) const;
  /// With the field of `src`, whose ghosts and constrained entries count as they are.
  template <Real Number>
  Samples sample(const CellBatch& batch, const Number* src) const;

  /// Adds the sums of at_points[cell][component][point] times each basis function to the entries of `dst` whose
  /// indices have none of the marks in `skip`.
  template <Real Number>
  void integrate(const CellBatch& batch, const double* at_points, Number* dst, MarkedIndex skip) const;
  /// The same for values at the nodes, [cell][component][node].
  template <Real Number>
  void scatter(const CellBatch& batch, double* at_nodes, Number* dst, MarkedIndex skip) const;

 private:
  /// For each direction, the values and the derivatives of a basis at the points.
  struct Tables {
    std::vector<DeviceMatrix<double>> values;
    std::vector<DeviceMatrix<double>> slopes;
  };

  /// What sum factorization needs. Many uses need none, so it is made at the first that does.
  struct Workspace {
    Tables map_tables;
    Tables field_tables;
    std::vector<DeviceMatrix<double>> test_tables;
    Buffer<double> at_nodes;
    Buffer<double> map;  // Empty for cells of degree 1.
    Contraction<double> contraction;
    std::optional<NodalValues> of_system;
  };

  const Workspace& workspace() const;
  Samples without_map(const LocalIndex* cell_ids, LocalIndex count) const;
  void evaluate(const Tables& tables, std::int64_t arrays, double* at_points) const;
  template <bool transposed>
  void resolve_hanging_nodes(const CellBatch& batch, double* at_nodes) const;

  const Restriction& restriction_;
  const DeviceMaps& maps_;
  std::vector<std::vector<double>> points_along_;  // [direction]
  int points_ = 1;
  int numbers_per_cell_ = 0;  // The most that one step of sum factorization gives.
  LocalIndex capacity_ = 0;
  Buffer<double> weights_and_points_;  // [weight, then each reference coordinate][point]
  Buffer<double> half_cell_values_;
  mutable Buffer<double> field_;
  mutable std::optional<Workspace> workspace_;
};

}  // namespace hexfree::detail
