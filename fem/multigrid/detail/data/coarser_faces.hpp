#pragma once

#include <memory>

#include <hexfree/fem/kernel/detail/data/point_store.hpp>

namespace hexfree::detail {

/// A store on faces, on those faces of the next coarser mesh that contain them. Both levels have two Gauss points in
/// each direction. Point j of a merged face lies in its part j, and takes the value of that part's point j. Collective.
SharedStore on_coarser_faces(const PointStore& fine, const std::shared_ptr<const CellSchedule>& schedule);

}  // namespace hexfree::detail
