#pragma once

#include <span>

#include <hexfree/fem/io/detail/gmsh/contents.hpp>

namespace hexfree::detail::gmsh {

/// The same model in lines, quadrilaterals and hexahedra. Each element becomes one for each of its vertices, which
/// reaches to the middles of the edges, the faces and the volume there. The new elements keep the tag, the groups and
/// the map of the old ones. Of the highest dimension it takes only `cells`. Needs index_nodes, and so does the result.
/// Throws Error for pyramids and for orders above 2.
Contents split_elements(const Contents& file, std::span<const Element* const> cells);

}  // namespace hexfree::detail::gmsh
