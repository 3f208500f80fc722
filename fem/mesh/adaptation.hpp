#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>
#include <hexfree/fem/mesh/mark.hpp>

namespace hexfree {

/// @addtogroup meshes
/// @{

/// Whether hexfree was built with p4est, which Forest needs.
bool has_p4est();

/// @}

namespace detail {

/// How the trees of all ranks meet at their faces, in p4est's encoding. A face without a neighbour meets itself.
struct TreeNeighbours {
  std::vector<std::int32_t> trees;  // [tree][face]
  std::vector<std::int8_t> faces;   // [tree][face]: the neighbour's face + 2 dim * orientation
};

/// Throws Error where no Forest can be made of the mesh. Collective.
std::shared_ptr<const TreeNeighbours> connect_trees(const MeshData& mesh);

/// See Forest::adapt.
MeshPointer adapt_mesh(const MeshData& mesh, const TreeNeighbours& neighbours, std::span<const Mark> marks);

/// Coarsens, refines, and balances within trees and across their faces. Returns an uneven run of the new cells.
/// Defined only with p4est. Collective.
template <int dim>
std::vector<Cell> adapt_with_p4est(const MeshData& mesh, const TreeNeighbours& neighbours, std::span<const Mark> marks);
template <>
std::vector<Cell> adapt_with_p4est<2>(const MeshData&, const TreeNeighbours&, std::span<const Mark>);
template <>
std::vector<Cell> adapt_with_p4est<3>(const MeshData&, const TreeNeighbours&, std::span<const Mark>);

}  // namespace detail
}  // namespace hexfree
