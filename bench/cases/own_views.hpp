#pragma once

#include <cstddef>
#include <vector>

#include <hexfree/hexfree.hpp>

namespace hexfree::bench {

template <class T>
DeviceView<T> on_device(const std::vector<T>& values) {
  DeviceView<T> view("hexfree::bench::views", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

/// The arrays that an application would hold for a space on a cube with straight-sided cells, all sides held.
inline CellViews views_of_cube(const Space<3>& space) {
  const Mesh<3>& mesh = space.mesh();
  std::vector<LocalIndex> dofs;
  std::vector<double> corners;
  std::vector<LocalIndex> fixed;
  for (LocalIndex cell = 0; cell < mesh.local_cells(); ++cell) {
    dofs.insert(dofs.end(), space.cell_dofs(cell).begin(), space.cell_dofs(cell).end());
    for (int vertex = 0; vertex < 8; ++vertex)
      for (const double x : mesh.map(cell, {1.0 * (vertex & 1), 1.0 * (vertex >> 1 & 1), 1.0 * (vertex >> 2)}))
        corners.push_back(x);
  }
  const std::vector<Coordinates<3>> nodes = space.owned_node_coordinates();
  for (std::size_t node = 0; node < nodes.size(); ++node)
    for (const double x : nodes[node])
      if (x < 1e-9 || x > 1 - 1e-9) fixed.push_back(static_cast<LocalIndex>(node));
  return {.degree = space.degree(),
          .partitioner = space.partitioner(),
          .dof_indices = on_device(dofs),
          .nodes = on_device(corners),
          .dirichlet_dofs = on_device(fixed)};
}

}  // namespace hexfree::bench
