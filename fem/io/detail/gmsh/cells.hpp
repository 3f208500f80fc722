#pragma once

#include <string>
#include <string_view>
#include <variant>

#include <hexfree/fem/io/detail/gmsh/inner_nodes.hpp>
#include <hexfree/fem/io/detail/gmsh/periodic_links.hpp>
#include <hexfree/fem/mesh/cell_list.hpp>

namespace hexfree::detail::gmsh {

/// The cells of a file, with its boundary ids and names. Vertices have the file's node tags.
struct Cells {
  std::variant<CellList<1>, CellList<2>, CellList<3>> list;
  bool has_periodic_section = false;
  PeriodicBoundaries periodic;
  UnsharedFaceNodes unshared;

  int dim() const { return static_cast<int>(list.index()) + 1; }
};

/// The cells in the bytes of a file. Throws an Error that names `source`.
Cells parse_cells(std::string_view bytes, std::string_view source);

/// The cells in a file.
Cells read_cells(const std::string& path);

}  // namespace hexfree::detail::gmsh
