#pragma once

#include <optional>
#include <string>
#include <vector>

#include <hexfree/fem/io/detail/gmsh/element_types.hpp>

namespace hexfree::detail::exodus {

/// The elements of a block, in Gmsh's terms.
struct BlockType {
  const gmsh::ElementType* type;
  std::vector<int> nodes;               // [Gmsh's node]: its place in the file's list. Further nodes are not needed.
  std::vector<std::vector<int>> sides;  // The vertices of each face, in the order of Exodus's side numbers.
  bool is_shell;                        // Its sides 1 and 2 are its own faces, and its edges follow.
};

/// The dimension of the elements that Exodus calls so, or -1 if the name is not known.
int dimension_of(const std::string& name, int nodes, int space_dim);

/// Nothing for a shape or a number of nodes that cannot be read.
std::optional<BlockType> block_type(const std::string& name, int nodes, int space_dim);

}  // namespace hexfree::detail::exodus
