#pragma once

#include <vector>

#include <hexfree/fem/mesh/detail/data/cell_maps.hpp>

namespace hexfree::detail {

/// Pairs the boundary faces that the links of any rank map onto each other. Collective.
MeshPointer with_periodic_links(const MeshPointer& mesh, const std::vector<PeriodicLink>& links);

/// Pairs each face of id_a with its image among those of id_b. An empty map stands for a translation. Collective.
MeshPointer with_periodic_ids(const MeshData& mesh, int id_a, int id_b, const PointMap& map,
                              const PeriodicOptions& options);

}  // namespace hexfree::detail
