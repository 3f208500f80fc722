#include <hexfree/fem/kernel/detail/engine/cell_geometry.hpp>

#include <cmath>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>

namespace hexfree::detail {
namespace {

void require_float_range(const DeviceMaps& maps) {
  for (const double size : {maps.least_size, maps.greatest_size})
    if (!volume_fits_float(maps.dim, size))
      throw Error("MatrixFree", "a cell of size ", size, " has a volume past the range of float. ",
                  "Use double, or scale the mesh.");
}

/// Where the parts of stored geometry go.
template <class Number>
struct StoredTarget {
  Number* geometry;
  LocalIndex first;  // The batch's place in its group.
  int entries;
  int block;
  Flags needs;
  int coordinates_entry;
};

template <int dim, class Number>
void write_stored(const Context& context, const Samples& samples, const StoredTarget<Number>& target) {
  Kokkos::parallel_for(
      "hexfree::geometry::write_stored", index_range(context.execution_space(), samples.size()),
      KOKKOS_LAMBDA(int item) {
        const Metric<Number, dim> metric = samples.site<dim, Number>(item).metric;
        const int points = samples.points;
        Number* cell = target.geometry + interleaved_start(target.first + item / points, target.entries, target.block);
        const auto write = [&](int entry, Number value) { cell[(entry + item % points) * target.block] = value; };
        if (target.coordinates_entry > 0) write(0, metric.det);
        for (int r = 0; r < dim; ++r) {
          if ((target.needs & coordinates) != 0) write(target.coordinates_entry + r * points, metric.coordinates[r]);
          for (int c = 0; c < dim && (target.needs & gradients) != 0; ++c)
            write((1 + r * dim + c) * points, metric.adjugate[r][c]);
        }
      });
}

template <int dim, class Number>
KOKKOS_FUNCTION void write_affine(const PolynomialFit& fit, const double* origin, LocalIndex cell, Number* out,
                                  int step) {
  Matrix<double, dim> tangents;
  Tensor<double, dim> centre;
  for (int c = 0; c < dim; ++c) {
    centre[c] = origin[c] + fit.coefficient(cell, c, 0, 0, 0);
    for (int r = 0; r < dim; ++r) tangents[r][c] = fit.coefficient(cell, c, r == 0, r == 1, r == 2);
  }
  const Metric<double, dim> metric = metric_of(tangents, centre);
  out[0] = static_cast<Number>(metric.det);
  for (int c = 0; c < dim; ++c) {
    out[(1 + dim * dim + c) * step] = static_cast<Number>(centre[c]);
    for (int r = 0; r < dim; ++r) {
      out[(1 + r * dim + c) * step] = static_cast<Number>(metric.adjugate[r][c]);
      out[(1 + dim * dim + dim + r * dim + c) * step] = static_cast<Number>(tangents[r][c]);
    }
  }
}

/// Writes a group whose kind is not `stored`.
template <class Number>
void write_compact(const CellSchedule& schedule, const CellGroup& group, Number* geometry) {
  const Context& context = schedule.context();
  const PolynomialFit fit = schedule.cells->maps().fit();
  const GeometryKind kind = group.kind;
  const LocalIndex* cell_ids = schedule.cell_ids.data() + group.first;
  const LocalIndex count = schedule.padded(group.size);
  const int dim = fit.dim;
  const int block = schedule.block;
  const int entries = compact_geometry_entries(kind, dim);
  const int terms = kind == GeometryKind::quadratic ? 3 : 2;
  const int monomials = power(terms, dim);
  const double* all_origins = schedule.cells->maps().origins.data();
  Kokkos::parallel_for(
      "hexfree::geometry::write_compact", index_range(context.execution_space(), count),
      KOKKOS_LAMBDA(LocalIndex place) {
        const LocalIndex cell = cell_ids[place];
        const double* origin = all_origins + std::int64_t{cell} * fit.dim;
        Number* out = geometry + interleaved_start(place, entries, block);
        if (kind == GeometryKind::affine) {
          if (fit.dim == 1) write_affine<1>(fit, origin, cell, out, block);
          if (fit.dim == 2) write_affine<2>(fit, origin, cell, out, block);
          if (fit.dim == 3) write_affine<3>(fit, origin, cell, out, block);
          return;
        }
        for (int m = 0; m < monomials; ++m)
          for (int c = 0; c < fit.dim; ++c)
            out[(m * fit.dim + c) * block] = static_cast<Number>(
                fit.coefficient(cell, c, m % terms, m / terms % terms, m / terms / terms) + (m == 0 ? origin[c] : 0));
      });
}

}  // namespace

bool volume_fits_float(int dim, double size) { return !(std::abs(dim * std::log10(size)) > 35); }

template <Real Number>
CellGeometry<Number>::CellGeometry(const Restriction& restriction, const MatrixFreeOptions& options)
    : dim_(restriction.element().dim) {
  const CellSchedule& schedule = *restriction.schedule;
  const Context& context = schedule.context();
  if (std::is_same_v<Number, float>) require_float_range(schedule.cells->maps());
  const Region region("hexfree::CellGeometry");
  const int points = power(options.quadrature.size, dim_);
  coordinates_entry_ = points * ((options.needs & gradients) != 0 ? 1 + dim_ * dim_
                                 : (options.needs & values) != 0  ? 1
                                                                  : 0);
  stored_entries_ = coordinates_entry_ + ((options.needs & coordinates) != 0 ? dim_ * points : 0);

  std::size_t size = 0;
  // Stored cells come last in a phase, so that only the start of a phase can lose its alignment.
  for (const CellGroup& group : schedule.groups) {
    if (group.kind != GeometryKind::stored) size = (size + 3) / 4 * 4;
    starts_.push_back(size);
    size += std::size_t(schedule.padded(group.size)) * entries(group.kind);
  }
  numbers_ = {context, "hexfree::geometry", size};

  std::optional<Sampler> sampler;
  for (int g = 0; g < static_cast<int>(schedule.groups.size()); ++g) {
    const CellGroup& group = schedule.groups[g];
    Number* geometry = numbers_.data() + starts_[g];
    if (group.kind != GeometryKind::stored) {
      write_compact(schedule, group, geometry);
      continue;
    }
    if (!sampler) sampler.emplace(restriction, options.quadrature);
    std::vector<CellBatch> batches;
    schedule.split(g, 0, schedule.padded(group.size), sampler->capacity(), batches);
    for (const CellBatch& batch : batches) {
      const StoredTarget<Number> target{geometry,      batch.first - group.first, stored_entries_, schedule.block,
                                        options.needs, coordinates_entry_};
      with_dimension(dim_,
                     [&](auto dim) { write_stored<decltype(dim)::value>(context, sampler->sample(batch), target); });
    }
  }
}

template <Real Number>
int CellGeometry<Number>::compact_entries(GeometryKind kind) const {
  return compact_geometry_entries(kind, dim_);
}

template class CellGeometry<float>;
template class CellGeometry<double>;

}  // namespace hexfree::detail
