#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <hexfree/fem/mesh/detail/cells/cell_set.hpp>

namespace hexfree::detail {

struct PointInCell {
  LocalIndex point;  // In the user's list.
  LocalIndex cell;
  double reference[3];
};

/// Where some points lie. Each is on one rank, or outside.
struct Locations {
  std::shared_ptr<const CellSet> cells;
  LocalIndex size;
  Buffer<PointInCell> own{};           // By rising point.
  std::vector<std::size_t> outside{};  // Rising, and the same on all ranks.
};

/// A point gets the first cell of all ranks that holds it. If none does, it moves into the nearest cell that is less
/// than `tolerance` times its own size away. Collective. Throws Error on all ranks if their points differ.
std::shared_ptr<const Locations> locate(const std::shared_ptr<const CellSet>& cells, const std::vector<Point3>& points,
                                        double tolerance);

}  // namespace hexfree::detail
