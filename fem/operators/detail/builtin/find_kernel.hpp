#pragma once

#include <memory>
#include <type_traits>

#include <hexfree/config.hpp>
#include <hexfree/fem/operators/detail/builtin/builtin_kernels.hpp>

namespace hexfree::detail {

template <int dim, int... degrees, class Number, class Functor>
std::shared_ptr<const PointPhysics<Number>> find_kernel(const Engine<Number>& engine, const Functor& functor) {
  const int degree = engine.element().degree;
  std::shared_ptr<const PointPhysics<Number>> physics;
  if (!((degree == degrees && (physics = builtin_kernel<degrees, dim>(engine, functor), true)) || ...))
    throw Error("make_operator", "the built-in operators were not compiled at degree ", degree,
                ". Add it to the CMake option HEXFREE_DEGREES, or call make_operator<", degree, ">.");
  if (!physics)
    throw Error("make_operator", "this built-in operator has no kernel for ", engine.options().quadrature.name(),
                " at degree ", degree,
                " in this precision. Name the degree and the rule, as in make_operator<3, Gauss<6>>.");
  return physics;
}

template <int dim, Real Number, class Functor>
std::shared_ptr<const PointPhysics<Number>> builtin_physics(const Engine<Number>& engine, const Functor& functor) {
  if constexpr (std::is_same_v<Functor, Mass> && dim > 1)
    if (engine.element().components == dim) return builtin_physics<dim>(engine, VectorMass<dim>{});
  return find_kernel<dim, HEXFREE_BUILT_DEGREES>(engine, functor);
}

}  // namespace hexfree::detail
