#pragma once

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/fem/system/detail/field_inverse.hpp>

namespace hexfree {

/// @addtogroup systems
/// @{

/// The options of a SaddlePointPreconditioner.
struct SaddlePointOptions {
  /// If true, the preconditioner is block-diagonal and positive definite, for minres. If not, it is block-triangular,
  /// for flexible_gmres, which takes about half the iterations and more memory.
  bool symmetric = false;
  /// The options of each field's multigrid. The pressure sets the number of iterations, so the default smoother is
  /// cheaper than that of MultigridOptions.
  MultigridOptions multigrid = {.smoother = {.degree = 3, .smoothing_range = 10, .lanczos_iterations = 15}};
};

/// A ready-made BlockPreconditioner for a system whose first field is a velocity or a displacement.
///
/// Each field with gradients gets a multigrid of its own block. A pressure gets the inverse of a mass matrix, weighted
/// by the reciprocal of the viscosity, and of a Laplacian too if the velocity has a large mass term. The viscosity, the
/// signs and all other coefficients are read from the functor at each point.
template <class Physics>
class SaddlePointPreconditioner : public BlockPreconditioner<typename Physics::Number> {
  using Number = typename Physics::Number;

 public:
  /// Builds a preconditioner for each field of A. Collective. Throws Error if a functor is not linear, or if some
  /// field's diagonal is not positive.
  explicit SaddlePointPreconditioner(const SystemOperator<Physics>& A, const SaddlePointOptions& options = {})
      : kept_(std::make_shared<Kept>(
            Kept{detail::share_until_kokkos_ends<SaddlePointOptions>(options), detail::internals(A.system())})) {
    update(A);
  }

  /// Takes a new operator on the same System, and keeps the multigrid levels and the weights. The update reaches each
  /// copy. Collective. If it throws, the preconditioner stays as it was.
  void update(const SystemOperator<Physics>& A) { update_fields(A, typename Physics::Layout::Indices{}); }

 private:
  struct Kept {
    std::shared_ptr<const SaddlePointOptions> options;
    std::shared_ptr<const detail::SystemParts<Number>> parts;
    detail::FieldInverse<Physics::dim, Number> fields[Physics::Layout::count]{};
  };

  template <int... fields>
  void update_fields(const SystemOperator<Physics>& A, std::integer_sequence<int, fields...>) {
    constexpr const char* function = "SaddlePointPreconditioner";
    const detail::Region region("hexfree::SaddlePointPreconditioner::update");
    if (detail::internals(A.system()) != kept_->parts) throw Error(function, "the operator is one of another System.");
    detail::OperatorFacts<Operator<Number>>::require_linear(A, function);
    const SaddlePointOptions& options = *kept_->options;
    const auto inverse_of = [&](auto field) {
      try {
        return kept_->fields[field].template make<field>(*detail::internals(A), options.multigrid, options.symmetric);
      } catch (const Error& error) {
        if (detail::is_out_of_memory(error)) throw;
        throw Error(function, "field ", field.value, " has no preconditioner: ", error.cause());
      }
    };
    this->set_up(function, kept_->parts, {inverse_of(std::integral_constant<int, fields>())...},
                 options.symmetric ? nullptr : &A);
  }

  std::shared_ptr<Kept> kept_;
};

/// @}

namespace detail {
template <class Physics>
struct OperatorFacts<SaddlePointPreconditioner<Physics>>
    : OperatorFacts<BlockPreconditioner<typename Physics::Number>> {};
}  // namespace detail

}  // namespace hexfree
