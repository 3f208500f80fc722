#pragma once

#include <map>
#include <memory>

#include <hexfree/fem/kernel/detail/data/point_store.hpp>

namespace hexfree::detail {

/// Brings the values of a PointData to the levels of a multigrid. Each point takes the value of the nearest point on
/// the finer level. Unlike a mean, that suits any type and keeps what holds for each value, such as a unit length.
class LevelData {
 public:
  explicit LevelData(const std::shared_ptr<const CellSchedule>& finest) : finest_cells_(finest->cells.get()) {}

  /// Levels must come in their order, the finest first. A store of any cells but the finest is returned as it is, since
  /// a `rebind` has made it for this level or else make_operator refuses it. Collective.
  SharedStore on_level(const SharedStore& given, const std::shared_ptr<const CellSchedule>& schedule,
                       const Quadrature& rule);

 private:
  const CellSet* finest_cells_;
  std::map<SharedStore, SharedStore> latest_;  // For each given store, its values on the last level.
};

}  // namespace hexfree::detail
