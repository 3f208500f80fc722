#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>

#include <hexfree/fem/element/detail/basis_matrices.hpp>
#include <hexfree/fem/kernel/detail/cell/tuning.hpp>

namespace hexfree::detail {
namespace {

void copy_cell_maps(const CellLayout& layout, const LocalIndex* cell_ids, LocalIndex count, double* out) {
  const int numbers = layout.maps->dim * power(layout.maps->degree + 1, layout.maps->dim);
  const double* offsets = layout.maps->offsets.data();
  Kokkos::parallel_for(
      "hexfree::sampler::maps", index_range(layout.context.execution_space(), count * numbers),
      KOKKOS_LAMBDA(int k) { out[k] = offsets[std::int64_t{cell_ids[k / numbers]} * numbers + k % numbers]; });
}

template <class Number>
void gather_batch(const CellLayout& layout, const CellBatch& batch, const Number* src, double* out) {
  const BatchIndices indices(layout, batch);
  Kokkos::parallel_for(
      "hexfree::sampler::gather", index_range(layout.context.execution_space(), batch.size * indices.entries),
      KOKKOS_LAMBDA(int k) { out[k] = src[indices[k] & index_bits]; });
}

template <class Number>
void scatter_batch(const CellLayout& layout, const CellBatch& batch, const double* in, Number* dst, MarkedIndex skip) {
  const BatchIndices indices(layout, batch);
  const int per_item = layout.groups[batch.group].repeats_dofs ? indices.entries : 1;
  const bool shared = layout.shared_dofs;
  Kokkos::parallel_for(
      "hexfree::sampler::scatter",
      index_range(layout.context.execution_space(), batch.size * indices.entries / per_item), KOKKOS_LAMBDA(int item) {
        for (int k = item * per_item; k < (item + 1) * per_item; ++k)
          add_if((indices[k] & skip) == 0, dst + (indices[k] & index_bits), static_cast<Number>(in[k]), shared);
      });
}

void interpolate_hanging_lines(const CellLayout& layout, const CellBatch& batch, const double* half_cell_values,
                               bool transposed, double* at_nodes) {
  const CellGroup& group = layout.groups[batch.group];
  if (batch.first + batch.size <= group.first + group.regular) return;
  const int dim = layout.cells->dim;
  const int n = layout.cells->degree + 1;
  const int lines = power(n, dim - 1);
  const int lines_per_cell = lines * layout.cells->components;
  const HangingCode* codes = layout.hanging_codes.data() + batch.first;
  for (int step = 0; step < dim; ++step) {
    const int direction = transposed ? dim - 1 - step : step;
    const int stride = power(n, direction);
    Kokkos::parallel_for(
        "hexfree::sampler::hanging", index_range(layout.context.execution_space(), batch.size * lines_per_cell),
        KOKKOS_LAMBDA(int line) {
          const HangingCode code = codes[line / lines_per_cell];
          if (!line_hangs(code, dim, n - 1, direction, line % lines % n, line % lines / n)) return;
          const double* matrix = half_cell_values + (code >> direction & 1) * n * n;
          double* start = at_nodes + line / stride * stride * n + line % stride;
          double before[max_degree + 1];
          for (int j = 0; j < n; ++j) before[j] = start[j * stride];
          for (int i = 0; i < n; ++i) {
            double sum = 0;
            for (int j = 0; j < n; ++j) sum += matrix[transposed ? j * n + i : i * n + j] * before[j];
            start[i * stride] = sum;
          }
        });
  }
}

}  // namespace

Sampler::Sampler(const CellLayout& layout, const Quadrature& rule, int face) : layout_(layout) {
  const LocalCells& cells = *layout.cells;
  const std::vector<double> map_nodes = lagrange_nodes(cells.geometry_degree);
  const std::vector<double> field_nodes = lagrange_nodes(cells.degree);
  std::vector<double> weights{1};
  for (int d = 0; d < cells.dim; ++d) {
    const bool normal = face >= 0 && face / 2 == d;
    const std::vector<double> points = normal ? std::vector<double>{1.0 * (face % 2)} : rule.points();
    map_tables_.values.emplace_back(context(), lagrange_values(map_nodes, points));
    map_tables_.slopes.emplace_back(context(), lagrange_derivatives(map_nodes, points));
    field_tables_.values.emplace_back(context(), lagrange_values(field_nodes, points));
    field_tables_.slopes.emplace_back(context(), lagrange_derivatives(field_nodes, points));
    test_tables_.emplace_back(context(), lagrange_values(field_nodes, points).transposed());
    std::vector<double> product;
    for (const double weight : normal ? std::vector<double>{1} : rule.weights())
      for (const double earlier : weights) product.push_back(earlier * weight);
    weights = product;
  }
  points_ = static_cast<int>(weights.size());
  weights_ = to_device(context(), "hexfree::sampler::weights", weights);
  half_cell_values_ = to_device(context(), "hexfree::sampler::halves", half_cell_values(cells.degree, cells.degree));

  const int widest = power(std::max({rule.size, cells.degree + 1, cells.geometry_degree + 1}), cells.dim);
  const int arrays = std::max(cells.dim, cells.components);
  capacity_ =
      std::max(1, std::min(3 * tuning::points_per_batch / (widest * std::max(arrays, 3)), layout.padded(cells.size)));
  at_nodes_ = {context(), "hexfree::sampler::nodes", std::size_t(capacity_) * arrays * widest};
  map_ = {context(), "hexfree::sampler::map", std::size_t(capacity_) * points_ * cells.dim * (1 + cells.dim)};
  field_ = point_array(1 + cells.dim);
  contraction_ = {context(), at_nodes_.size()};
}

Buffer<double> Sampler::point_array(int parts) const {
  return {context(), "hexfree::sampler::points", std::size_t(capacity_) * points_ * layout_.cells->components * parts};
}

void Sampler::evaluate(const Tables& tables, std::int64_t arrays, const double* at_nodes, double* at_points) const {
  const int dim = layout_.cells->dim;
  for (int part = 0; part <= dim; ++part) {
    std::vector<const DeviceMatrix<double>*> matrices(dim);
    for (int d = 0; d < dim; ++d) matrices[d] = d + 1 == part ? &tables.slopes[d] : &tables.values[d];
    contraction_.run(context(), matrices, arrays, at_nodes, at_points + part * arrays * points_);
  }
}

Samples Sampler::sample(const LocalIndex* cell_ids, LocalIndex count) const {
  copy_cell_maps(layout_, cell_ids, count, at_nodes_.data());
  evaluate(map_tables_, count * layout_.cells->dim, at_nodes_.data(), map_.data());
  return {count,
          points_,
          layout_.cells->components,
          cell_ids,
          layout_.maps->material_ids.data(),
          layout_.maps->origins.data(),
          weights_.data(),
          map_.data(),
          field_.data()};
}

template <Real Number>
Samples Sampler::sample(const CellBatch& batch, const Number* src) const {
  gather_batch(layout_, batch, src, at_nodes_.data());
  interpolate_hanging_lines(layout_, batch, half_cell_values_.data(), false, at_nodes_.data());
  evaluate(field_tables_, batch.size * layout_.cells->components, at_nodes_.data(), field_.data());
  return sample(batch);
}

template <Real Number>
void Sampler::integrate(const CellBatch& batch, const double* at_points, Number* dst, MarkedIndex skip) const {
  std::vector<const DeviceMatrix<double>*> matrices;
  matrices.reserve(test_tables_.size());
  for (const auto& table : test_tables_) matrices.push_back(&table);
  contraction_.run(context(), matrices, batch.size * layout_.cells->components, at_points, at_nodes_.data());
  scatter(batch, at_nodes_.data(), dst, skip);
}

template <Real Number>
void Sampler::scatter(const CellBatch& batch, double* at_nodes, Number* dst, MarkedIndex skip) const {
  interpolate_hanging_lines(layout_, batch, half_cell_values_.data(), true, at_nodes);
  scatter_batch(layout_, batch, at_nodes, dst, skip);
}

template Samples Sampler::sample(const CellBatch&, const float*) const;
template Samples Sampler::sample(const CellBatch&, const double*) const;
template void Sampler::integrate(const CellBatch&, const double*, float*, MarkedIndex) const;
template void Sampler::integrate(const CellBatch&, const double*, double*, MarkedIndex) const;
template void Sampler::scatter(const CellBatch&, double*, float*, MarkedIndex) const;
template void Sampler::scatter(const CellBatch&, double*, double*, MarkedIndex) const;

}  // namespace hexfree::detail
