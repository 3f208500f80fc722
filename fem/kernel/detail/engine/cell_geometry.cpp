#include <hexfree/fem/kernel/detail/engine/cell_geometry.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>
#include <hexfree/fem/mesh/detail/cells/shared_vertices.hpp>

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

/// It works in three dimensions, with the unit matrix in those that the mesh lacks.
template <class Number>
KOKKOS_FUNCTION void write_affine(const PolynomialFit& fit, LocalIndex cell, Number* out, int step) {
  const int dim = fit.dim;
  Matrix<double, 3> tangents{{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
  HEXFREE_UNROLL_IF(false)
  for (int k = 0; k < (1 + dim) * dim; ++k) {
    const int r = k / dim - 1;  // The centre comes before the tangents.
    const int c = k % dim;
    const double value = fit.coefficient(cell, c, r == 0, r == 1, r == 2) + (r < 0 ? fit.cells.origin(cell, c) : 0);
    out[(1 + dim * dim + k) * step] = static_cast<Number>(value);
    if (r >= 0) tangents[r][c] = value;
  }
  const Metric<double, 3> metric = metric_of(tangents, {});
  out[0] = static_cast<Number>(metric.det);
  for (int k = 0; k < dim * dim; ++k) out[(1 + k) * step] = static_cast<Number>(metric.adjugate[k / dim][k % dim]);
}

/// Writes `count` cells of a kind that is not `stored`. Without `cell_ids`, they are those of the maps in their order.
template <class Number>
void write_compact(const CellSchedule& schedule, const DeviceMaps& maps, GeometryKind kind, const LocalIndex* cell_ids,
                   LocalIndex count, Number* geometry) {
  const PolynomialFit fit = maps.fit();
  const int block = schedule.block;
  const int entries = compact_geometry_entries(kind, fit.dim);
  const int terms = kind == GeometryKind::quadratic ? 3 : 2;
  const int monomials = power(terms, fit.dim);
  for_each_index(
      schedule.context(), "hexfree::geometry::write_compact", count, KOKKOS_LAMBDA(LocalIndex place) {
        const LocalIndex cell = cell_ids != nullptr ? cell_ids[place] : place;
        Number* out = geometry + interleaved_start(place, entries, block);
        if (kind == GeometryKind::affine) return write_affine(fit, cell, out, block);
        HEXFREE_UNROLL_IF(false)
        for (int k = 0; k < monomials * fit.dim; ++k) {
          const int m = k / fit.dim;
          const int c = k % fit.dim;
          out[k * block] =
              static_cast<Number>(fit.coefficient(cell, c, m % terms, m / terms % terms, m / terms / terms) +
                                  (m == 0 ? fit.cells.origin(cell, c) : 0));
        }
      });
}

/// Writes where each cell of a group lies in its coarse cell.
template <class Number>
void write_parts(const CellSchedule& schedule, const CellGroup& group, Number* geometry) {
  const LocalIndex* cell_ids = schedule.cell_ids.data() + group.first;
  const Cell* boxes = schedule.cells->boxes.data();
  const int dim = schedule.cells->dim;
  const int block = schedule.block;
  for_each_index(
      schedule.context(), "hexfree::geometry::write_parts", schedule.padded(group.size),
      KOKKOS_LAMBDA(LocalIndex place) {
        const Cell& box = boxes[cell_ids[place]];
        const double size = 1.0 / (1 << box.level);
        Number* out = geometry + interleaved_start(place, dim + 1, block);
        for (int d = 0; d < dim; ++d) out[d * block] = static_cast<Number>((box.index[d] + 0.5) * size - 0.5);
        out[dim * block] = static_cast<Number>(size);
      });
}

Buffer<LocalIndex> coarse_cells_of_places(const CellSchedule& schedule) {
  const LocalIndex* cell_ids = schedule.cell_ids.data();
  const Cell* boxes = schedule.cells->boxes.data();
  const GlobalIndex first = schedule.cells->mesh->trees->first;
  return tabulate<LocalIndex>(
      schedule.context(), "hexfree::geometry::coarse_cells", schedule.places(),
      KOKKOS_LAMBDA(LocalIndex place) { return static_cast<LocalIndex>(boxes[cell_ids[place]].tree - first); });
}

bool has_kind(const CellSchedule& schedule, GeometryKind kind) {
  return std::any_of(schedule.groups.begin(), schedule.groups.end(),
                     [&](const CellGroup& group) { return group.kind == kind; });
}

/// A field of degree 1 has a DoF for each vertex, or with as many components one for each of its coordinates.
struct SlotOfDof {
  CellDofs dofs;
  std::int64_t stride;

  KOKKOS_FUNCTION std::int64_t operator()(LocalIndex cell, int vertex, int c) const {
    return c * stride + dofs(cell, stride == 0 ? c * dofs.nodes + vertex : vertex);
  }
};

}  // namespace

bool volume_fits_float(int dim, double size) { return !(std::abs(dim * std::log10(size)) > 35); }

template <Real Number>
CellGeometry<Number>::CellGeometry(const Restriction& restriction, const MatrixFreeOptions& options, bool may_share)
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

  if (may_share) {
    if (options.quadrature.size <= 2) share_vertices(restriction);
    share_coarse_maps(schedule);
  }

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
    if (takes_coarse_maps(group.kind))
      write_parts(schedule, group, geometry);
    else if (group.kind != GeometryKind::stored && !takes_vertices(group.kind))
      write_compact(schedule, schedule.cells->maps(), group.kind, schedule.cell_ids.data() + group.first,
                    schedule.padded(group.size), geometry);
    if (group.kind != GeometryKind::stored) continue;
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
void CellGeometry<Number>::share_vertices(const Restriction& restriction) {
  const DofMap& dofs = *restriction.dofs;
  if (dofs.element.degree > 1 || !dofs.fields.empty() || !has_kind(*restriction.schedule, GeometryKind::multilinear))
    return;
  if constexpr (std::is_same_v<Number, double>) {
    const LocalIndex size = dofs.partitioner->local_size();
    vertex_stride_ = dofs.element.components == dim_ ? 0 : size;
    vertex_positions_ =
        shared_vertices(dofs.context(), dofs.cells->maps().nodes(), dofs.cells->size,
                        size + std::int64_t{vertex_stride_} * (dim_ - 1), SlotOfDof{dofs.of_cells, vertex_stride_});
  }
}

template <Real Number>
void CellGeometry<Number>::share_coarse_maps(const CellSchedule& schedule) {
  const CellSet& cells = *schedule.cells;
  if (!cells.mesh || cells.maps().degree != 2 || 2 * cells.mesh->trees->size() > std::size_t(cells.size) ||
      !has_kind(schedule, GeometryKind::quadratic))
    return;
  const DeviceMaps maps = maps_of_coarse_cells(cells.context, *cells.mesh);
  if (std::is_same_v<Number, float> && !volume_fits_float(dim_, maps.greatest_size)) return;
  const auto count = static_cast<LocalIndex>(cells.mesh->trees->size());
  coarse_maps_ = {cells.context, "hexfree::geometry::coarse_maps",
                  std::size_t(schedule.padded(count)) * compact_geometry_entries(GeometryKind::quadratic, dim_)};
  write_compact(schedule, maps, GeometryKind::quadratic, nullptr, count, coarse_maps_.data());
  coarse_cells_ = coarse_cells_of_places(schedule);
}

template <Real Number>
int CellGeometry<Number>::entries(GeometryKind kind) const {
  if (takes_vertices(kind)) return 0;
  if (takes_coarse_maps(kind)) return dim_ + 1;
  return kind == GeometryKind::stored ? stored_entries_ : compact_geometry_entries(kind, dim_);
}

template <Real Number>
void CellGeometry<Number>::describe(const CellSchedule& schedule, const CellBatch& batch,
                                    Launch<Number>& launch) const {
  const CellGroup& group = schedule.groups[batch.group];
  launch.geometry_kind = group.kind;
  launch.geometry_entries = entries(group.kind);
  launch.coordinates_entry = coordinates_entry_;
  launch.geometry =
      numbers_.data() + starts_[batch.group] + std::size_t(batch.first - group.first) * launch.geometry_entries;
  launch.vertex_positions = vertex_positions_.data();
  launch.vertex_indices = launch.dof_indices;
  launch.vertex_stride = vertex_stride_;
  if (!takes_coarse_maps(group.kind)) return;
  launch.coarse_maps = coarse_maps_.data();
  launch.coarse_cells = coarse_cells_.data() + batch.first;
}

template class CellGeometry<float>;
template class CellGeometry<double>;

}  // namespace hexfree::detail
