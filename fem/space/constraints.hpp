#pragma once

#include <utility>
#include <vector>

#include <hexfree/core/types.hpp>

namespace hexfree {

template <int dim>
class Space;

/// @addtogroup spaces
/// @{

/// Fixes the DoFs on some boundaries.
struct DirichletBoundary {
  std::vector<int> ids{};         ///< Boundary ids, or ids from Mesh::part_id.
  std::vector<int> components{};  ///< The components that are fixed, or empty for all.
};

/// The constraint x[dof] = constant + the sum of weight * x[other] over the terms. Indices are global.
struct AffineConstraint {
  GlobalIndex dof = 0;  ///< The global index of the constrained DoF.
  std::vector<std::pair<GlobalIndex, double>>
      terms{};          ///< Each other DoF, which may be constrained too, and its weight.
  double constant = 0;  ///< The inhomogeneity.
};

/// The DoFs that are not unknowns. Dirichlet values are not stored here, but in the solution vector. Hanging nodes and
/// periodicity need no entry, since the Space takes them from the mesh.
struct Constraints {
  std::vector<DirichletBoundary> boundaries{};  ///< The boundaries with fixed DoFs, the same on all ranks.
  std::vector<GlobalIndex> dirichlet_dofs{};    ///< The global indices of single fixed DoFs. Any rank may list any DoF.
  /// The affine constraints. Any rank may give any of them, and every rank gets a copy of all during set-up.
  std::vector<AffineConstraint> affine{};
};

/// Constraints that fix every component on the whole boundary.
template <int dim>
Constraints dirichlet(const Space<dim>& space) {
  return {.boundaries = {{.ids = space.mesh().boundary_ids()}}};
}

/// Constraints that fix some components, by default all, on the boundaries or parts with these ids.
template <int dim>
Constraints dirichlet(const Space<dim>& /*space*/, std::vector<int> ids, std::vector<int> components = {}) {
  return {.boundaries = {{std::move(ids), std::move(components)}}};
}

/// @}

}  // namespace hexfree
