#pragma once

#include <hexfree/core/tensor.hpp>
#include <hexfree/fem/element/lagrange.hpp>

namespace hexfree::detail {

/// A matrix with M[r][c] = sign * M[rows - 1 - r][columns - 1 - c], as symmetric nodes and points give it.
/// It acts on the even and odd parts of a line apart, which takes about half the products.
template <class Number, int rows, int columns, int sign>
class EvenOddMatrix {
 public:
  EvenOddMatrix() = default;

  explicit EvenOddMatrix(const Matrix1D& matrix) {
    for (int r = 0; r < half_rows; ++r)
      for (int c = 0; c < half_columns; ++c) {
        const double left = matrix(r, c);
        const double right = matrix(r, columns - 1 - c);
        even_[r][c] = static_cast<Number>((left + right) / 2);
        odd_[r][c] = static_cast<Number>((left - right) / 2);
      }
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Tensor<Value, rows> operator*(const Tensor<Value, columns>& in) const {
    Value even[half_columns];
    Value odd[half_columns];
    HEXFREE_UNROLL
    for (int c = 0; c < half_columns; ++c) {
      even[c] = 2 * c + 1 == columns ? in[c] : in[c] + in[columns - 1 - c];
      odd[c] = in[c] - in[columns - 1 - c];
    }
    Tensor<Value, rows> out;
    HEXFREE_UNROLL
    for (int r = 0; r < half_rows; ++r) {
      Value from_even = even_[r][0] * even[0];
      Value from_odd = odd_[r][0] * odd[0];
      HEXFREE_UNROLL
      for (int c = 1; c < half_columns; ++c) {
        from_even += even_[r][c] * even[c];
        if (2 * c + 1 != columns) from_odd += odd_[r][c] * odd[c];
      }
      if (2 * r + 1 == rows) {
        out[r] = sign > 0 ? from_even : from_odd;
      } else {
        out[r] = from_even + from_odd;
        out[rows - 1 - r] = sign > 0 ? from_even - from_odd : from_odd - from_even;
      }
    }
    return out;
  }

 private:
  static constexpr int half_rows = (rows + 1) / 2;
  static constexpr int half_columns = (columns + 1) / 2;

  Number even_[half_rows][half_columns] = {};
  Number odd_[half_rows][half_columns] = {};
};

}  // namespace hexfree::detail
