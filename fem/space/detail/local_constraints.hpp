#pragma once

#include <cstdint>
#include <string_view>

#include <hexfree/fem/element/local_cells.hpp>
#include <hexfree/fem/space/constraints.hpp>
#include <hexfree/fem/space/detail/sparse_rows.hpp>

namespace hexfree::detail {

enum class DofRole : std::uint8_t { free, dirichlet, dependent };

/// Constraints in one rank's local indices, with chains resolved.
struct LocalConstraints {
  /// Collective. Throws Error on all ranks for an unknown id or index, a cycle, or two constraints on one DoF.
  LocalConstraints(const LocalCells& cells, const Constraints& constraints);

  /// The cells' layout, and as further ghosts the DoFs that the dependent ones on this rank follow from.
  std::shared_ptr<const Partitioner> partitioner;
  std::vector<DofRole> roles;     // [local DoF]
  bool has_dependents = false;    // On any rank.
  HostRows dependents;            // Owned and ghost, by rising target. No column is dependent.
  std::vector<double> constants;  // [row of dependents]

  /// The same rows on free DoFs alone: Dirichlet columns are dropped, and dependent ones replaced by their terms.
  HostRows on_free_dofs(const HostRows& rows) const;
};

/// This rank's faces with any of the ids, each once. Collective. Throws an Error of `function` for an unknown id.
std::vector<BoundaryFace> faces_with_ids(std::string_view function, const LocalCells& cells,
                                         const std::vector<int>& ids);

/// The numbers of a face's nodes in its cell, rising.
std::vector<int> nodes_of_face(int dim, int degree, int face);

/// Says for each local DoF whether it lies on the boundary, as seen from any rank. Collective.
std::vector<std::uint8_t> dofs_on_boundary(std::string_view function, const LocalCells& cells,
                                           const DirichletBoundary& boundary);

}  // namespace hexfree::detail
