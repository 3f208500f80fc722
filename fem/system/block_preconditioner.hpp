#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include <hexfree/fem/system/system_operator.hpp>

namespace hexfree {

/// @addtogroup systems
/// @{

/// A copy of any preconditioner of one field, times a factor, for block_diagonal() and block_triangular().
template <Real Number>
class FieldPreconditioner {
 public:
  /// Stands for `factor` times the preconditioner. In block_triangular(), give the preconditioner of a pressure's Schur
  /// complement the factor -1.
  template <LinearOperator<Number> Preconditioner>
  FieldPreconditioner(const Preconditioner& preconditioner, double factor = 1)
      : apply_([copy = detail::share_until_kokkos_ends<Preconditioner>(preconditioner)](
                   const Vector<Number>& b, Vector<Number>& x) { copy->apply(b, x); }),
        factor_(factor) {}

  /// Overwrites x with the factor times the preconditioner applied to b.
  void apply(const Vector<Number>& b, Vector<Number>& x) const {
    apply_(b, x);
    if (factor_ != 1) x *= factor_;
  }

 private:
  std::function<void(const Vector<Number>&, Vector<Number>&)> apply_;
  double factor_;
};

/// A preconditioner of a System, built from a preconditioner for each field, which acts on that field's block of the
/// vectors. block_diagonal() and block_triangular() make one.
///
/// The equations of different fields have different units, so the 2-norm of a residual may see only one of them.
/// flexible_gmres with this preconditioner weighs the fields so that its norm sees all of them. Copies share their work
/// vectors.
template <Real Number>
class BlockPreconditioner {
 public:
  /// Overwrites x with the preconditioner applied to b. Collective. Throws Error if b or x does not fit the System, or
  /// if they share storage.
  void apply(const Vector<Number>& b, Vector<Number>& x) const;

  /// The weight of each field's residual in the norm that flexible_gmres() uses: 1 for field 0, and a power of 16 for
  /// the others. Each is about the square root of the ratio by which the preconditioners of that field and of field 0
  /// magnify a constant.
  std::vector<double> weights() const;

 protected:
  /// @cond
  BlockPreconditioner() = default;
  /// It is triangular if it has the operator. Weights that have been found before are kept.
  void set_up(const char* function, const std::shared_ptr<const detail::SystemParts<Number>>& parts,
              const std::vector<FieldPreconditioner<Number>>& blocks, const Operator<Number>* A);
  /// @endcond

 private:
  friend struct detail::Access;
  friend struct detail::OperatorFacts<BlockPreconditioner>;
  struct State;

  BlockPreconditioner(const char* function, const std::shared_ptr<const detail::SystemParts<Number>>& parts,
                      const std::vector<FieldPreconditioner<Number>>& blocks, const Operator<Number>* A) {
    set_up(function, parts, blocks, A);
  }

  std::shared_ptr<State> state_;
};

namespace detail {

template <Real Number>
struct OperatorFacts<BlockPreconditioner<Number>> {
  static const RowWeights& row_weights(const BlockPreconditioner<Number>& preconditioner);
};

}  // namespace detail

/// Makes the block-diagonal preconditioner, which applies each field's preconditioner to that field's block. If all are
/// symmetric positive definite, so is the result, and it suits minres(). Collective: it applies each preconditioner
/// twice to find the weights. Throws Error unless each field has a preconditioner.
template <int dim, Real Number>
BlockPreconditioner<Number> block_diagonal(
    const System<dim, Number>& system, const std::type_identity_t<std::vector<FieldPreconditioner<Number>>>& blocks) {
  const Operator<Number>* none = nullptr;
  return detail::Access::make<BlockPreconditioner<Number>>("block_diagonal", detail::internals(system), blocks, none);
}

/// Makes the preconditioner that solves with the upper block triangle of A, from the last field to the first. Each
/// field but the last takes one apply of A. It suits flexible_gmres(). Collective. Throws Error unless each field has a
/// preconditioner.
template <class Physics>
BlockPreconditioner<typename Physics::Number> block_triangular(
    const SystemOperator<Physics>& A, const std::vector<FieldPreconditioner<typename Physics::Number>>& blocks) {
  const Operator<typename Physics::Number>* whole = &A;
  return detail::Access::make<BlockPreconditioner<typename Physics::Number>>(
      "block_triangular", detail::internals(A.system()), blocks, whole);
}

/// @}

}  // namespace hexfree
