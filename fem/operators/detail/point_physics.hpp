#pragma once

#include <hexfree/fem/kernel/detail/engine/kernel_work.hpp>
#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>
#include <hexfree/fem/kernel/detail/system/system_on_cells.hpp>
#include <hexfree/fem/kernel/functors.hpp>
#include <hexfree/fem/operators/detail/linearity.hpp>

namespace hexfree::detail {

/// The kernels of one pointwise functor.
///
/// Part 0 of a field is its value, and part 1 + d its reference derivative along d. At a point, the functor couples
/// part b of a component to part a of the same one by D[a][b]. The diagonal needs the terms D[a][b] + D[b][a] for
/// a < b and D[a][a], in the order (0, 0), (0, 1), (1, 1), (0, 2) and so on.
template <Real Number>
class PointPhysics : public CellWork<Number> {
 public:
  /// Writes [term][cell][component][point], times the weight. Terms that `couples` rules out stay unset. A system has
  /// none, since its fields differ in degree: its diagonal is found by probing.
  virtual void diagonal_terms(const Context& context, const Samples& samples, Number* terms) const = 0;
  /// Whether the functor's flags allow D[a][b] to differ from zero.
  virtual bool couples(int a, int b) const = 0;
  /// Raises `worst` to the Linearity of each point. A functor that is known to be linear has no such kernel.
  virtual void try_linearity(const Context& context, const Samples& samples, int* worst) const = 0;
  virtual bool is_known_linear() const = 0;
};

template <class Traits>
KOKKOS_FUNCTION constexpr bool flags_couple(int a, int b) {
  return (a == 0 ? Traits::submits_values : Traits::submits_gradients) &&
         (b == 0 ? Traits::reads_values : Traits::reads_gradients);
}

/// True for the built-in functors.
template <class Functor>
inline constexpr bool known_linear = false;

template <int dim, class Number, class Functor>
struct LinearityTrials {
  static constexpr int components = components_of<Functor>();
  using Field = FieldAtPoint<Number, dim, components>;

  Functor functor;
  Samples samples;
  int* worst;

  KOKKOS_FUNCTION void operator()(int item) const {
    const PointSite<Number, dim> site = samples.template site<dim, Number>(item);
    Field results[3];
    // One copy of the functor's code serves all trials, so that they round alike.
    HEXFREE_UNROLL_IF(false)
    for (int trial = 0; trial < 3; ++trial) {
      Field field;
      for (int c = 0, k = 0; c < components; ++c) {
        field.value[c] = static_cast<Number>(probe_factor(trial) * probe_entry(k++));
        for (int d = 0; d < dim; ++d)
          field.gradient[c][d] = static_cast<Number>(probe_factor(trial) * probe_entry(k++));
      }
      auto point = Access::make_in_kernel<PointOf<Functor, dim, Number>>(site, field);
      functor(point);
      results[trial] = Access::submitted(point);
    }
    TrialResults<Number> of_values;
    TrialResults<Number> of_gradients;
    for (int c = 0; c < components; ++c) {
      of_values.add(results[0].value[c], results[1].value[c], results[2].value[c]);
      for (int d = 0; d < dim; ++d)
        of_gradients.add(results[0].gradient[c][d], results[1].gradient[c][d], results[2].gradient[c][d]);
    }
    raise_verdict(of_values.verdict(), worst);
    raise_verdict(of_gradients.verdict(), worst);
  }
};

template <int dim, class Number, class Functor>
struct DiagonalTerms {
  using Traits = TraitsOf<Functor>;
  using Field = FieldAtPoint<Number, dim, Traits::components>;

  Functor functor;
  Samples samples;
  Number* terms;

  KOKKOS_FUNCTION static Number& part(Field& field, int c, int a) {
    return a == 0 ? field.value[c] : field.gradient[c][a - 1];
  }

