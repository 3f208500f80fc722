#pragma once

#include <map>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// Gives each material id of all ranks a layer, from 0, so that materials that share a vertex lie in different layers.
/// One vector for each layer then holds a field that jumps between materials. Collective.
std::map<int, int> layers_of_materials(const MeshData& mesh);

}  // namespace hexfree::detail
