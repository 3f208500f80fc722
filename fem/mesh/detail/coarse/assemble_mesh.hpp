#pragma once

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// Checks the list, spreads its cells over the ranks and finds the boundary. Collective.
template <int dim>
MeshPointer assemble_mesh(const Communicator& comm, CellList<dim> cells, const MeshOptions& options);

}  // namespace hexfree::detail
