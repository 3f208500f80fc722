#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <hexfree/core/detail/buffer.hpp>
#include <hexfree/fem/element/detail/geometry_kind.hpp>
#include <hexfree/fem/mesh/detail/cells/cell_nodes.hpp>
#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// Finds the polynomial in x - 1/2, of degree 2 or less, that meets a cell's map at 0, 1/2 and 1.
struct PolynomialFit {
  int dim;
  int nodes[3];  // In each direction, and 1 past the dimension.
  CellNodes cells;
  const double* to_monomials;

  KOKKOS_FUNCTION int nodes_per_cell() const { return nodes[0] * nodes[1] * nodes[2]; }
  KOKKOS_FUNCTION int powers(int d) const { return nodes[d] < 3 ? nodes[d] : 3; }

  /// Of x^i y^j z^k in coordinate c.
  KOKKOS_FUNCTION double coefficient(LocalIndex cell, int c, int i, int j, int k) const {
    double sum = 0;
    int node = 0;
    HEXFREE_UNROLL_IF(false)
    for (int z = 0; z < nodes[2]; ++z) {
      HEXFREE_UNROLL_IF(false)
      for (int y = 0; y < nodes[1]; ++y) {
        double row = 0;
        HEXFREE_UNROLL_IF(false)
        for (int x = 0; x < nodes[0]; ++x) row += to_monomials[i * nodes[0] + x] * cells.offset(cell, c, node++);
        sum += row * (dim > 1 ? to_monomials[j * nodes[0] + y] : 1) * (dim > 2 ? to_monomials[k * nodes[0] + z] : 1);
      }
    }
    return sum;
  }
};

/// The maps of one rank's cells, in their own order and in double. All geometry data comes from here.
struct DeviceMaps {
  int dim;
  int degree;
  Buffer<double> origins;  // These three are those of CellNodes.
  Buffer<double> offsets;
  Buffer<LocalIndex> vertices{};  // They belong to the CellSet.
  Buffer<double> to_monomials{};  // [power 0 to 2][node]
  Buffer<GeometryKind> kinds{};   // [cell]: the cheapest that holds the cell to rounding.
  std::array<std::int64_t, geometry_kinds> cells_of_kind{};
  double least_size = 1;  // The extent of the smallest cell.
  double greatest_size = 1;

  CellNodes nodes() const {
    return {dim, degree, power(degree + 1, dim), origins.data(), offsets.data(), vertices.data()};
  }
  PolynomialFit fit() const {
    const int n = degree + 1;
    return {dim, {n, dim > 1 ? n : 1, dim > 2 ? n : 1}, nodes(), to_monomials.data()};
  }
  std::size_t bytes() const { return origins.bytes() + offsets.bytes() + kinds.bytes(); }
};

/// `boxes` are the mesh's cells on the device.
DeviceMaps maps_of_mesh(const Context& context, const MeshData& mesh, const Buffer<Cell>& boxes);

/// Those of this rank's coarse cells.
DeviceMaps maps_of_coarse_cells(const Context& context, const MeshData& mesh);

/// Lets straight-sided cells share their vertices, if they agree about them. `vertices` is [cell][vertex].
void share_vertices(const Context& context, const Buffer<LocalIndex>& vertices, LocalIndex count, DeviceMaps& maps);

/// `positions` is [cell][Gauss-Lobatto node][dim], on the device.
DeviceMaps maps_of_nodes(const Context& context, int dim, int degree, LocalIndex cells, const double* positions);

}  // namespace hexfree::detail
