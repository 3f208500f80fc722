#pragma once

#include <span>

#include <hexfree/fem/io/detail/gmsh/contents.hpp>
#include <hexfree/fem/mesh/detail/coarse/part_labels.hpp>

namespace hexfree::detail::gmsh {

/// The groups of points and curves that are no faces of these cells, and the node sets.
GivenParts parts_of(const Contents& file, std::span<const Element* const> cells);

}  // namespace hexfree::detail::gmsh
