#pragma once

#include <span>
#include <vector>

#include <hexfree/fem/element/lagrange.hpp>
#include <hexfree/fem/space/detail/host_cells.hpp>

namespace hexfree::detail {

/// A finite-element function on the host, cell by cell.
class HostField {
 public:
  /// Takes [owned node][component], and fetches the ghosts. `components` need not be that of the cells. Collective.
  HostField(const HostCells& cells, std::span<const double> owned, int components);

  /// The function at the cell's own nodes, [node][component], also where they hang.
  std::vector<double> cell_values(LocalIndex cell) const;

 private:
  const HostCells& cells_;
  std::span<const double> owned_;
  std::vector<double> ghosts_;
  int components_;
  std::vector<double> to_halves_;
};

}  // namespace hexfree::detail
