#pragma once

#include <memory>
#include <vector>

#include <hexfree/fem/kernel/matrix_free.hpp>

namespace hexfree {

/// @addtogroup multigrid
/// @{

/// One level of a Multigrid.
struct MultigridLevel {
  int degree;         ///< The polynomial degree on this level.
  GlobalIndex cells;  ///< The number of cells of all ranks.
  GlobalIndex dofs;   ///< The number of DoFs of all ranks.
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

/// The levels below a MatrixFree, with the prolongations and restrictions between them but without any operator. The
/// degree is halved down to 1, and then the mesh is coarsened if the MatrixFree has a Space. Pass the hierarchy to
/// make_multigrid() instead of the MatrixFree, so that several operators share the levels. The first multigrid in each
/// precision also sets up the levels' kernel launches and geometry in that precision.
///
/// Copies share their data. The multigrids on one hierarchy share work vectors, so they must not be used at the same
/// time.
template <int dim, Real Number>
class MultigridHierarchy {
 public:
  /// Builds the levels below `matrix_free`. Collective.
  explicit MultigridHierarchy(const MatrixFree<dim, Number>& matrix_free, const HierarchyOptions& options = {});

  /// The MatrixFree that the hierarchy was made from.
  const MatrixFree<dim, Number>& matrix_free() const;
  /// The levels, the finest first.
  const std::vector<MultigridLevel>& levels() const;

 private:
  friend struct detail::Access;

  const std::shared_ptr<const detail::Hierarchy<dim, Number>>& internals() const { return hierarchy_; }

  std::shared_ptr<const detail::Hierarchy<dim, Number>> hierarchy_;
};

/// @}

}  // namespace hexfree
