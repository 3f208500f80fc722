#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include <hexfree/fem/space/detail/host_cells.hpp>

namespace hexfree::detail::vtu {

/// One rank's cells as VTK's Lagrange cells, whose points are equally spaced. Cells share the points that they have in
/// common, but for those that hang.
class Grid {
 public:
  /// `cells` has the degree of the VTK cells, and no periodic face. Materials in different layers share no point.
  Grid(const HostCells& cells, const std::map<int, int>& layer_of_material);

  std::size_t points() const { return points_; }
  /// VTK's number for the kind of cell.
  std::uint8_t cell_type() const;
  /// [cell][node in VTK's order]: the node's point.
  const std::vector<LocalIndex>& connectivity() const { return connectivity_; }
  std::size_t points_per_cell() const { return node_order_.size(); }

  /// Turns each cell's [node, x fastest][width] into [point][padded_width], with zeros behind.
  std::vector<double> at_points(int width, int padded_width,
                                const std::function<std::vector<double>(LocalIndex)>& cell_values) const;

 private:
  int dim_;
  int order_;
  std::vector<int> node_order_;  // [place in VTK's order]: the node, x fastest.
  std::vector<LocalIndex> connectivity_;
  LocalIndex points_ = 0;
};

}  // namespace hexfree::detail::vtu
