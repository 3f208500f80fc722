#pragma once

#include <span>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// See cube and warped_cube. Each rank makes only its own cells.
MeshPointer make_cube(const Communicator& comm, int dim, GlobalIndex cells_per_side, bool warped);

/// See box. Both lists have an entry for each direction.
MeshPointer make_box(const Communicator& comm, std::span<const double> sizes, std::span<const GlobalIndex> cells);

/// See shell.
MeshPointer make_shell(const Communicator& comm, int dim, int geometry_degree);

}  // namespace hexfree::detail
