#pragma once

#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include <hexfree/fem/multigrid/detail/levels/transfer.hpp>
#include <hexfree/fem/multigrid/hierarchy.hpp>

namespace hexfree::detail {

/// The way from a level to the next coarser one, with the vectors that a cycle needs for it.
template <Real Level>
struct Descent {
  Transfer<Level> transfer;
  Vector<Level> product;
  Vector<Level> coarse_b;
  Vector<Level> coarse_x;
};

/// All that a cycle in one precision needs beside its operators and smoothers.
template <Real Level>
struct CycleWorkspace {
  std::vector<Descent<Level>> descents;  // From each level but the coarsest.
  Vector<Level> low_b;                   // The cycle's arguments, where they come in another precision.
  Vector<Level> low_x;

  std::size_t bytes() const;
};

/// A hierarchy in one precision.
template <int dim, Real Level>
struct PreciseLevels {
  std::vector<MatrixFree<dim, Level>> smoothed;  // Each level but the coarsest.
  std::shared_ptr<CycleWorkspace<Level>> workspace;
};

/// The DoFs of one level, with their constraints.
template <int dim>
struct LevelSpace {
  std::optional<Space<dim>> space;  // None below an application's own Views.
  ConstrainedDofs field;
  FinestPointArrays finest_points{};

  std::size_t bytes() const { return space ? space->memory_consumption() : 0; }
};

/// What a MultigridHierarchy holds. The functions that return a part make it on first use, and are collective.
template <int dim, Real Number>
class Hierarchy {
 public:
  Hierarchy(const MatrixFree<dim, Number>& matrix_free, const HierarchyOptions& given);

  MatrixFree<dim, Number> finest;
  HierarchyOptions options;
  std::vector<LevelSpace<dim>> spaces;
  std::vector<MultigridLevel> levels;
  MatrixFree<dim, double> coarsest;  // Its matrix is assembled in double, whatever the precision of the others.

  template <Real Level>
  const PreciseLevels<dim, Level>& in_precision() const;
  /// For each level but the coarsest. See smoothing_steps.
  const std::vector<int>& steps_for_stretch() const;
  /// The rotations of a displacement field on the coarsest level. Other fields have none.
  const std::vector<Vector<double>>& rotations() const;

 private:
  mutable std::tuple<std::optional<PreciseLevels<dim, float>>, std::optional<PreciseLevels<dim, double>>> precise_;
  mutable std::optional<std::vector<int>> steps_;
  mutable std::optional<std::vector<Vector<double>>> rotations_;
};

}  // namespace hexfree::detail
