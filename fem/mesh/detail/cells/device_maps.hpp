#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <hexfree/core/detail/buffer.hpp>
#include <hexfree/fem/element/detail/geometry_kind.hpp>
#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// Finds the polynomial in x - 1/2, of degree 2 or less, that meets a cell's map at 0, 1/2 and 1.
struct PolynomialFit {
  int dim;
  int nodes[3];  // In each direction, and 1 past the dimension.
  const double* offsets;
  const double* to_monomials;

  KOKKOS_FUNCTION int nodes_per_cell() const { return nodes[0] * nodes[1] * nodes[2]; }
  KOKKOS_FUNCTION int powers(int d) const { return nodes[d] < 3 ? nodes[d] : 3; }
  KOKKOS_FUNCTION const double* values(LocalIndex cell, int c) const {
    return offsets + (std::int64_t{cell} * dim + c) * nodes_per_cell();
  }

  /// Of x^i y^j z^k in coordinate c.
  KOKKOS_FUNCTION double coefficient(LocalIndex cell, int c, int i, int j, int k) const {
    const double* value = values(cell, c);
    double sum = 0;
    for (int z = 0; z < nodes[2]; ++z)
      for (int y = 0; y < nodes[1]; ++y) {
        double row = 0;
        for (int x = 0; x < nodes[0]; ++x) row += to_monomials[i * nodes[0] + x] * *value++;
        sum += row * (dim > 1 ? to_monomials[j * nodes[0] + y] : 1) * (dim > 2 ? to_monomials[k * nodes[0] + z] : 1);
      }
    return sum;
  }
};

/// The maps of one rank's cells, in their own order and in double. All geometry data comes from here. Offsets from an
/// origin keep their digits in a small cell far from zero.
struct DeviceMaps {
  int dim;
  int degree;
  Buffer<double> origins;         // [cell][dim]
  Buffer<double> offsets;         // [cell][dim][Gauss-Lobatto node]
  Buffer<double> to_monomials{};  // [power 0 to 2][node]
  Buffer<GeometryKind> kinds{};   // [cell]: the cheapest that holds the cell to rounding.
  std::array<std::int64_t, geometry_kinds> cells_of_kind{};
  double least_size = 1;  // The extent of the smallest cell.
  double greatest_size = 1;

  PolynomialFit fit() const {
    const int n = degree + 1;
    return {dim, {n, dim > 1 ? n : 1, dim > 2 ? n : 1}, offsets.data(), to_monomials.data()};
  }
  std::size_t bytes() const { return origins.bytes() + offsets.bytes() + kinds.bytes(); }
};

/// `boxes` are the mesh's cells on the device.
DeviceMaps maps_of_mesh(const Context& context, const MeshData& mesh, const Buffer<Cell>& boxes);

/// `positions` is [cell][Gauss-Lobatto node][dim], on the device.
DeviceMaps maps_of_nodes(const Context& context, int dim, int degree, LocalIndex cells, const double* positions);

}  // namespace hexfree::detail
