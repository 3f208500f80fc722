#pragma once

#include <type_traits>

#include <hexfree/core/detail/intrinsics.hpp>
#include <hexfree/core/detail/scalars.hpp>

namespace hexfree {

template <class T, int n>
struct Tensor;

namespace detail {

template <class T>
struct TensorFacts {
  static constexpr int rank = 0;
  static constexpr int size = 1;
  using Scalar = T;
  template <class Other>
  using With = Other;
};
template <class T, int n>
struct TensorFacts<Tensor<T, n>> {
  static constexpr int rank = 1 + TensorFacts<T>::rank;
  static constexpr int size = n;
  using Entry = T;
  using Scalar = typename TensorFacts<T>::Scalar;
  template <class Other>
  using With = Tensor<typename TensorFacts<T>::template With<Other>, n>;
};

/// A factor is converted to this type, so that a double constant does not slow a float kernel.
template <class T>
using ScalarOf = typename TensorFacts<T>::Scalar;

/// The same shape with other numbers.
template <class T, class Scalar>
using WithScalar = typename TensorFacts<T>::template With<Scalar>;

/// Numbers or Tensors that differ in their kind of number alone.
template <class A, class B>
concept Mixed = AnyScalar<ScalarOf<A>> && AnyScalar<ScalarOf<B>> && !std::is_same_v<A, B> &&
                std::is_same_v<WithScalar<A, ScalarOf<B>>, B>;

}  // namespace detail

/// @addtogroup tensors
/// @{

/// A small vector of n entries for use in kernels, or a matrix of n rows if T is a Tensor itself. `Tensor<double, 3>{}`
/// is zero.
template <class T, int n>
struct Tensor {
  T entries[n];  ///< The entries, or the rows of a matrix.

  /// Entry or row i.
  KOKKOS_FORCEINLINE_FUNCTION constexpr T& operator[](int i) { return entries[i]; }
  /// Entry or row i.
  KOKKOS_FORCEINLINE_FUNCTION constexpr const T& operator[](int i) const { return entries[i]; }

  /// Adds entry by entry.
  KOKKOS_FORCEINLINE_FUNCTION constexpr Tensor& operator+=(const Tensor& other) {
    HEXFREE_UNROLL
    for (int i = 0; i < n; ++i) entries[i] += other[i];
    return *this;
  }
  /// Subtracts entry by entry.
  KOKKOS_FORCEINLINE_FUNCTION constexpr Tensor& operator-=(const Tensor& other) {
    HEXFREE_UNROLL
    for (int i = 0; i < n; ++i) entries[i] -= other[i];
    return *this;
  }

  /// Converts each entry: between precisions, and from ordinary to dual numbers.
  template <detail::Mixed<T> Other>
  KOKKOS_FORCEINLINE_FUNCTION constexpr operator Tensor<Other, n>() const {
    Tensor<Other, n> result{};
    HEXFREE_UNROLL
    for (int i = 0; i < n; ++i) {
      const Other entry = entries[i];
      result[i] = entry;
    }
    return result;
  }
};

/// A small dense matrix for use in kernels: a Tensor of rows, so `A[r][c]` is the entry in row r and column c.
template <class T, int rows, int columns = rows>
using Matrix = Tensor<Tensor<T, columns>, rows>;

/// The sum a + b, entry by entry.
template <class T, int n>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tensor<T, n> operator+(const Tensor<T, n>& a, const Tensor<T, n>& b) {
  Tensor<T, n> sum = a;
  return sum += b;
}

/// The difference a - b, entry by entry.
template <class T, int n>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tensor<T, n> operator-(const Tensor<T, n>& a, const Tensor<T, n>& b) {
  Tensor<T, n> difference = a;
  return difference -= b;
}

/// The Tensor with each entry multiplied by `factor`, which is first converted to the Tensor's type of number.
template <class T, int n>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tensor<T, n> operator*(const detail::ScalarOf<T>& factor, const Tensor<T, n>& a) {
  Tensor<T, n> product{};
  HEXFREE_UNROLL
  for (int i = 0; i < n; ++i) product[i] = factor * a[i];
  return product;
}

/// The Tensor with each entry multiplied by `factor`, which is first converted to the Tensor's type of number.
template <class T, int n>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tensor<T, n> operator*(const Tensor<T, n>& a, const detail::ScalarOf<T>& factor) {
  return factor * a;
}

/// The Tensor with each entry multiplied by 1 / divisor.
template <class T, int n>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tensor<T, n> operator/(const Tensor<T, n>& a,
                                                             const detail::ScalarOf<T>& divisor) {
  return (1 / divisor) * a;
}

/// The Tensor with each entry negated.
template <class T, int n>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tensor<T, n> operator-(const Tensor<T, n>& a) {
  return -1 * a;
}

/// The sum of the products of corresponding entries: a . b for vectors, and A : B for matrices.
template <class T, int n>
KOKKOS_FORCEINLINE_FUNCTION constexpr detail::ScalarOf<T> dot(const Tensor<T, n>& a, const Tensor<T, n>& b) {
  const auto term = [&](int i) {
    if constexpr (std::is_same_v<T, detail::ScalarOf<T>>)
      return a[i] * b[i];
    else
      return dot(a[i], b[i]);
  };
  detail::ScalarOf<T> sum = term(0);
  HEXFREE_UNROLL
  for (int i = 1; i < n; ++i) sum += term(i);
  return sum;
}

/// The matrix times the vector.
template <class T, int rows, int columns>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tensor<T, rows> operator*(const Matrix<T, rows, columns>& matrix,
                                                                const Tensor<T, columns>& vector) {
  Tensor<T, rows> product{};
  HEXFREE_UNROLL
  for (int r = 0; r < rows; ++r) product[r] = dot(matrix[r], vector);
  return product;
}

/// The transposed matrix.
template <class T, int rows, int columns>
KOKKOS_FORCEINLINE_FUNCTION constexpr Matrix<T, columns, rows> transpose(const Matrix<T, rows, columns>& matrix) {
  Matrix<T, columns, rows> result{};
  HEXFREE_UNROLL
  for (int r = 0; r < rows; ++r) {
    HEXFREE_UNROLL
    for (int c = 0; c < columns; ++c) result[c][r] = matrix[r][c];
  }
  return result;
}

/// The sum of the diagonal entries.
template <class T, int n>
KOKKOS_FORCEINLINE_FUNCTION constexpr T trace(const Matrix<T, n>& matrix) {
  T sum = matrix[0][0];
  HEXFREE_UNROLL
  for (int i = 1; i < n; ++i) sum += matrix[i][i];
  return sum;
}

/// The cross product a x b.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tensor<T, 3> cross(const Tensor<T, 3>& a, const Tensor<T, 3>& b) {
  return {{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

/// @}

}  // namespace hexfree
