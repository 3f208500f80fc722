#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <hexfree/fem/operators/detail/faces/face_integral.hpp>
#include <hexfree/fem/operators/operator.hpp>

namespace hexfree::detail {

/// The cell and boundary terms of an Operator, as one piece of work for its engine.
template <Real Number>
class OperatorTerms final : public CellWork<Number> {
 public:
  void run(const ExecutionSpace& exec, const Launch<Number>& launch, const Number* src, Number* dst) const override {
    cells->run(exec, launch, src, dst);
  }
  bool has_boundary_terms() const override { return !faces.empty(); }
  void add_boundary_terms(const Number* src, Number* dst, bool plain) const override {
    for (const FaceIntegral<Number>& term : faces) term.add(src, dst, plain);
  }

  /// Throws an Error of `function` on all ranks unless all functors are linear in the field. Collective. Once they have
  /// passed, it does nothing.
  void require_linear(std::string_view function) const;

  std::shared_ptr<const Engine<Number>> engine;
  std::shared_ptr<const PointPhysics<Number>> cells;
  std::vector<FaceIntegral<Number>> faces;
  std::vector<FacePhysics> face_physics;  // What `faces` were made from.

 private:
  mutable bool found_linear_ = false;
};

}  // namespace hexfree::detail
