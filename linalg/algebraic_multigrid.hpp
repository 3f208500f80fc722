#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <hexfree/linalg/sparse_matrix.hpp>

namespace hexfree {

/// @addtogroup multigrid
/// @{

/// The options of an AlgebraicMultigrid. They must agree on all ranks.
struct AlgebraicMultigridOptions {
  /// The number of unknowns at each node. Row node * components + c belongs to component c.
  int components = 1;
  /// Whether the matrix may have a null space, as it has without Dirichlet rows. The set-up finds the null space.
  bool singular = false;
  /// Vectors of low energy besides the constant of each component. For elasticity, give the rotations.
  std::vector<Vector<double>> near_null_space = {};
  /// The number of V-cycles in one apply.
  int cycles = 2;
  /// A level is inverted densely once at most this many of its rows couple to others.
  int dense_rows = 1000;
};

namespace detail {
struct NullSpaceFacts {
  bool drops_modes = false;  // The option `singular` has made a difference.
};
}  // namespace detail

/// An approximate inverse of a symmetric positive (semi)definite sparse matrix, by smoothed aggregation. It is meant
/// for the coarsest level of a geometric multigrid: rank 0 gathers the matrix and does all the work.
///
/// It is a fixed symmetric linear operator, and gives the same bits in every run. Rows that couple to no other, such as
/// those of Dirichlet DoFs, are solved exactly, and so is a small matrix. Copies share the work vectors, so they must
/// not be used at the same time.
template <Real Number>
class AlgebraicMultigrid {
 public:
  /// Builds the levels on the context's execution space instance. The matrix is not needed afterwards. Collective.
  /// Throws Error on all ranks if the matrix proves indefinite, or singular without the option `singular`, or if memory
  /// runs out.
  explicit AlgebraicMultigrid(const SparseMatrix<double>& matrix, const AlgebraicMultigridOptions& options = {});

  /// Overwrites x with an approximate solution of A x = b. Both vectors need the matrix's owned ranges, and may have
  /// any ghosts. Collective. It allocates nothing, and on one rank it does not fence.
  void apply(const Vector<Number>& b, Vector<Number>& x) const;

  /// The number of levels. With one, apply is exact and takes one launch.
  int levels() const;
  /// The bytes of this rank's matrices and work vectors.
  std::size_t memory_consumption() const;

 private:
  friend struct detail::Access;
  struct State;

  const detail::NullSpaceFacts& internals() const;

  std::shared_ptr<const State> state_;
};

/// @}

}  // namespace hexfree
