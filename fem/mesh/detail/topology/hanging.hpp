#pragma once

#include <vector>

#include <hexfree/fem/element/hanging_code.hpp>
#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// Each cell's code, or nothing if no cell of this rank hangs. The mesh has 2:1 balance. Collective.
std::vector<HangingCode> find_hanging_codes(const MeshData& mesh);

/// The cells, in rising order, that share a vertex with a cell two or more levels finer. The mesh has 2:1 balance
/// across faces, edges and vertices exactly if no rank has one. Collective.
std::vector<LocalIndex> unbalanced_cells(const MeshData& mesh);

}  // namespace hexfree::detail
