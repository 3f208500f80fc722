#pragma once

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

struct GivenParts;

/// Checks the list, spreads its cells over the ranks and finds the boundary. Collective.
template <int dim>
MeshPointer assemble_mesh(const Communicator& comm, CellList<dim> cells, const MeshOptions& options,
                          const GivenParts* parts = nullptr, int untagged_id = 0);

}  // namespace hexfree::detail
