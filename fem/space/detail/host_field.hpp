#pragma once

#include <array>
#include <span>
#include <vector>

#include <hexfree/fem/element/lagrange.hpp>
#include <hexfree/fem/element/local_cells.hpp>

namespace hexfree::detail {

/// A finite-element function on the host, cell by cell.
class HostField {
 public:
  /// Takes [owned node][component], and fetches the ghosts. `components` need not be that of the cells. Collective.
  HostField(const LocalCells& cells, std::span<const double> owned, int components);

  /// The function at the cell's own nodes, [node][component], also where they hang.
  std::vector<double> cell_values(LocalIndex cell) const;

 private:
  void interpolate_hanging_nodes(HangingCode code, std::vector<double>& values) const;

  const LocalCells& cells_;
  std::span<const double> owned_;
  std::vector<double> ghosts_;
  int components_;
  std::array<Matrix1D, 2> to_half_;  // From a parent's nodes to those of its lower and its upper half.
};

}  // namespace hexfree::detail
