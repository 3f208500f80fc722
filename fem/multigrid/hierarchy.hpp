#pragma once

#include <memory>
#include <vector>

#include <hexfree/fem/kernel/matrix_free.hpp>

namespace hexfree {

/// One level of a Multigrid.
struct MultigridLevel {
  int degree;         ///< The polynomial degree on this level.
  GlobalIndex cells;  ///< The cells of all ranks.
  GlobalIndex dofs;   ///< The DoFs of all ranks.
};

/// The options of a MultigridHierarchy.
struct HierarchyOptions {
  /// At degree 1, the mesh is coarsened while it can be and has more DoFs than this.
  GlobalIndex coarse_size = 1000;
};

namespace detail {
template <int dim, Real Number>
class Hierarchy;
}

/// The levels below a MatrixFree and the transfers between them, without any operator: the degree is halved down to 1,
/// and then a Space's mesh is coarsened. make_multigrid takes it in place of the MatrixFree, so that several operators
/// share these. The first one in each precision also makes the levels' launches and geometry in that precision.
///
/// Copies share their data. The multigrids on one hierarchy share work vectors, so they must not run at the same time.
template <int dim, Real Number>
class MultigridHierarchy {
 public:
  /// Collective.
  explicit MultigridHierarchy(const MatrixFree<dim, Number>& matrix_free, const HierarchyOptions& options = {});

  /// The MatrixFree that it was made from.
  const MatrixFree<dim, Number>& matrix_free() const;
  /// The levels, the finest first.
  const std::vector<MultigridLevel>& levels() const;

 private:
  friend struct detail::Access;

  const std::shared_ptr<const detail::Hierarchy<dim, Number>>& internals() const { return hierarchy_; }

  std::shared_ptr<const detail::Hierarchy<dim, Number>> hierarchy_;
};

}  // namespace hexfree
