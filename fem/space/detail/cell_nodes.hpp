#pragma once

#include <array>
#include <span>
#include <vector>

#include <hexfree/fem/element/lagrange.hpp>
#include <hexfree/fem/element/local_cells.hpp>

namespace hexfree::detail {

/// The indices in each direction of a node in a cell with n nodes a direction.
constexpr std::array<int, 3> node_indices(int n, int node) { return {node % n, node / n % n, node / (n * n)}; }

inline HangingCode hanging_code_of(const LocalCells& cells, LocalIndex cell) {
  return cells.hanging_codes.empty() ? 0 : cells.hanging_codes[cell];
}

/// A cell's part of dof_indices. Throws Error if there is no such cell.
std::span<const LocalIndex> dofs_of_cell(const LocalCells& cells, LocalIndex cell);

/// Applies the same matrix along each of `dim` directions.
std::vector<double> contract_all(int dim, const Matrix1D& matrix, std::span<const double> values, int width);

/// The cell's map, [point][dim], at the points to which `matrix` interpolates from the geometry's Gauss-Lobatto nodes.
std::vector<double> mapped_points(const LocalCells& cells, LocalIndex cell, const Matrix1D& matrix);

/// [owned node][dim].
std::vector<double> owned_node_coordinates(const LocalCells& cells);

}  // namespace hexfree::detail
