#pragma once

#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include <hexfree/fem/io/detail/exodus/block_types.hpp>
#include <hexfree/fem/io/detail/gmsh/contents.hpp>

namespace hexfree::detail::exodus {

/// A place in Contents::elements, and a place in its BlockType::sides.
using CellSide = std::pair<std::size_t, int>;

/// The sides that belong to one cell alone, and whose vertices are all `wanted`, which has an entry for each tag.
/// The first elements of the file are the cells, and have these types.
std::set<CellSide> boundary_sides(const gmsh::Contents& file, const std::vector<const BlockType*>& types,
                                  const std::vector<bool>& wanted);

/// Appends the side's vertices to the file's list of nodes, and returns the side as an element.
gmsh::Element element_of_side(gmsh::Contents& file, const BlockType& type, const CellSide& side, int group);

/// A linear mesh does not say whether a node set means the edge between two of its nodes. One that consists of boundary
/// faces means that surface, and none of the edges and cells that cut a corner of it or cross a thin wall. So this
/// replaces the nodes of each such set by its faces.
void find_surface_sets(gmsh::Contents& file, const std::vector<const BlockType*>& types);

}  // namespace hexfree::detail::exodus
