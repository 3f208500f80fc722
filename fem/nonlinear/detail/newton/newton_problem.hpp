#pragma once

#include <optional>

#include <hexfree/fem/nonlinear/nonlinear_operator.hpp>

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
  /// Makes the multigrid of that tangent, or updates it. If this throws, it stays as it was.
  virtual void update_multigrid(std::optional<Multigrid<Number>>& multigrid, const MultigridOptions& options) = 0;
};

template <int degree, int dim, Real Number, class Functor, class Rule>
class CompiledNewtonProblem final : public NewtonProblem<Number> {
  using Nonlinear = NonlinearOperator<degree, dim, Number, Functor, Rule>;

 public:
  explicit CompiledNewtonProblem(const Nonlinear& F) : F_(F), matrix_free_(F.matrix_free()) {}

  const Engine<Number>& engine() const override { return *internals(matrix_free_); }
  void set_load_factor(double factor) override { F_.set_load_factor(factor); }
  void residual(const Vector<Number>& u, Vector<Number>& r) const override { F_.residual(u, r); }
  void commit(const Vector<Number>& u) override { F_.commit(u); }

  const Operator<Number>& linearize(const Vector<Number>& u) override {
    if (!tangent_) return tangent_.emplace(F_.linearize(u));
    tangent_->update(u);
    return *tangent_;
  }

  void update_multigrid(std::optional<Multigrid<Number>>& multigrid, const MultigridOptions& options) override {
    if (!hierarchy_) hierarchy_.emplace(matrix_free_, HierarchyOptions{options.coarse_size});
    // NOLINTBEGIN(bugprone-unchecked-optional-access): linearize has set it.
    if (multigrid)
      multigrid->update(*tangent_);
    else
      multigrid.emplace(make_multigrid(*hierarchy_, *tangent_, options));
    // NOLINTEND(bugprone-unchecked-optional-access)
  }

 private:
  Nonlinear F_;
  MatrixFree<dim, Number> matrix_free_;
  std::optional<typename Nonlinear::Tangent> tangent_;
  std::optional<MultigridHierarchy<dim, Number>> hierarchy_;
};

}  // namespace hexfree::detail
