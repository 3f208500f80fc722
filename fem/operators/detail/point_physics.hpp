#pragma once

#include <hexfree/fem/kernel/detail/engine/kernel_work.hpp>
#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>
#include <hexfree/fem/kernel/functors.hpp>

namespace hexfree::detail {

/// The kernels of one pointwise functor.
///
/// Part 0 of a field is its value, and part 1 + d its reference derivative along d. At a point, the functor couples
/// part b of a component to part a of the same one by D[a][b]. The diagonal needs the terms D[a][b] + D[b][a] for
/// a < b and D[a][a], in the order (0, 0), (0, 1), (1, 1), (0, 2) and so on.
template <Real Number>
class PointPhysics : public CellWork<Number> {
 public:
  /// Writes [term][cell][component][point], times the weight.
  virtual void diagonal_terms(const Context& context, const Samples& samples, Number* terms) const = 0;
  /// Whether the functor's flags allow D[a][b] to differ from zero.
  virtual bool couples(int a, int b) const = 0;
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
          terms[samples.place(item, term, c, Traits::components)] =
              site.weight * (a < b ? coupling[a][b] + coupling[b][a] : coupling[a][a]);
    }
  }
};

/// It does not depend on the degree, so the built-in operators compile it once.
template <int dim, class Number, class Functor>
void queue_diagonal_terms(const Context& context, const Functor& functor, const Samples& samples, Number* terms) {
  Kokkos::parallel_for("hexfree::Operator::diagonal", index_range(context.execution_space(), samples.size()),
                       DiagonalTerms<dim, Number, Functor>{functor, samples, terms});
}

template <class Shape, class Functor>
class CompiledPhysics final
    : public KernelWork<Shape, PointwiseOnCells<Functor>, PointPhysics<typename Shape::Number>> {
  using Number = typename Shape::Number;
  using Traits = typename Shape::Traits;

 public:
  CompiledPhysics(const Engine<Number>& engine, const Functor& functor)
      : KernelWork<Shape, PointwiseOnCells<Functor>, PointPhysics<Number>>("make_operator", engine, {functor}),
        functor_(functor) {}

  void diagonal_terms(const Context& context, const Samples& samples, Number* terms) const override {
    queue_diagonal_terms<Shape::dim, Number>(context, functor_, samples, terms);
  }

  bool couples(int a, int b) const override {
    return (a == 0 ? Traits::submits_values : Traits::submits_gradients) &&
           (b == 0 ? Traits::reads_values : Traits::reads_gradients);
  }

 private:
  Functor functor_;
};

}  // namespace hexfree::detail
