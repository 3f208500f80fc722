#pragma once

#include <hexfree/fem/kernel/detail/sampling/contraction.hpp>
#include <hexfree/fem/kernel/detail/schedule/cell_layout.hpp>
#include <hexfree/fem/kernel/point.hpp>

namespace hexfree::detail {

/// Calls work(std::integral_constant<int, dim>()).
template <class Work>
void with_dimension(int dim, const Work& work) {
  if (dim == 1) work(std::integral_constant<int, 1>());
  if (dim == 2) work(std::integral_constant<int, 2>());
  if (dim == 3) work(std::integral_constant<int, 3>());
}

/// The points of a batch of cells, as a kernel sees them. Item i is point i % points of the batch's cell i / points.
struct Samples {
  LocalIndex cells = 0;
  int points = 0;
  int components = 0;
  const LocalIndex* cell_ids = nullptr;  // [cell of the batch]
  const int* material_ids = nullptr;     // [cell id]
  const double* origins = nullptr;       // [cell id][dim]
  const double* weights = nullptr;       // [point]
  const double* map = nullptr;           // [value, then each derivative][cell][dim][point]
  const double* field = nullptr;         // [value, then each derivative][cell][component][point]

  KOKKOS_FUNCTION int size() const { return cells * points; }
  /// The place in an array [part][cell][component][point] with `count` components.
  KOKKOS_FUNCTION std::size_t place(int item, int part, int component, int count) const {
    return ((std::size_t(part) * cells + item / points) * count + component) * points + item % points;
  }

  template <int dim, class Number = double>
  KOKKOS_FUNCTION PointSite<Number, dim> site(int item) const {
    const LocalIndex* cell = cell_ids + item / points;
    const double* first = map + place(item, 0, 0, dim);
    Matrix<double, dim> tangents;
    Tensor<double, dim> position;
    for (int c = 0; c < dim; ++c) {
      position[c] = origins[std::int64_t{*cell} * dim + c] + first[c * points];
      for (int r = 0; r < dim; ++r) tangents[r][c] = first[((1 + r) * cells * dim + c) * points];
    }
    const Metric<double, dim> exact = metric_of(tangents, position);
    Metric<Number, dim> metric{static_cast<Number>(exact.det), {}, {}};
    for (int c = 0; c < dim; ++c) {
      metric.coordinates[c] = static_cast<Number>(position[c]);
      for (int r = 0; r < dim; ++r) metric.adjugate[r][c] = static_cast<Number>(exact.adjugate[r][c]);
    }
    return {metric, static_cast<Number>(weights[item % points]), cell, material_ids + *cell, item % points, points};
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
class Sampler {
 public:
  /// With a `face`, the points lie on that face of each cell.
  Sampler(const CellLayout& layout, const Quadrature& rule, int face = -1);

  const Context& context() const { return layout_.context; }
  int points() const { return points_; }
  /// The most cells in a batch.
  LocalIndex capacity() const { return capacity_; }
  std::vector<CellBatch> batches() const { return layout_.batches(capacity_); }
  /// A new array for `parts` numbers at each point and component of a batch.
  Buffer<double> point_array(int parts = 1) const;

  Samples sample(const LocalIndex* cell_ids, LocalIndex count) const;
  Samples sample(const CellBatch& batch) const { return sample(layout_.cell_ids.data() + batch.first, batch.size); }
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

  const Contraction<double>& contraction() const { return contraction_; }

 private:
  /// For each direction, the values and the derivatives of a basis at the points.
  struct Tables {
    std::vector<DeviceMatrix<double>> values;
    std::vector<DeviceMatrix<double>> slopes;
  };

  void evaluate(const Tables& tables, std::int64_t arrays, const double* at_nodes, double* at_points) const;

  const CellLayout& layout_;
  int points_ = 1;
  LocalIndex capacity_ = 0;
  Tables map_tables_;
  Tables field_tables_;
  std::vector<DeviceMatrix<double>> test_tables_;
  Buffer<double> weights_;
  Buffer<double> half_cell_values_;
  Buffer<double> at_nodes_;
  Buffer<double> map_;
  Buffer<double> field_;
  Contraction<double> contraction_;
};

}  // namespace hexfree::detail
