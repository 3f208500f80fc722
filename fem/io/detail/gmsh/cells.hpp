#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <hexfree/fem/io/detail/gmsh/inner_nodes.hpp>
#include <hexfree/fem/io/detail/gmsh/periodic_links.hpp>
#include <hexfree/fem/mesh/cell_list.hpp>
#include <hexfree/fem/mesh/detail/coarse/part_labels.hpp>

namespace hexfree::detail::gmsh {

/// The cells of a file, with its boundary ids and names. Vertices have the file's node tags.
struct Cells {
  std::variant<CellList<1>, CellList<2>, CellList<3>> list;
  bool has_periodic_section = false;
  PeriodicBoundaries periodic;
  UnsharedFaceNodes unshared;
  GivenParts parts;
  int untagged_id = 0;
  std::vector<std::string> notes;

  int dim() const { return static_cast<int>(list.index()) + 1; }
};

/// Whether triangles, tetrahedra and prisms are split into cells or refused.
enum class Simplices { refused, split };

/// Throws an Error that names the file.
Cells make_cells(Contents file, Simplices simplices);

/// The cells in the bytes of a Gmsh file. Throws an Error that names `source`.
Cells parse_cells(std::string_view bytes, std::string_view source);

/// All bytes of a file or a pipe.
std::string read_bytes(const std::string& path);

}  // namespace hexfree::detail::gmsh
