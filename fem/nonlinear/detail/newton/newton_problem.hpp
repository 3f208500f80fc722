#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include <hexfree/fem/nonlinear/nonlinear_operator.hpp>
#include <hexfree/fem/system/saddle_point.hpp>

namespace hexfree::detail {

/// A NonlinearOperator without its types, so that Newton's method is compiled once.
template <Real Number>
class NewtonProblem {
 public:
  virtual ~NewtonProblem() = default;

  virtual const Engine<Number>& engine() const = 0;
  virtual void set_load_factor(double factor) = 0;
  virtual void residual(const Vector<Number>& u, Vector<Number>& r) const = 0;
  virtual void commit(const Vector<Number>& u) = 0;
  /// The result holds until the next call.
  virtual const Operator<Number>& linearize(const Vector<Number>& u) = 0;
  /// Makes the preconditioner of that tangent, or updates it. If this throws, it stays as it was. The result holds as
  /// long as the problem does, and follows later updates.
  virtual OperatorRef<Number> update_preconditioner(const MultigridOptions& options) = 0;
  /// The constant pressures that this tangent maps to zero.
  virtual std::vector<Vector<double>> null_vectors() const = 0;
};

template <int degree, int dim, Real Number, class Functor, class Rule>
class CompiledNewtonProblem final : public NewtonProblem<Number> {
  using Nonlinear = NonlinearOperator<degree, dim, Number, Functor, Rule>;

 public:
  explicit CompiledNewtonProblem(const Nonlinear& F) : F_(F), matrix_free_(as_one_field(F.cells())) {}

  const Engine<Number>& engine() const override { return *internals(matrix_free_); }
  void set_load_factor(double factor) override { F_.set_load_factor(factor); }
  void residual(const Vector<Number>& u, Vector<Number>& r) const override { F_.residual(u, r); }
  void commit(const Vector<Number>& u) override { F_.commit(u); }

  const Operator<Number>& linearize(const Vector<Number>& u) override {
    if (!tangent_) return tangent_.emplace(F_.linearize(u));
    tangent_->update(u);
    return *tangent_;
  }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): linearize has set the tangent.
  OperatorRef<Number> update_preconditioner(const MultigridOptions& options) override {
    if (preconditioner_) {
      const Recycling recycling(&pool_);
      preconditioner_->update(*tangent_);
    } else if constexpr (is_joined<Functor>) {
      preconditioner_.emplace(*tangent_, SaddlePointOptions{.multigrid = options});
    } else {
      if (!hierarchy_) hierarchy_.emplace(matrix_free_, HierarchyOptions{options.coarse_size});
      preconditioner_.emplace(make_multigrid(*hierarchy_, *tangent_, options));
    }
    return OperatorRef<Number>::to(*preconditioner_);
  }

  std::vector<Vector<double>> null_vectors() const override {
    if constexpr (is_joined<Functor>)
      return constant_null_vectors<Number>(*tangent_, *internals(tangent_->system()), true);
    else
      return {};
  }
  // NOLINTEND(bugprone-unchecked-optional-access)

 private:
  using OfSystem = SaddlePointPreconditioner<SystemPhysics<dim, Number, Rule, Linearized<Law<dim, Functor, OnCells>>>>;

  Nonlinear F_;
  MatrixFree<dim, Number> matrix_free_;
  std::optional<typename Nonlinear::Tangent> tangent_;
  std::optional<MultigridHierarchy<dim, Number>> hierarchy_;
  std::optional<std::conditional_t<is_joined<Functor>, OfSystem, Multigrid<Number>>> preconditioner_;
  BufferPool pool_;  // For a system. The multigrid of a single field has its own.
};

}  // namespace hexfree::detail
