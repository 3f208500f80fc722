#pragma once

#include <array>
#include <cstddef>

#include <hexfree/fem/mesh/detail/coarse/simple_shapes.hpp>
#include <hexfree/fem/mesh/mesh.hpp>

namespace hexfree {

/// @addtogroup meshes
/// @{

/// The unit cube in equal cells, `cells_per_side` along each direction. Its lower face in direction d has the boundary
/// id 2 d + 1, the upper one 2 d + 2. Collective.
template <int dim>
Mesh<dim> cube(const Context& context, GlobalIndex cells_per_side = 1) {
  return detail::Access::make<Mesh<dim>>(context,
                                         detail::make_cube(context.communicator(), dim, cells_per_side, false));
}

/// The mesh of cube(), with each vertex moved by (0.05, -0.04, 0.03) sin(pi x) sin(pi y) sin(pi z). Below 3D, the
/// components and factors of the missing directions are left out. Collective.
template <int dim>
Mesh<dim> warped_cube(const Context& context, GlobalIndex cells_per_side) {
  return detail::Access::make<Mesh<dim>>(context, detail::make_cube(context.communicator(), dim, cells_per_side, true));
}

/// The box from the origin to `sizes`, in cells[d] equal cells along each direction d, with the boundary ids of cube().
/// Collective. Throws Error unless each size is positive and each count at least 1.
template <int dim>
Mesh<dim> box(const Context& context, const Coordinates<dim>& sizes,
              const std::array<GlobalIndex, static_cast<std::size_t>(dim)>& cells) {
  return detail::Access::make<Mesh<dim>>(context, detail::make_box(context.communicator(), sizes, cells));
}

/// The annulus or spherical shell between the radii 0.5 (boundary id 1) and 1 (boundary id 2), in 96 curved cells whose
/// maps have the degree `geometry_degree`. Collective. Throws Error in 1D.
template <int dim>
Mesh<dim> shell(const Context& context, int geometry_degree) {
  return detail::Access::make<Mesh<dim>>(context, detail::make_shell(context.communicator(), dim, geometry_degree));
}

/// @}

}  // namespace hexfree
