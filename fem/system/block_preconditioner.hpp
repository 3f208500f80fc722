#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include <hexfree/fem/system/system_operator.hpp>

namespace hexfree {

/// Any preconditioner of one field, with a factor. It keeps a copy.
template <Real Number>
class FieldPreconditioner {
 public:
  /// `factor` times the preconditioner. In a block-triangular one, that of a pressure's Schur complement has -1.
  template <LinearOperator<Number> Preconditioner>
  FieldPreconditioner(const Preconditioner& preconditioner, double factor = 1)
      : apply_([copy = detail::share_until_kokkos_ends<Preconditioner>(preconditioner)](
                   const Vector<Number>& b, Vector<Number>& x) { copy->apply(b, x); }),
        factor_(factor) {}

  /// Overwrites x.
  void apply(const Vector<Number>& b, Vector<Number>& x) const {
    apply_(b, x);
    if (factor_ != 1) x *= factor_;
  }

 private:
  std::function<void(const Vector<Number>&, Vector<Number>&)> apply_;
  double factor_;
};

/// A preconditioner of a System, from one for each field. Those get the blocks of the vectors.
///
/// The equations of different fields have different units, so the 2-norm of a residual may see only one of them.
/// flexible_gmres with this preconditioner weighs the fields so that it sees all. Copies share their work vectors.
template <Real Number>
class BlockPreconditioner {
 public:
  /// Overwrites x. Collective. Throws Error if b or x does not fit the System, or if they share storage.
  void apply(const Vector<Number>& b, Vector<Number>& x) const;

  /// What multiplies each field's residual in that norm: 1 for field 0, and for the others a power of 16. Each is about
  /// the root of the ratio by which the two fields' preconditioners magnify a constant.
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

/// Applies each field's preconditioner to its block. If all are symmetric positive definite, so is the result, and it
/// suits minres. Collective: it applies each twice to find the weights. Throws Error unless each field has one.
template <int dim, Real Number>
BlockPreconditioner<Number> block_diagonal(
    const System<dim, Number>& system, const std::type_identity_t<std::vector<FieldPreconditioner<Number>>>& blocks) {
  const Operator<Number>* none = nullptr;
  return detail::Access::make<BlockPreconditioner<Number>>("block_diagonal", detail::internals(system), blocks, none);
}

/// Solves with the upper block triangle of A, from the last field to the first. Each field but the last takes one apply
/// of A. It suits flexible_gmres. Collective. Throws Error unless each field has a preconditioner.
template <class Physics>
BlockPreconditioner<typename Physics::Number> block_triangular(
    const SystemOperator<Physics>& A, const std::vector<FieldPreconditioner<typename Physics::Number>>& blocks) {
  const Operator<typename Physics::Number>* whole = &A;
  return detail::Access::make<BlockPreconditioner<typename Physics::Number>>(
      "block_triangular", detail::internals(A.system()), blocks, whole);
}

}  // namespace hexfree
