#pragma once

#include <hexfree/fem/operators/sample_point.hpp>

namespace hexfree::detail {

/// What a function of this type returns for a point, in double.
template <class Function, class Point>
using ResultAt = WithScalar<ResultOf<Function, Point>, double>;

/// The inverse of number_at.
inline void set_numbers(const double* numbers, double& result) { result = *numbers; }
template <class T, int n>
void set_numbers(const double* numbers, Tensor<T, n>& result) {
  for (int i = 0; i < n; ++i) set_numbers(numbers + i * numbers_in<T>, result[i]);
}

}  // namespace hexfree::detail
