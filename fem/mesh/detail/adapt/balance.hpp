#pragma once

#include <vector>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// The cells, in rising order, that share a vertex with a cell two or more levels finer. The mesh has 2:1 balance
/// across faces, edges and vertices exactly if no rank has one. Collective.
std::vector<LocalIndex> unbalanced_cells(const MeshData& mesh);

}  // namespace hexfree::detail
