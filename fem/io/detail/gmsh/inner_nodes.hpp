#pragma once

#include <span>
#include <string>

#include <hexfree/fem/io/detail/gmsh/contents.hpp>

namespace hexfree::detail::gmsh {

/// Faces whose two cells share their vertices but not their other nodes. Each text describes the first, or is empty.
struct UnsharedFaceNodes {
  std::string crack;  ///< Faces that span a region one cell wide. That is how a file holds such a crack.
  std::string seam;   ///< Faces of a longer interface, as between blocks of which only the vertices were merged.
};

/// Only the tags show such faces, since both sides may lie at the same points.
UnsharedFaceNodes describe_unshared_face_nodes(const Contents& file, std::span<const Element* const> cells);

}  // namespace hexfree::detail::gmsh
