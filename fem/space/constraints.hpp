#pragma once

#include <utility>
#include <vector>

#include <hexfree/core/types.hpp>

namespace hexfree {

template <int dim>
class Space;

/// Fixes the DoFs on some boundaries.
struct DirichletBoundary {
  std::vector<int> ids{};         ///< Boundary ids, or ids from Mesh::part_id.
  std::vector<int> components{};  ///< The components that are fixed, or empty for all.
};

/// x[dof] = constant + the sum of weight * x[other] over the terms. Indices are global.
struct AffineConstraint {
  GlobalIndex dof = 0;  ///< The DoF that follows from others.
  std::vector<std::pair<GlobalIndex, double>>
      terms{};          ///< Each other DoF, which may be constrained too, and its weight.
  double constant = 0;  ///< The inhomogeneity.
};

/// The DoFs that are not unknowns. Dirichlet values are not kept here: they stand in the solution vector.
/// Hanging nodes and periodicity need no entry, since the mesh has them.
struct Constraints {
  std::vector<DirichletBoundary> boundaries{};  ///< The same on all ranks.
  std::vector<GlobalIndex> dirichlet_dofs{};    ///< Single DoFs. Any rank may name any.
  std::vector<AffineConstraint> affine{};       ///< Any rank may give any. Every rank gets a copy during set-up.
};

/// Fixes every component on the whole boundary.
template <int dim>
Constraints dirichlet(const Space<dim>& space) {
  return {.boundaries = {{.ids = space.mesh().boundary_ids()}}};
}

/// Fixes some components, by default all, on the boundaries or parts with these ids.
template <int dim>
Constraints dirichlet(const Space<dim>& /*space*/, std::vector<int> ids, std::vector<int> components = {}) {
  return {.boundaries = {{std::move(ids), std::move(components)}}};
}

}  // namespace hexfree
