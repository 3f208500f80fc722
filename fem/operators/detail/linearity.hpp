#pragma once

// Tells at each point whether a functor is linear in the field: it must submit nothing for a field of zeros, and a
// multiple for a multiple. The factor is a power of two, which changes no digit. It is negative, which shows up |u| and
// max(u, 0), and large, which shows up a weak term such as radiation.
#include <limits>

#include <hexfree/core/detail/parallel.hpp>
#include <hexfree/core/tensor.hpp>

namespace hexfree::detail {

/// In rising order of what a message should name.
enum class Linearity : int { linear, affine, nonlinear };

/// The fields of the three trials are these multiples of probe_entry.
KOKKOS_FUNCTION constexpr double probe_factor(int trial) { return trial == 0 ? 0 : trial == 1 ? 1 : -16384; }

/// Entry k of a field that has no symmetry and both signs.
KOKKOS_FUNCTION constexpr double probe_entry(int k) { return (k % 3 == 1 ? -1 : 1) * (16 + (7 * k + 3) % 13) / 32.0; }

/// Gathers what the trials have given for entries of one unit, such as those of a flux.
template <class Number>
class TrialResults {
 public:
  KOKKOS_FUNCTION void add(double at_zero, double at_probe, double at_multiple) {
    const double expected = probe_factor(2) * at_probe;
    moves_zero_ = moves_zero_ || magnitude(at_zero) > 0;
    // Numbers near the ends of the range prove nothing. Nor does NaN, which the solver reports.
    if (!(magnitude(expected) < greatest / 16)) return;
    const double offset = magnitude(at_zero) > 0 ? at_zero : 0;
    const double defect = magnitude(at_multiple - expected - (1 - probe_factor(2)) * offset);
    if (!(defect <= defect_)) defect_ = defect == defect ? defect : greatest;
    if (magnitude(expected) > size_) size_ = magnitude(expected);
  }

  /// A difference quotient is only nearly linear, and passes.
  KOKKOS_FUNCTION Linearity verdict() const {
    if (defect_ > size_ / 64 - probe_factor(2) * least) return Linearity::nonlinear;
    return moves_zero_ ? Linearity::affine : Linearity::linear;
  }

 private:
  static constexpr double greatest = std::numeric_limits<Number>::max();
  static constexpr double least = std::numeric_limits<Number>::min();

  KOKKOS_FUNCTION static double magnitude(double x) { return x < 0 ? -x : x; }

  bool moves_zero_ = false;
  double defect_ = 0;
  double size_ = 0;
};

/// Raises the verdict of all points to that of one.
KOKKOS_FORCEINLINE_FUNCTION void raise_verdict(Linearity verdict, int* worst) {
  if (verdict != Linearity::linear) atomic_raise(worst, static_cast<int>(verdict));
}

}  // namespace hexfree::detail
