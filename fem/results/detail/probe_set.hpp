#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <hexfree/fem/kernel/detail/engine/engine.hpp>
#include <hexfree/fem/kernel/detail/sampling/sampler.hpp>
#include <hexfree/fem/results/detail/basis_at_points.hpp>

namespace hexfree::detail {

/// Probes without their dimension. Every function is collective, and returns all points' results on all ranks.
template <Real Number>
class ProbeSet {
 public:
  /// Throws Error if the points were located on other cells.
  ProbeSet(std::shared_ptr<const Engine<Number>> cells, std::shared_ptr<const Locations> located);

  std::shared_ptr<const Engine<Number>> engine;
  std::shared_ptr<const Locations> locations;

  /// `write` gets the points of this rank with the field of u, and writes [point][number].
  std::vector<double> evaluate(const char* function, const Vector<Number>& u, int numbers,
                               const std::function<void(const Samples&, double*)>& write) const;
  std::vector<double> values(const Vector<Number>& u) const;
  std::vector<double> values(const LayeredField& field) const;
  std::vector<double> gradients(const Vector<Number>& u) const;
  void add_sources(std::span<const double> strengths, Vector<Number>& b) const;

 private:
  Samples samples_of(const char* function, const Vector<Number>& u) const;
  double* room_for(const char* function, int numbers) const;
  std::vector<double> of_all_ranks(const double* own, int numbers) const;
  void plan_sources() const;

  std::unique_ptr<const BasisAtPoints> basis_;
  std::unique_ptr<const Sampler> sampler_;
  Buffer<PointPick> picks_;  // The nearest quadrature points, for per-point data.
  Buffer<double> map_;
  std::vector<LocalIndex> own_points_;
  mutable Buffer<double> results_;
  mutable int result_numbers_ = 0;

  // The transpose of the values, with rows for the free DoFs that this rank owns: that of its own points, and that of
  // other ranks' points. So a source sends no message.
  mutable std::vector<SparseRows<Number>> to_dofs_;
  mutable Buffer<Number> strengths_;
};

}  // namespace hexfree::detail
