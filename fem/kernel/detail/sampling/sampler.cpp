#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <hexfree/fem/element/detail/basis_matrices.hpp>
#include <hexfree/fem/kernel/detail/cell/tuning.hpp>
#include <hexfree/fem/mesh/detail/cells/map_at_point.hpp>

namespace hexfree::detail {
namespace {

void copy_cell_maps(const Context& context, const DeviceMaps& maps, const LocalIndex* cell_ids, LocalIndex count,
                    double* out) {
  const int numbers = maps.dim * power(maps.degree + 1, maps.dim);
  const double* offsets = maps.offsets.data();
  for_each_entry(
      context, "hexfree::sampler::maps", count, numbers, KOKKOS_LAMBDA(int cell, int k) {
        out[cell * numbers + k] = offsets[std::int64_t{cell_ids[cell]} * numbers + k];
      });
}

template <class Number>
void gather_batch(const Restriction& restriction, const CellBatch& batch, const Number* src, double* out) {
  const BatchIndices indices(restriction, batch);
  for_each_entry(
      restriction.context(), "hexfree::sampler::gather", batch.size, indices.entries,
      KOKKOS_LAMBDA(int cell, int e) { out[cell * indices.entries + e] = src[indices(cell, e) & index_bits]; });
}

template <class Number>
void gather_system(const Restriction& restriction, const NodalValues::Terms& terms, const CellBatch& batch,
                   const Number* src, double* out) {
  const int nodes = restriction.element().nodes_per_cell();
  const int entries = restriction.element().entries_per_cell();
  const LocalIndex* cell_ids = restriction.schedule->cell_ids.data() + batch.first;
  for_each_entry(
      restriction.context(), "hexfree::sampler::gather", batch.size, entries, KOKKOS_LAMBDA(int cell, int e) {
        double sum = 0;
        terms.for_each(cell_ids[cell], e / nodes, e % nodes,
                       [&](LocalIndex dof, double weight) { sum += weight * src[dof]; });
        out[cell * entries + e] = sum;
      });
}

template <class Number>
void scatter_batch(const Restriction& restriction, const CellBatch& batch, const double* in, Number* dst,
                   MarkedIndex skip) {
  const BatchIndices indices(restriction, batch);
  // One thread adds for a cell that lists a DoF twice.
  const int per_item = restriction.schedule->groups[batch.group].repeats_dofs ? indices.entries : 1;
  const bool shared = restriction.schedule->shared_dofs;
  for_each_entry(
      restriction.context(), "hexfree::sampler::scatter", batch.size, indices.entries / per_item,
      KOKKOS_LAMBDA(int cell, int first) {
        for (int e = first; e < first + per_item; ++e) {
          const MarkedIndex index = indices(cell, e);
          add_if((index & skip) == 0, dst + (index & index_bits), static_cast<Number>(in[cell * indices.entries + e]),
                 shared);
        }
      });
}

template <bool transposed>
void interpolate_in_cells(const Restriction& restriction, const CellBatch& batch, const double* to_lower_half,
                          double* at_nodes) {
  const Element element = restriction.element();
  const int nodes = element.nodes_per_cell();
  const HangingCode* codes = restriction.schedule->hanging_codes.data() + batch.first;
  for_each_entry(
      restriction.context(), "hexfree::sampler::hanging", batch.size, element.components,
      KOKKOS_LAMBDA(int cell, int c) {
        interpolate_hanging_nodes<transposed>(element, to_lower_half, codes[cell],
                                              at_nodes + (cell * element.components + c) * nodes);
      });
}

}  // namespace

Sampler::Sampler(const Restriction& restriction, const Quadrature& rule, int face)
    : restriction_(restriction), maps_(restriction.dofs->cells->maps()) {
  const auto [dim, degree, components] = restriction.element();
  std::vector<double> table{1};
  for (int d = 0; d < dim; ++d) {
    const bool normal = face >= 0 && face / 2 == d;
    points_along_.push_back(normal ? std::vector<double>{1.0 * (face % 2)} : rule.points());
    std::vector<double> product;
    for (const double weight : normal ? std::vector<double>{1} : rule.weights())
      for (const double earlier : table) product.push_back(earlier * weight);
    table = product;
  }
  points_ = static_cast<int>(table.size());
  for (std::size_t d = 0, stride = 1; d < points_along_.size(); stride *= points_along_[d++].size())
    for (int point = 0; point < points_; ++point)
      table.push_back(points_along_[d][point / stride % points_along_[d].size()]);
  weights_and_points_ = to_device(context(), "hexfree::sampler::weights", table);
  if (!restriction.schedule->hanging_codes.empty())
    half_cell_values_ = to_device(context(), "hexfree::sampler::halves", half_cell_values(degree, degree));

  const int widest = power(std::max({rule.size, degree + 1, maps_.degree + 1}), dim);
  const int arrays = std::max(dim, components);
  numbers_per_cell_ = arrays * widest;
  capacity_ = std::max(1, std::min(3 * tuning::points_per_batch / (widest * std::max(arrays, 3)),
                                   restriction.schedule->padded(restriction.dofs->cells->size)));
}

const Sampler::Workspace& Sampler::workspace() const {
  if (workspace_) return *workspace_;
  Workspace space;
  const std::vector<double> map_nodes = lagrange_nodes(maps_.degree);
  const std::vector<double> field_nodes = lagrange_nodes(restriction_.element().degree);
  for (std::size_t d = 0; d < points_along_.size(); ++d) {
    const std::vector<double>& points = points_along_[d];
    const auto append = [&](std::vector<DeviceMatrix<double>>& tables, const Matrix1D& matrix) {
      tables.push_back(d > 0 && points == points_along_[d - 1] ? tables.back()
                                                               : DeviceMatrix<double>(context(), matrix));
    };
    append(space.field_tables.values, lagrange_values(field_nodes, points));
    append(space.field_tables.slopes, lagrange_derivatives(field_nodes, points));
    append(space.test_tables, lagrange_values(field_nodes, points).transposed());
    if (maps_.degree == 1) continue;
    append(space.map_tables.values, lagrange_values(map_nodes, points));
    append(space.map_tables.slopes, lagrange_derivatives(map_nodes, points));
  }
  space.at_nodes = {context(), "hexfree::sampler::nodes", std::size_t(capacity_) * numbers_per_cell_};
  if (maps_.degree > 1)
    space.map = {context(), "hexfree::sampler::map", std::size_t(capacity_) * points_ * maps_.dim * (1 + maps_.dim)};
  space.contraction = {context(), space.at_nodes.size()};
  if (!restriction_.dofs->fields.empty()) space.of_system.emplace(*restriction_.dofs);
  return workspace_.emplace(std::move(space));
}

Buffer<double> Sampler::point_array(int parts) const {
  return {context(), "hexfree::sampler::points",
          std::size_t(capacity_) * points_ * restriction_.element().components * parts};
}

void Sampler::evaluate(const Tables& tables, std::int64_t arrays, double* at_points) const {
  const int dim = maps_.dim;
  for (int part = 0; part <= dim; ++part) {
    std::vector<const DeviceMatrix<double>*> matrices(dim);
    for (int d = 0; d < dim; ++d) matrices[d] = d + 1 == part ? &tables.slopes[d] : &tables.values[d];
    workspace().contraction.run(context(), matrices, arrays, workspace().at_nodes.data(),
                                at_points + part * arrays * points_);
  }
}

template <bool transposed>
void Sampler::resolve_hanging_nodes(const CellBatch& batch, double* at_nodes) const {
  const CellGroup& group = restriction_.schedule->groups[batch.group];
  if (group.regular < group.size && batch.first + batch.size > group.first + group.regular)
    interpolate_in_cells<transposed>(restriction_, batch, half_cell_values_.data(), at_nodes);
}

Samples Sampler::without_map(const LocalIndex* cell_ids, LocalIndex count) const {
  return {.cells = count,
          .points = points_,
          .components = restriction_.element().components,
          .cell_ids = cell_ids,
          .material_ids = restriction_.dofs->cells->material_ids.data(),
          .nodes = maps_.nodes(),
          .weights = weights_and_points_.data(),
          .reference = weights_and_points_.data() + points_,
          .field = field_.data(),
          .points_of_rule = points_};
}

Samples Sampler::sample(const LocalIndex* cell_ids, LocalIndex count) const {
  Samples samples = without_map(cell_ids, count);
  if (maps_.degree == 1) return samples;
  copy_cell_maps(context(), maps_, cell_ids, count, workspace().at_nodes.data());
  evaluate(workspace().map_tables, count * maps_.dim, workspace().map.data());
  samples.map = workspace().map.data();
  return samples;
}

Samples Sampler::sample(const PointPick* picks, LocalIndex count, const double* map) const {
  Samples samples = without_map(restriction_.schedule->cell_ids.data(), count);
  samples.points = 1;
  samples.picks = picks;
  samples.map = map;
  return samples;
}

Buffer<double> Sampler::map_at(const PointPick* picks, LocalIndex count) const {
  if (maps_.degree == 1) return {};
  Buffer<double> result(context(), "hexfree::sampler::map", std::size_t(count) * maps_.dim * (1 + maps_.dim));
  double* map = result.data();
  const Samples samples = sample(picks, count, nullptr);
  const MapAtPoint map_of(maps_);
  for_each_index(
      context(), "hexfree::sampler::maps", count, KOKKOS_LAMBDA(LocalIndex item) {
        double reference[3] = {};
        for (int d = 0; d < map_of.dim; ++d)
          reference[d] = samples.reference[d * samples.points_of_rule + picks[item].point];
        map_of.store(map_of(samples.cell_ids[picks[item].place], reference), item, count, map);
      });
  return result;
}

template <Real Number>
Samples Sampler::sample(const CellBatch& batch, const Number* src) const {
  if (field_.empty()) field_ = point_array(1 + maps_.dim);
  const Workspace& space = workspace();
  if (space.of_system) {
    gather_system(restriction_, space.of_system->terms, batch, src, space.at_nodes.data());
  } else {
    gather_batch(restriction_, batch, src, space.at_nodes.data());
    resolve_hanging_nodes<false>(batch, space.at_nodes.data());
  }
  evaluate(workspace().field_tables, batch.size * restriction_.element().components, field_.data());
  return sample(batch);
}

template <Real Number>
void Sampler::integrate(const CellBatch& batch, const double* at_points, Number* dst, MarkedIndex skip) const {
  const Workspace& space = workspace();
  std::vector<const DeviceMatrix<double>*> matrices;
  matrices.reserve(space.test_tables.size());
  for (const auto& table : space.test_tables) matrices.push_back(&table);
  space.contraction.run(context(), matrices, batch.size * restriction_.element().components, at_points,
                        space.at_nodes.data());
  scatter(batch, space.at_nodes.data(), dst, skip);
}

template <Real Number>
void Sampler::scatter(const CellBatch& batch, double* at_nodes, Number* dst, MarkedIndex skip) const {
  resolve_hanging_nodes<true>(batch, at_nodes);
  scatter_batch(restriction_, batch, at_nodes, dst, skip);
}

template Samples Sampler::sample(const CellBatch&, const float*) const;
template Samples Sampler::sample(const CellBatch&, const double*) const;
template void Sampler::integrate(const CellBatch&, const double*, float*, MarkedIndex) const;
template void Sampler::integrate(const CellBatch&, const double*, double*, MarkedIndex) const;
template void Sampler::scatter(const CellBatch&, double*, float*, MarkedIndex) const;
template void Sampler::scatter(const CellBatch&, double*, double*, MarkedIndex) const;

}  // namespace hexfree::detail
