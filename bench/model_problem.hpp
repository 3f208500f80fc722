#pragma once

#include <hexfree/core/tensor.hpp>

namespace hexfree::bench {

/// factor * sin(1 + x + 2y + 3z), less the terms of missing dimensions.
template <int dim>
struct Wave {
  static constexpr double eigenvalue = dim == 1 ? 1 : dim == 2 ? 5 : 14;  // Of -laplace.
  double factor = 1;

  KOKKOS_FUNCTION double operator()(const Tensor<double, dim>& x) const {
    double phase = 1;
    for (int d = 0; d < dim; ++d) phase += (1 + d) * x[d];
    return factor * sin(phase);
  }
};

template <int dim>
struct Constant {
  double value;

  KOKKOS_FUNCTION double operator()(const Tensor<double, dim>& /*x*/) const { return value; }
};

}  // namespace hexfree::bench
