#include <hexfree/fem/results/detail/locate.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/mix_bits.hpp>
#include <hexfree/core/detail/sparse_rows.hpp>
#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>
#include <hexfree/fem/mesh/detail/search/point_tree.hpp>
#include <hexfree/fem/results/detail/inverse_map.hpp>

// The points are far fewer than the cells as a rule, so the host puts them in a tree, and each cell asks on the device
// which of them lie in its bounding box. Newton's method then inverts the maps of each point's candidates.

namespace hexfree::detail {
namespace {

constexpr const char* locate_label = "hexfree::Probes::locate";

/// PointTree::Node without std::array, which kernels cannot use.
struct DeviceNode {
  DeviceBox box;
  LocalIndex begin, end, after;
};

struct TreePoint {
  Position x;
  LocalIndex number;
};

Position position_of(const Point3& x) { return {{x[0], x[1], x[2]}}; }

/// A row for each point, with the cells that may hold it.
SparseRows<float> candidates_of(const CellSet& cells, const CellShapes& shapes, const std::vector<Point3>& points) {
  std::vector<CellPoint> tagged(points.size());
  for (std::size_t k = 0; k < points.size(); ++k) tagged[k] = {points[k], 0, static_cast<GlobalIndex>(k)};
  const PointTree tree(std::move(tagged));
  std::vector<DeviceNode> host_nodes;
  for (const PointTree::Node& node : tree.nodes())
    host_nodes.push_back({{position_of(node.box.low), position_of(node.box.high)},
                          static_cast<LocalIndex>(node.begin),
                          static_cast<LocalIndex>(node.end),
                          static_cast<LocalIndex>(node.after)});
  std::vector<TreePoint> host_points;
  for (const CellPoint& point : tree.points())
    host_points.push_back({position_of(point.x), static_cast<LocalIndex>(point.tag)});

  const Buffer<DeviceNode> node_buffer = readable_on_device(cells.context, locate_label, host_nodes);
  const Buffer<TreePoint> point_buffer = readable_on_device(cells.context, locate_label, host_points);
  const DeviceNode* nodes = node_buffer.data();
  const TreePoint* sorted = point_buffer.data();
  const auto node_count = static_cast<LocalIndex>(host_nodes.size());
  const SparseRows<float> points_of_cells = build_rows<float>(
      cells.context, locate_label, cells.size, false, KOKKOS_LAMBDA(LocalIndex cell, RowWriter<float> & add) {
        const DeviceBox reach = shapes.extents[cell].reach;
        for (LocalIndex i = 0; i < node_count;) {
          const DeviceNode& node = nodes[i];
          const bool enter = reach.meets(node.box.low, node.box.high);
          if (enter && node.after == i + 1)
            for (LocalIndex k = node.begin; k < node.end; ++k)
              if (reach.meets(sorted[k].x, sorted[k].x)) add(sorted[k].number);
          i = enter ? i + 1 : node.after;
        }
      });
  return transposed(cells.context, points_of_cells, static_cast<LocalIndex>(points.size()), EmptyRows::keep);
}

std::vector<Nearest> nearest_on_this_rank(const CellSet& cells, const std::vector<Point3>& points, double tolerance) {
  const MapAtPoint map(cells.maps());
  const Buffer<CellExtent> extents = tabulate<CellExtent>(
      cells.context, locate_label, cells.size,
      KOKKOS_LAMBDA(LocalIndex cell) { return extent_of(map, cell, tolerance); });
  const CellShapes shapes{map, extents.data(), tolerance};
  const SparseRows<float> rows = candidates_of(cells, shapes, points);
  const RowPointers<float> candidates = rows.pointers();
  std::vector<Position> positions(points.size());
  std::transform(points.begin(), points.end(), positions.begin(), position_of);
  const Buffer<Position> buffer = readable_on_device(cells.context, locate_label, positions);
  const Position* x = buffer.data();
  const auto search = KOKKOS_LAMBDA(LocalIndex point) {
    Nearest best{-1, not_near, {}};
    // A point that no cell holds at the first try gets a second one.
    for (int round = 0; round < 2; ++round)
      for (LocalIndex k = candidates.starts[point]; k < candidates.starts[point + 1] && best.distance > 0; ++k) {
        const Nearest found = shapes.nearest_in(candidates.columns[k], x[point], round == 1);
        if (found.distance < best.distance) best = found;
      }
    return best;
  };
  return to_host(cells.context, tabulate<Nearest>(cells.context, locate_label, std::ssize(points), search));
}

void check_points(const Communicator& comm, int dim, const std::vector<Point3>& points, double tolerance) {
  std::uint64_t hash = std::bit_cast<std::uint64_t>(tolerance);
  for (const Point3& x : points)
    for (const double coordinate : x)
      hash = mix_bits(hash + golden_ratio + std::bit_cast<std::uint64_t>(coordinate + 0.0));
  if (!is_same_on_all_ranks(comm, hash))
    throw Error("Probes", "the points or the tolerance are not the same on all ranks. Give every rank all points.");
  if (!(tolerance >= 0 && tolerance <= 1))
    throw Error("Probes", "options.tolerance is ", tolerance, ", but must be from 0 to 1.");
  if (std::ssize(points) > max_local_size)
    throw Error("Probes", "there are ", points.size(), " points, but the limit is ", max_local_size, ".");
  for (std::size_t k = 0; k < points.size(); ++k)
    if (!std::all_of(points[k].begin(), points[k].end(), [](double x) { return std::isfinite(x); }))
      throw Error("Probes", "point ", k, " is ", point_text(dim, points[k]), ", which is not finite.");
}

}  // namespace

std::shared_ptr<const Locations> locate(const std::shared_ptr<const CellSet>& cells, const std::vector<Point3>& points,
                                        double tolerance) {
  const Region region(locate_label);
  const Communicator& comm = cells->context.communicator();
  check_points(comm, cells->dim, points, tolerance);
  struct Claim {  // As MPI_DOUBLE_INT. Of equal distances, the lowest rank's wins.
    double distance;
    int rank;
  };
  std::vector<Nearest> nearest;
  std::vector<Claim> claims;
  comm.fail_together("Probes", [&] {
    nearest = nearest_on_this_rank(*cells, points, tolerance);
    for (const Nearest& found : nearest) claims.push_back({found.distance, comm.rank()});
  });
  MPI_Allreduce(MPI_IN_PLACE, claims.data(), static_cast<int>(claims.size()), MPI_DOUBLE_INT, MPI_MINLOC, comm.get());

  const auto result = std::make_shared<Locations>(Locations{cells, static_cast<LocalIndex>(points.size())});
  comm.fail_together("Probes", [&] {
    std::vector<PointInCell> own;
    for (LocalIndex k = 0; k < result->size; ++k) {
      const Position& at = nearest[k].reference;
      if (claims[k].distance == not_near)
        result->outside.push_back(k);
      else if (claims[k].rank == comm.rank())
        own.push_back({k, nearest[k].cell, {at[0], at[1], at[2]}});
    }
    result->own = to_device(cells->context, "hexfree::Probes::points", own);
  });
  return result;
}

}  // namespace hexfree::detail
