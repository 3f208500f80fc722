#include <hexfree/fem/multigrid/detail/data/point_origins.hpp>

#include <cstddef>
#include <cstdint>

#include <hexfree/fem/kernel/detail/data/point_store.hpp>
#include <hexfree/fem/multigrid/detail/levels/coarse_cover.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* origins_label = "hexfree::Multigrid::finest_points";

void take_from_children(const CellSet& fine, const CoarseCells& parents, const FinestPoints& finer,
                        const FinestPointArrays& result) {
  const LocalIndex* parent = parents.sources.data();
  const std::int8_t* child = parents.child.data();
  const LocalIndex count = fine.size;
  const int points = 1 << fine.dim;
  LocalIndex* cells = result.cells.data();
  float* sizes = result.sizes.data();
  // A parent lies on the rank of its first child, and its other children follow that one.
  for_each_entry(
      fine.context, origins_label, count, points, KOKKOS_LAMBDA(LocalIndex first, int point) {
        if (child[first] > 0) return;
        const bool merged = child[first] == 0;
        const LocalIndex cell = !merged ? first : first + point < count ? first + point : count - 1;
        const std::int64_t from = std::int64_t{cell} * points + point;
        const std::int64_t to = std::int64_t{parent[first]} * points + point;
        cells[to] = finer.cells != nullptr ? finer.cells[from] : cell;
        sizes[to] = (finer.sizes != nullptr ? finer.sizes[from] : 1.0F) * (merged ? 2.0F : 1.0F);
      });
}

}  // namespace

FinestPointArrays origins_on_finest_cells(const CellSet& cells, const Quadrature& finest_rule, const Quadrature& rule) {
  FinestPointArrays result{.points_per_cell = power(finest_rule.size, cells.dim)};
  if (rule == finest_rule) return result;
  cells.context.communicator().fail_together("make_multigrid", [&] {
    result.points = to_device(cells.context, origins_label, nearest_points(cells.dim, finest_rule, rule));
  });
  return result;
}

FinestPointArrays origins_on_coarser_cells(const FinestPointArrays& finer, const CellSet& fine, const CellSet& coarse) {
  const CoarseCells parents = find_coarse_cells(fine, coarse);
  FinestPointArrays result = finer;
  fine.context.communicator().fail_together("make_multigrid", [&] {
    result.cells = {fine.context, origins_label, std::size_t(coarse.size) << coarse.dim};
    result.sizes = {fine.context, origins_label, result.cells.size()};
    take_from_children(fine, parents, finer.pointers(), result);
  });
  return result;
}

}  // namespace hexfree::detail
