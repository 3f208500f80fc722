#pragma once

#include <memory>
#include <span>
#include <vector>

#include <hexfree/fem/element/local_cells.hpp>
#include <hexfree/fem/mesh/mesh_data.hpp>

namespace hexfree::detail {

/// Numbers the DoFs of continuous Lagrange elements. Collective.
std::shared_ptr<const LocalCells> number_dofs(const MeshPointer& mesh, int degree, int components);

/// A cell's part of dof_indices. Throws Error if there is no such cell.
std::span<const LocalIndex> dofs_of_cell(const LocalCells& cells, LocalIndex cell);

/// [owned node][dim].
std::vector<double> owned_node_coordinates(const LocalCells& cells);

}  // namespace hexfree::detail
