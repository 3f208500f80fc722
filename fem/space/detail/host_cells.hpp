#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <hexfree/fem/element/detail/hanging_nodes.hpp>
#include <hexfree/fem/element/local_cells.hpp>

namespace hexfree::detail {

/// A copy on the host of one rank's cells and their DoFs, for the functions that take or return host arrays.
/// Set-up never makes one.
struct HostCells : Element {
  int geometry_degree = 1;
  LocalIndex size = 0;
  std::shared_ptr<const Partitioner> partitioner;
  std::vector<LocalIndex> dof_indices;     // [cell][component][node]
  std::vector<HangingCode> hanging_codes;  // [cell], or empty where nothing hangs on this rank
  std::vector<int> material_ids;           // [cell]
  std::vector<BoundaryFace> boundary_faces;
  std::function<void(LocalIndex cell, double* origin, double* offsets)> geometry;  // See CellMaps.
};

inline HangingCode hanging_code_of(const HostCells& cells, LocalIndex cell) {
  return cells.hanging_codes.empty() ? 0 : cells.hanging_codes[cell];
}

/// A cell's part of dof_indices. Throws Error if there is no such cell.
std::span<const LocalIndex> dofs_of_cell(const HostCells& cells, LocalIndex cell);

/// Applies the same matrix along each of `dim` directions.
std::vector<double> contract_all(int dim, const Matrix1D& matrix, std::span<const double> values, int width);

/// The cell's map, [point][dim], at the points to which `matrix` interpolates from the geometry's Gauss-Lobatto nodes.
std::vector<double> mapped_points(const HostCells& cells, LocalIndex cell, const Matrix1D& matrix);

/// [owned node][dim].
std::vector<double> owned_node_coordinates(const HostCells& cells);

}  // namespace hexfree::detail
