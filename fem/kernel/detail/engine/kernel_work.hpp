#pragma once

#include <hexfree/fem/kernel/detail/cell/cell_kernel.hpp>
#include <hexfree/fem/kernel/detail/engine/engine.hpp>

namespace hexfree::detail {

/// A CellKernel behind the engine's interface.
template <class Shape, class Functor, class Interface = CellWork<typename Shape::Number>>
class KernelWork : public Interface {
  using Number = typename Shape::Number;

 public:
  /// Throws an Error of `function` if the kernel does not suit the engine.
  KernelWork(std::string_view function, const Engine<Number>& engine, const Functor& functor)
      : kernel_(checked_basis(function, engine), functor) {}

  void run(const ExecutionSpace& exec, const Launch<Number>& launch, const Number* src, Number* dst) const override {
    kernel_.with(launch, src, dst).queue(exec);
  }

 private:
  static const BasisMatrices& checked_basis(std::string_view function, const Engine<Number>& engine) {
    engine.check_kernel(function, {Shape::degree, Shape::quadrature, Shape::components, Shape::Traits::needs});
    return engine.basis();
  }

  CellKernel<Shape, Functor> kernel_;
};

}  // namespace hexfree::detail
