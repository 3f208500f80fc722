#pragma once

#include <cstdint>

#include <hexfree/fem/element/detail/basis_at_point.hpp>
#include <hexfree/fem/mesh/detail/cells/device_maps.hpp>

namespace hexfree::detail {

/// The maps of DeviceMaps at single points, as a kernel sees them. Entries past the dimension are 0.
struct MapAtPoint {
  struct Value {
    double parts[4][3];  // [the offset from the cell's origin, then each derivative][coordinate]
  };

  explicit MapAtPoint(const DeviceMaps& maps)
      : dim(maps.dim),
        nodes(power(maps.degree + 1, maps.dim)),
        basis(LineBasis::of_degree(maps.degree)),
        cells(maps.nodes()) {}

  int dim;
  int nodes;  // Of a cell.
  LineBasis basis;
  CellNodes cells;

  KOKKOS_FUNCTION double origin(LocalIndex cell, int c) const { return cells.origin(cell, c); }

  KOKKOS_FUNCTION Value operator()(LocalIndex cell, const double* reference) const {
    double values[3][max_degree + 1];
    double slopes[3][max_degree + 1];
    for (int d = 0; d < 3; ++d) {
      values[d][0] = 1;
      slopes[d][0] = 0;
      if (d < dim) basis.evaluate(reference[d], values[d], slopes[d]);
    }
    Value result{};
    for (int c = 0; c < dim; ++c) {
      int node = 0;
      for (int z = 0; z < (dim > 2 ? basis.size : 1); ++z)
        for (int y = 0; y < (dim > 1 ? basis.size : 1); ++y) {
          double value = 0;
          double slope = 0;
          HEXFREE_UNROLL_IF(false)
          for (int x = 0; x < basis.size; ++x) {
            const double offset = cells.offset(cell, c, node++);
            value += values[0][x] * offset;
            slope += slopes[0][x] * offset;
          }
          result.parts[0][c] += value * values[1][y] * values[2][z];
          result.parts[1][c] += slope * values[1][y] * values[2][z];
          result.parts[2][c] += value * slopes[1][y] * values[2][z];
          result.parts[3][c] += value * values[1][y] * slopes[2][z];
        }
    }
    return result;
  }

  /// Writes the value to an array [part][count items][coordinate], as Samples::map holds it.
  KOKKOS_FUNCTION void store(const Value& value, LocalIndex item, LocalIndex count, double* map) const {
    for (int part = 0; part <= dim; ++part)
      for (int c = 0; c < dim; ++c) map[(std::int64_t{part} * count + item) * dim + c] = value.parts[part][c];
  }
};

}  // namespace hexfree::detail
