#pragma once

#include <memory>
#include <vector>

#include <hexfree/fem/kernel/detail/schedule/restriction.hpp>

namespace hexfree {

/// @addtogroup spaces
/// @{

/// An application's own cells on one rank, in device memory. A MatrixFree checks the arrays and keeps its own copy, all
/// on the device. Cells and DoFs keep their indices.
struct CellViews {
  int degree = 1;           ///< The degree of the Lagrange element, whose nodes are the Gauss-Lobatto points.
  int components = 1;       ///< The number of values at each node.
  int geometry_degree = 1;  ///< The degree g of the cells' maps.
  /// The owned DoFs and the ghosts, which give the local indices their meaning.
  std::shared_ptr<const Partitioner> partitioner{};
  /// The local indices of the cells' DoFs, as [cell][component][(degree + 1)^dim nodes, x fastest].
  DeviceView<const LocalIndex> dof_indices{};
  /// The coordinates that define the cells' maps, as [cell][(g + 1)^dim Gauss-Lobatto nodes, x fastest][dim], with g
  /// the geometry_degree. Each cell's orientation must be positive.
  DeviceView<const double> nodes{};
  /// The local indices of the fixed DoFs. It is enough that one of the ranks that have a DoF lists it.
  DeviceView<const LocalIndex> dirichlet_dofs{};
  DeviceView<const int> material_ids{};           ///< The material id of each cell, or empty if all are 0.
  DeviceView<const HangingCode> hanging_codes{};  ///< The HangingCode of each cell, or empty if no node hangs.
  /// The boundary faces, which boundary terms and Dirichlet boundaries by id need.
  DeviceView<const BoundaryFace> boundary_faces{};
};

/// @}

namespace detail {

/// Collective. Throws Error on all ranks for arrays that do not fit together.
ConstrainedDofs field_of_views(const Context& context, int dim, const CellViews& views, const Constraints& constraints);

/// The same for the fields of a system. The first Views give the cells.
std::vector<ConstrainedDofs> fields_of_views(const Context& context, int dim, const std::vector<CellViews>& views,
                                             const std::vector<Constraints>& constraints);

/// Throws Error on all ranks if a cell's Jacobian is not positive at a Gauss point, of as many as the rule has.
/// Collective.
void require_positive_cells(const Restriction& restriction, const Quadrature& rule);

}  // namespace detail
}  // namespace hexfree
