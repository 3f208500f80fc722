#pragma once

#include <string_view>
#include <type_traits>

#include <hexfree/fem/kernel/detail/cell/cell_kernel.hpp>
#include <hexfree/fem/kernel/detail/engine/engine.hpp>

namespace hexfree::detail {

/// `Layout` is that of a system, or void.
template <class Shape, class Layout = void>
KernelSignature signature_of() {
  KernelSignature signature{Shape::degree, Shape::quadrature, Shape::components, Shape::Traits::needs};
  if constexpr (!std::is_void_v<Layout>) {
    signature.field_degrees = Layout::degrees_of_fields();
    signature.field_components = Layout::components_of_fields();
  }
  return signature;
}

/// A CellKernel behind the engine's interface.
template <class Shape, class Functor, class Interface = CellWork<typename Shape::Number>>
class KernelWork : public Interface {
  using Number = typename Shape::Number;

 public:
  /// Throws an Error of `function` if the kernel does not suit the engine.
  KernelWork(std::string_view function, const Engine<Number>& engine, const Functor& functor,
             const KernelSignature& signature = signature_of<Shape>())
      : kernel_(checked_basis(function, engine, signature), functor, largest_data(engine, functor)) {}

  void run(const ExecutionSpace& exec, const Launch<Number>& launch, const Number* src, Number* dst) const override {
    kernel_.with(launch, src, dst).queue(exec);
  }

 private:
  static StreamedData largest_data(const Engine<Number>& engine, const Functor& functor) {
    StreamedData data{nullptr, engine.schedule().cell_ids.data(), 0};
    with_stores(functor, [&](const SharedStore& store) {
      const int bytes = store->array.points * store->format.words * store->format.word_bytes;
      if (bytes > data.bytes_per_cell) data = {static_cast<const char*>(store->array.first), data.cell_ids, bytes};
      return nullptr;
    });
    return data;
  }

  static const BasisMatrices& checked_basis(std::string_view function, const Engine<Number>& engine,
                                            const KernelSignature& signature) {
    engine.check_kernel(function, signature);
    if (Shape::Traits::mapped && Shape::Traits::reads_gradients) engine.require_invertible_maps(function);
    const Card card = card_of(engine.context().execution_space());
    if (Shape::resident_teams_on(card.multiprocessor) < Shape::resident_teams_on(built_multiprocessor))
      throw Error(function, "the kernel does not fit this GPU of compute capability ", card.capability / 10, ".",
                  card.capability % 10, ", since Kokkos was built for a larger one. Build Kokkos and hexfree for it.");
    return engine.basis();
  }

  CellKernel<Shape, Functor> kernel_;
};

}  // namespace hexfree::detail
