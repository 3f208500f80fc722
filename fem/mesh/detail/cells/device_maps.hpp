#pragma once

#include <hexfree/core/detail/buffer.hpp>
#include <hexfree/fem/element/local_cells.hpp>
#include <hexfree/fem/kernel/detail/cell/launch.hpp>

namespace hexfree::detail {

/// The maps and materials of one rank's cells, in their own order and in double. All geometry data comes from here.
/// Spaces on one mesh share it.
struct DeviceMaps {
  DeviceMaps(const Context& context, const LocalCells& cells);

  int dim;
  int degree;
  Buffer<double> origins;           // [cell][dim]
  Buffer<double> offsets;           // [cell][dim][Gauss-Lobatto node]
  Buffer<int> material_ids;         // [cell]
  std::vector<GeometryKind> kinds;  // [cell]: the cheapest that holds the cell to rounding.
  double least_size = 1;            // The extent of the smallest cell.
  double greatest_size = 1;

  std::size_t bytes() const { return origins.bytes() + offsets.bytes() + material_ids.bytes(); }

  /// Writes the listed cells in the layout of `kind`, which is not `stored`, with `block` cells interleaved.
  template <Real Number>
  void write_compact(const Context& context, GeometryKind kind, const LocalIndex* cell_ids, LocalIndex count, int block,
                     Number* geometry) const;

 private:
  Buffer<double> to_monomials_;  // [power 0 to 2][node]
};

}  // namespace hexfree::detail
