#pragma once

#include <span>
#include <string>

#include <hexfree/fem/io/detail/gmsh/contents.hpp>

namespace hexfree::detail::gmsh {

/// Describes the first face whose two cells share its vertices but not its other nodes, or returns nothing. That is
/// how a file holds a crack one cell wide. Only the tags show it, since both sides may lie at the same points.
std::string describe_unshared_face_nodes(const Contents& file, std::span<const Element* const> cells);

}  // namespace hexfree::detail::gmsh