  KOKKOS_FUNCTION void operator()(int item) const {
    const PointSite<Number, dim> site = samples.template site<dim, Number>(item);
    for (int c = 0; c < Traits::components; ++c) {
      Number coupling[1 + dim][1 + dim];
      for (int b = 0; b <= dim; ++b) {
        Field unit{};
        part(unit, c, b) = 1;
        auto point =
            Access::make_in_kernel<PointOf<Functor, dim, Number>>(site, to_real_cell<Traits>(unit, site.metric));
        functor(point);
        Field result = to_reference_cell<Traits>(Access::submitted(point), site.metric);
        for (int a = 0; a <= dim; ++a) coupling[a][b] = part(result, c, a);
      }
      for (int b = 0, term = 0; b <= dim; ++b)
        for (int a = 0; a <= b; ++a, ++term)
          if (flags_couple<Traits>(a, b) || flags_couple<Traits>(b, a))
            terms[samples.place(item, term, c, Traits::components)] =
                site.weight * (a < b ? coupling[a][b] + coupling[b][a] : coupling[a][a]);
    }
  }
};

template <int dim, class Number, class Functor>
void queue_linearity_trials(const Context& context, const Functor& functor, const Samples& samples, int* worst) {
  if constexpr (!known_linear<Functor>)
    for_each_index(context, "hexfree::Operator::linearity", samples.size(),
                   LinearityTrials<dim, Number, Functor>{functor, samples, worst});
}

/// It does not depend on the degree, so the built-in operators compile it once.
template <int dim, class Number, class Functor>
void queue_diagonal_terms(const Context& context, const Functor& functor, const Samples& samples, Number* terms) {
  Kokkos::parallel_for("hexfree::Operator::diagonal", index_range(context.execution_space(), samples.size()),
                       DiagonalTerms<dim, Number, Functor>{functor, samples, terms});
}

/// The shape of a pointwise functor's kernel, and its cell functor.
template <class Functor, int dim, int degree, class Rule, class Number, Threads threads>
struct KernelOf {
  static constexpr bool takes_lines = is_tangent<Functor> && tuning::tangent_needs_lines(dim, components_of<Functor>());
  using Shape = ShapeOf<Functor, dim, degree, Rule, Number, takes_lines ? Threads::per_line : threads>;
  using OnCells = PointwiseOnCells<Functor>;

  static OnCells on_cells(const Functor& functor) { return {functor}; }
};

template <class Functor, int dim, int degree, class Rule, class Number, Threads threads>
requires is_joined<Functor>
struct KernelOf<Functor, dim, degree, Rule, Number, threads> {
  using Shapes = SystemShapes<Functor, dim, Rule, Number>;
  using Shape = typename Shapes::Team;
  using OnCells = SystemOnCells<Shapes, Functor>;

  static OnCells on_cells(const Functor& functor) { return {functor, Rule::quadrature}; }
};

template <class Kernel, class Functor, class Shape = typename Kernel::Shape>
class CompiledPhysics final : public KernelWork<Shape, typename Kernel::OnCells, PointPhysics<typename Shape::Number>> {
  using Number = typename Shape::Number;
  using Traits = typename Shape::Traits;

 public:
  CompiledPhysics(const Engine<Number>& engine, const Functor& functor)
      : KernelWork<Shape, typename Kernel::OnCells, PointPhysics<Number>>(
            "make_operator", engine, Kernel::on_cells(functor), signature_of<Shape, LayoutOf<Functor>>()),
        functor_(functor) {}

  void diagonal_terms(const Context& context, const Samples& samples, Number* terms) const override {
    if constexpr (!is_joined<Functor>) queue_diagonal_terms<Shape::dim, Number>(context, functor_, samples, terms);
  }

  bool couples(int a, int b) const override { return flags_couple<Traits>(a, b); }

  void try_linearity(const Context& context, const Samples& samples, int* worst) const override {
    queue_linearity_trials<Shape::dim, Number>(context, functor_, samples, worst);
  }
  bool is_known_linear() const override { return known_linear<Functor>; }

 private:
  Functor functor_;
};

}  // namespace hexfree::detail
