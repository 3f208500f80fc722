#include <hexfree/fem/kernel/detail/engine/singular_maps.hpp>

#include <cstdint>
#include <vector>

#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* singular_label = "hexfree::cells::singular_maps";

struct WorstPoint {
  LocalIndex cell;
  double ratio;
  double position[3];
};

template <int dim>
KOKKOS_FUNCTION WorstPoint worst_point(const Samples& samples, std::int64_t cell) {
  WorstPoint worst{samples.cell_ids[cell], 0, {}};
  double least = 0;
  double largest = 0;
  for (int point = 0; point < samples.points; ++point) {
    const Metric<double, dim> metric = samples.site<dim>(static_cast<int>(cell) * samples.points + point).metric;
    largest = metric.det > largest ? metric.det : largest;
    if (point > 0 && metric.det >= least) continue;
    least = metric.det;
    for (int d = 0; d < dim; ++d) worst.position[d] = metric.coordinates[d];
  }
  worst.ratio = largest > 0 ? least / largest : 0;
  return worst;
}

/// The first cell of the batch that has such a point, if any.
template <int dim>
std::vector<WorstPoint> first_singular_map(const Context& context, const Samples& samples, double least_ratio) {
  const std::int64_t cell = first_where(
      context, singular_label, samples.cells,
      KOKKOS_LAMBDA(std::int64_t k) { return worst_point<dim>(samples, k).ratio < least_ratio; });
  if (cell == samples.cells) return {};
  const auto describe = KOKKOS_LAMBDA(std::int64_t) { return worst_point<dim>(samples, cell); };
  return to_host(context, tabulate<WorstPoint>(context, singular_label, 1, describe));
}

}  // namespace

std::string find_singular_map(const Restriction& restriction, const Quadrature& rule, double least_ratio) {
  if (rule.family != QuadratureFamily::gauss_lobatto) return {};
  const Context& context = restriction.context();
  const int dim = restriction.element().dim;
  std::vector<WorstPoint> found;
  context.communicator().fail_together("MatrixFree", [&] {
    const Sampler sampler(restriction, rule);
    for (const CellBatch& batch : sampler.batches())
      if (found.empty() && restriction.schedule->groups[batch.group].kind != GeometryKind::affine)
        with_dimension(dim, [&](auto d) {
          found = first_singular_map<decltype(d)::value>(context, sampler.sample(batch), least_ratio);
        });
  });
  const int rank = context.communicator().min(found.empty() ? context.ranks() : context.rank());
  if (rank == context.ranks()) return {};

  const WorstPoint point = context.communicator().all_gather(found.empty() ? WorstPoint{} : found.front())[rank];
  std::string position = join(point.position[0]);
  for (int d = 1; d < dim; ++d) position += join(", ", point.position[d]);
  return join("the Jacobian of cell ", point.cell, " on rank ", rank, " is not positive at (", position,
              "), as in a corner of 180 degrees. The functor needs a gradient there, since that is one of the ",
              rule.name(), ". Use a Gauss rule, whose points lie inside the cell, or mend the mesh.");
}

}  // namespace hexfree::detail
