#pragma once

#include <memory>

#include <hexfree/fem/element/local_cells.hpp>
#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// Numbers the DoFs of continuous Lagrange elements. Collective.
std::shared_ptr<const LocalCells> number_dofs(const MeshPointer& mesh, int degree, int components);

}  // namespace hexfree::detail
