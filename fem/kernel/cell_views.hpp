#pragma once

#include <memory>
#include <vector>

#include <hexfree/fem/kernel/detail/schedule/restriction.hpp>

namespace hexfree {

/// An application's own cells on one rank, in device memory. A MatrixFree checks the arrays and keeps its own copy,
/// all on the device. Cells keep their numbers, and DoFs their indices.
struct CellViews {
  int degree = 1;           ///< Of the Lagrange element, whose nodes are the Gauss-Lobatto points.
  int components = 1;       ///< The number of values at each node.
  int geometry_degree = 1;  ///< The degree g of the cells' maps.
  /// The owned DoFs and the ghosts, which give the local indices their meaning.
  std::shared_ptr<const Partitioner> partitioner{};
  /// [cell][component][(degree + 1)^dim nodes, x fastest]: local indices.
  DeviceView<const LocalIndex> dof_indices{};
  /// [cell][(g + 1)^dim Gauss-Lobatto nodes, x fastest][dim]: positions. The orientation must be positive.
  DeviceView<const double> nodes{};
  DeviceView<const LocalIndex> dirichlet_dofs{};    ///< Local indices. One rank that holds a DoF is enough.
  DeviceView<const int> material_ids{};             ///< [cell], or empty for 0.
  DeviceView<const HangingCode> hanging_codes{};    ///< [cell], or empty if nothing hangs.
  DeviceView<const BoundaryFace> boundary_faces{};  ///< For boundary terms, and Dirichlet boundaries by id.
};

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
