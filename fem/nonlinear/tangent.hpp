#pragma once

#include <any>
#include <cstddef>
#include <memory>
#include <utility>

#include <hexfree/fem/multigrid/multigrid.hpp>
#include <hexfree/fem/nonlinear/detail/problem.hpp>

namespace hexfree {

/// @addtogroup nonlinear
/// @{

/// The derivative of a NonlinearOperator at a state, as an ordinary Operator or SystemOperator.
/// NonlinearOperator::linearize makes one. It stores the values and the gradients of the state that the functors read,
/// at the quadrature points.
template <class Problem>
class Tangent : public detail::TangentOperator<Problem> {
  using Base = detail::TangentOperator<Problem>;

 public:
  using Number = typename Problem::Number;  ///< The precision: float or double.

  /// Linearizes again at the state u, with the current functors, history and load factor of the NonlinearOperator.
  /// Copies and multigrids that were made before keep the old state. Unless there are such copies, the new state reuses
  /// the memory of the old one. Collective. If it runs out of memory, call it again before any other use.
  void update(const Vector<Number>& u) {
    detail::internals(slot_->problem->matrix_free)->check_vector("Tangent::update", "u", u.partitioner().get());
    state_.at.reset();
    static_cast<Base&>(*this) = detail::Access::make<Base>(slot_->problem->residual);
    linearize("Tangent::update", u);
  }

  /// The transposed operator at the same state. Its apply calls the functor once for each number that the functor
  /// reads, so if the tangent is symmetric, use the tangent itself. Collective.
  auto transposed() const {
    return state_.at->problem->compile(state_.at->template functor<true>(), state_.at->terms(true));
  }

  /// The bytes that Operator::memory_consumption() counts, plus the stored state and the work space that update()
  /// reuses.
  std::size_t memory_consumption() const {
    std::size_t bytes =
        Operator<Number>::memory_consumption() + state_.at->on_cells->bytes() + state_.pool->idle_bytes();
    for (const detail::SharedStore& store : state_.at->on_faces) bytes += store->bytes();
    return bytes;
  }

 private:
  friend struct detail::Access;

  Tangent(const std::shared_ptr<detail::ProblemSlot<Problem>>& slot, const Vector<Number>& u)
      : Base(slot->problem->residual), slot_(slot) {
    linearize("NonlinearOperator::linearize", u);
  }

  void linearize(const char* function, const Vector<Number>& u) {
    const detail::Region region("hexfree::Tangent::update");
    const detail::Recycling recycling(state_.pool.get());
    state_.at = std::make_shared<const detail::Linearization<Problem>>(function, slot_->problem, u);
    static_cast<Base&>(*this) = state_.at->problem->compile(state_.at->functor(), state_.at->terms());
  }

  const auto& internals() const { return state_; }

  std::shared_ptr<detail::ProblemSlot<Problem>> slot_;
  detail::TangentState<Problem> state_;
};

namespace detail {

template <class Problem>
struct OperatorFacts<Tangent<Problem>> : OperatorFacts<Operator<typename Problem::Number>> {};

template <Real Level, class Problem>
class MultigridOfTangent final : public MultigridState<typename Problem::Number> {
  using Levels = MultigridHierarchy<Problem::dim, typename Problem::Number>;

 public:
  MultigridOfTangent(const Levels& hierarchy, const MultigridOptions& options)
      : hierarchy_(hierarchy), options_(share_until_kokkos_ends<MultigridOptions>(options)) {
    this->levels = hierarchy.levels();
  }

  void update(const std::any& any_tangent, const std::any& any_terms) override {
    const auto* tangent = std::any_cast<const Tangent<Problem>*>(&any_tangent);
    if (tangent == nullptr || any_terms.has_value())
      throw Error("Multigrid::update",
                  "the multigrid of a Tangent takes a Tangent of the same type, and nothing else.");
    const Linearization<Problem>& at = *internals(**tangent).at;
    const bool first_time = !this->cycle;
    if (internals(at.problem->matrix_free) != internals(hierarchy_.matrix_free()))
      throw Error(first_time ? "make_multigrid" : "Multigrid::update",
                  "the tangent and the multigrid's hierarchy are not of the same MatrixFree.");
    const Recycling recycling(&this->pool);
    this->cycle = cycle_of<Problem::degree, Level>(hierarchy_, at.functor(), at.terms(), *options_,
                                                   {first_time, OperatorKind::tangent});
    this->facts = this->cycle->facts;
    if (!first_time) return;
    const Context& context = hierarchy_.matrix_free().context();
    this->pool.add_spares(context);
    // A finest level in the tangent's own precision shares its state, and holds the old one during an update.
    if (this->facts.in_double || sizeof(typename Problem::Number) == sizeof(float))
      internals(**tangent).pool->add_spares(context);
  }

 private:
  Levels hierarchy_;
  std::shared_ptr<const MultigridOptions> options_;
};

}  // namespace detail

/// Makes the multigrid of a tangent on the levels of a hierarchy, in the precision `Level`. Each point of a level takes
/// the state and the history of the nearest point on the finest one. After Tangent::update, pass the tangent to
/// Multigrid::update, which reuses the multigrid's memory. The tangent may be slightly indefinite or nonsymmetric; then
/// solve with flexible_gmres. Collective. Throws Error if a level's diagonal is not positive.
template <Real Level = float, class Problem>
auto make_multigrid(const MultigridHierarchy<Problem::dim, typename Problem::Number>& hierarchy,
                    const Tangent<Problem>& tangent, const MultigridOptions& options = {}) {
  static_assert(!Problem::is_system,
                "hexfree: a system takes a SaddlePointPreconditioner, or a multigrid for each block");
  const auto state = std::make_shared<detail::MultigridOfTangent<Level, Problem>>(hierarchy, options);
  state->update(&tangent, {});
  return detail::Access::make<Multigrid<typename Problem::Number>>(state);
}

/// Makes the multigrid of a tangent, on a MultigridHierarchy of its own, with levels in the precision `Level`.
/// Collective. The overload for a hierarchy gives the details and the errors.
template <Real Level = float, class Problem>
auto make_multigrid(const Tangent<Problem>& tangent, const MultigridOptions& options = {}) {
  const MultigridHierarchy hierarchy(detail::internals(tangent).at->problem->matrix_free, {options.coarse_size});
  return make_multigrid<Level>(hierarchy, tangent, options);
}

/// @}

}  // namespace hexfree
