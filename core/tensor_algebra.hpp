#pragma once

// The algebra of mechanics, for Tensors of ordinary and of dual numbers. Operands may mix them, and their precisions:
// the result is dual if one operand is, and else in float if one is.
//
// A program may have its own det, norm or operator* for Tensors, and an unqualified call finds ours too. The program's
// must win, so ours are as little special as can be: they take whatever a concept admits, and end with an empty pack.
#include <type_traits>

#include <hexfree/core/dual.hpp>
#include <hexfree/core/tensor.hpp>

namespace hexfree {
namespace detail {

template <class T>
concept Never = false;

template <class A>
inline constexpr int rank_of = TensorFacts<A>::rank;
template <class A>
inline constexpr int rows_of = TensorFacts<A>::size;
template <class A>
inline constexpr int columns_of = rows_of<typename TensorFacts<A>::Entry>;

template <class A>
concept AnyTensor = (rank_of<A> > 0) && AnyScalar<ScalarOf<A>>;
template <class A>
concept AnyVector = AnyTensor<A> &&(rank_of<A> == 1);
template <class A>
concept AnyMatrix = AnyTensor<A> &&(rank_of<A> == 2);
template <class A>
concept SquareMatrix = AnyMatrix<A> &&(rows_of<A> == columns_of<A>);

/// A plain factor of a dual Tensor, or the reverse. tensor.hpp has the other multiples.
template <class Factor, class A>
concept MixedFactor = AnyScalar<Factor> && AnyTensor<A> &&(DualNumber<Factor> != DualNumber<ScalarOf<A>>);

/// A Matrix or a vector that has a row for each column of A.
template <class B, class A>
concept RightFactor = AnyMatrix<A> &&
    (rows_of<B> == columns_of<A>)&&(AnyMatrix<B> || (AnyVector<B> && !std::is_same_v<ScalarOf<A>, ScalarOf<B>>));

template <class A, class B>
using CommonOf = CommonScalar<ScalarOf<A>, ScalarOf<B>>;

/// The Tensor of operation(a, b) for all entries. An operand that is a number stands for each entry.
template <class Result, class A, class B, class Operation>
KOKKOS_FORCEINLINE_FUNCTION Result entrywise(const A& a, const B& b, const Operation& operation) {
  if constexpr (rank_of<Result> == 0) {
    return operation(in_precision_of<Result>(a), in_precision_of<Result>(b));
  } else {
    Result result;
    HEXFREE_UNROLL
    for (int i = 0; i < rows_of<Result>; ++i)
      if constexpr (rank_of<B> == 0)
        result[i] = entrywise<typename TensorFacts<Result>::Entry>(a[i], b, operation);
      else
        result[i] = entrywise<typename TensorFacts<Result>::Entry>(a[i], b[i], operation);
    return result;
  }
}

template <class A, class B>
KOKKOS_FORCEINLINE_FUNCTION auto multiple(const A& a, const B& factor) {
  return entrywise<WithScalar<A, CommonOf<A, B>>>(a, factor, [](const auto& x, const auto& y) { return x * y; });
}

}  // namespace detail

/// @addtogroup tensors
/// @{

/// Converts each entry to the type `Scalar`, as in `tensor_cast<float>(a)`. Assignment converts in the same way.
template <detail::AnyScalar Scalar, detail::AnyTensor A, detail::Never... None>
KOKKOS_FORCEINLINE_FUNCTION detail::WithScalar<A, Scalar> tensor_cast(const A& a, None...) {
  return a;
}

/// The value of a dual number, or of a Tensor of them, without the derivatives. Ordinary numbers pass unchanged.
template <class A, detail::AnyScalar Scalar = detail::ScalarOf<A>, detail::Never... None>
KOKKOS_FORCEINLINE_FUNCTION detail::WithScalar<A, detail::PrecisionOf<Scalar>> value_of(const A& a, None...) {
  if constexpr (!detail::DualNumber<Scalar>) {
    return a;
  } else if constexpr (detail::rank_of<A> == 0) {
    return value_of(a.value);
  } else {
    detail::WithScalar<A, detail::PrecisionOf<Scalar>> result;
    HEXFREE_UNROLL
    for (int i = 0; i < detail::rows_of<A>; ++i) result[i] = value_of(a[i]);
    return result;
  }
}

/// The sum a + b of two Tensors that differ in their type of number.
template <detail::AnyTensor A, detail::Mixed<A> B>
KOKKOS_FORCEINLINE_FUNCTION auto operator+(const A& a, const B& b) {
  using Result = detail::WithScalar<A, detail::CommonOf<A, B>>;
  return detail::entrywise<Result>(a, b, [](const auto& x, const auto& y) { return x + y; });
}

/// The difference a - b of two Tensors that differ in their type of number.
template <detail::AnyTensor A, detail::Mixed<A> B>
KOKKOS_FORCEINLINE_FUNCTION auto operator-(const A& a, const B& b) {
  using Result = detail::WithScalar<A, detail::CommonOf<A, B>>;
  return detail::entrywise<Result>(a, b, [](const auto& x, const auto& y) { return x - y; });
}

/// The dot product a . b, or A : B for matrices, of two Tensors that differ in their type of number.
template <detail::AnyTensor A, detail::Mixed<A> B>
KOKKOS_FORCEINLINE_FUNCTION detail::CommonOf<A, B> dot(const A& a, const B& b) {
  const auto term = [&](int i) {
    if constexpr (detail::rank_of<A> == 1)
      return detail::multiple(a[i], b[i]);
    else
      return dot(a[i], b[i]);
  };
  detail::CommonOf<A, B> sum = term(0);
  HEXFREE_UNROLL
  for (int i = 1; i < detail::rows_of<A>; ++i) sum += term(i);
  return sum;
}

/// The cross product a x b of two vectors that differ in their type of number.
template <detail::AnyVector A, detail::Mixed<A> B>
KOKKOS_FORCEINLINE_FUNCTION auto cross(const A& a, const B& b) {
  return cross(tensor_cast<detail::CommonOf<A, B>>(a), tensor_cast<detail::CommonOf<A, B>>(b));
}

/// The Tensor times a number, where one of the two is dual and the other is ordinary.
template <class A, detail::MixedFactor<A> Factor>
KOKKOS_FORCEINLINE_FUNCTION auto operator*(const Factor& factor, const A& a) {
  return detail::multiple(a, factor);
}

/// The Tensor times a number, where one of the two is dual and the other is ordinary.
template <class A, detail::MixedFactor<A> Factor>
KOKKOS_FORCEINLINE_FUNCTION auto operator*(const A& a, const Factor& factor) {
  return detail::multiple(a, factor);
}

/// The Tensor times 1 / divisor, where one of the two is dual and the other is ordinary.
template <class A, detail::MixedFactor<A> Factor>
KOKKOS_FORCEINLINE_FUNCTION auto operator/(const A& a, const Factor& divisor) {
  return detail::multiple(a, 1 / detail::in_precision_of<detail::CommonOf<A, Factor>>(divisor));
}

/// Multiplies each entry of the Tensor by `factor`.
template <detail::AnyTensor A, detail::AnyScalar Factor>
KOKKOS_FORCEINLINE_FUNCTION A& operator*=(A& a, const Factor& factor) {
  return a = a * factor;
}

/// Divides each entry of the Tensor by `divisor`.
template <detail::AnyTensor A, detail::AnyScalar Factor>
KOKKOS_FORCEINLINE_FUNCTION A& operator/=(A& a, const Factor& divisor) {
  return a = a / divisor;
}

/// The product of a Matrix with a Matrix, or with a vector that has another type of number.
template <class A, detail::RightFactor<A> B>
KOKKOS_FORCEINLINE_FUNCTION auto operator*(const A& a, const B& b) {
  Tensor<detail::WithScalar<typename detail::TensorFacts<B>::Entry, detail::CommonOf<A, B>>, detail::rows_of<A>>
      product;
  HEXFREE_UNROLL
  for (int r = 0; r < detail::rows_of<A>; ++r) {
    product[r] = detail::multiple(b[0], a[r][0]);
    HEXFREE_UNROLL
    for (int k = 1; k < detail::rows_of<B>; ++k) product[r] += detail::multiple(b[k], a[r][k]);
  }
  return product;
}

/// The outer product: the Matrix with the entry a[r] b[c] in row r and column c.
template <detail::AnyVector A, detail::AnyVector B, detail::Never... None>
KOKKOS_FORCEINLINE_FUNCTION auto outer(const A& a, const B& b, None...) {
  Matrix<detail::CommonOf<A, B>, detail::rows_of<A>, detail::rows_of<B>> product;
  HEXFREE_UNROLL
  for (int r = 0; r < detail::rows_of<A>; ++r) product[r] = detail::multiple(b, a[r]);
  return product;
}

/// The sum of the squares of all entries.
template <detail::AnyTensor A, detail::Never... None>
KOKKOS_FORCEINLINE_FUNCTION detail::ScalarOf<A> squared_norm(const A& a, None...) {
  return dot(a, a);
}

/// The length of a vector, or the Frobenius norm of a Matrix. At zero the norm's derivatives count as zero, so use
/// squared_norm() for its square.
template <detail::AnyTensor A, detail::Never... None>
KOKKOS_FORCEINLINE_FUNCTION detail::ScalarOf<A> norm(const A& a, None...) {
  return sqrt(dot(a, a));
}

/// The cofactor matrix, det(A) times the transposed inverse, for at most 3 rows. It exists for a singular Matrix too.
template <detail::SquareMatrix A, detail::Never... None>
KOKKOS_FORCEINLINE_FUNCTION A cofactor(const A& a, None...) {
  static_assert(detail::rows_of<A> <= 3, "hexfree: det, inverse and cofactor take a Matrix of at most 3 rows");
  A result{};
  if constexpr (detail::rows_of<A> == 1)
    result[0][0] = 1;
  else if constexpr (detail::rows_of<A> == 2)
    result = {{{{a[1][1], -a[1][0]}}, {{-a[0][1], a[0][0]}}}};
  else if constexpr (detail::rows_of<A> == 3)
    result = {{cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1])}};
  return result;
}

/// The determinant of a Matrix of at most 3 rows.
template <detail::SquareMatrix A, detail::Never... None>
KOKKOS_FORCEINLINE_FUNCTION detail::ScalarOf<A> det(const A& a, None...) {
  return dot(a[0], hexfree::cofactor(a)[0]);
}

/// The inverse of a Matrix of at most 3 rows. Nothing checks that the Matrix is invertible.
template <detail::SquareMatrix A, detail::Never... None>
KOKKOS_FORCEINLINE_FUNCTION A inverse(const A& a, None...) {
  return transpose(hexfree::cofactor(a)) / hexfree::det(a);
}

/// The symmetric part (A + A^T) / 2.
template <detail::SquareMatrix A, detail::Never... None>
KOKKOS_FORCEINLINE_FUNCTION A symmetric_part(const A& a, None...) {
  A result = a;
  HEXFREE_UNROLL
  for (int r = 1; r < detail::rows_of<A>; ++r) {
    HEXFREE_UNROLL
    for (int c = 0; c < r; ++c) result[r][c] = result[c][r] = (a[r][c] + a[c][r]) / 2;
  }
  return result;
}

/// The deviator: A - trace(A) / n times the identity, for n rows. In plane strain, pass the Matrix with 3 rows.
template <detail::SquareMatrix A, detail::Never... None>
KOKKOS_FORCEINLINE_FUNCTION A deviatoric_part(const A& a, None...) {
  const detail::ScalarOf<A> mean = trace(a) / detail::rows_of<A>;
  A result = a;
  HEXFREE_UNROLL
  for (int i = 0; i < detail::rows_of<A>; ++i) result[i][i] -= mean;
  return result;
}

/// A multiple of the identity matrix, such as `2 * identity`. It takes the size of the Matrix that it is combined with.
template <detail::AnyScalar T>
struct ScaledIdentity {
  T factor;  ///< The value of each diagonal entry.

  /// Converts to the square Matrix with `factor` on the diagonal.
  template <class Other, int n>
  KOKKOS_FORCEINLINE_FUNCTION operator Matrix<Other, n>() const {
    Matrix<Other, n> result{};
    HEXFREE_UNROLL
    for (int i = 0; i < n; ++i) result[i][i] = detail::in_precision_of<Other>(factor);
    return result;
  }
};

/// The identity matrix of any size, as in `identity + q.get_gradient()`.
#ifdef __CUDA_ARCH__
__device__ constexpr ScaledIdentity<double> identity{1};
#else
inline constexpr ScaledIdentity<double> identity{1};
#endif

/// A multiple of the identity matrix, times a number.
template <detail::AnyScalar Factor, class T>
KOKKOS_FORCEINLINE_FUNCTION auto operator*(const Factor& factor, ScaledIdentity<T> a) {
  return ScaledIdentity<detail::CommonScalar<Factor, T>>{detail::multiple(factor, a.factor)};
}

/// A multiple of the identity matrix, times a number.
template <detail::AnyScalar Factor, class T>
KOKKOS_FORCEINLINE_FUNCTION auto operator*(ScaledIdentity<T> a, const Factor& factor) {
  return factor * a;
}

/// A multiple of the identity matrix, times 1 / divisor.
template <detail::AnyScalar Factor, class T>
KOKKOS_FORCEINLINE_FUNCTION auto operator/(ScaledIdentity<T> a, const Factor& divisor) {
  return 1 / detail::in_precision_of<detail::CommonScalar<Factor, T>>(divisor) * a;
}

/// A multiple of the identity matrix, negated.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION ScaledIdentity<T> operator-(ScaledIdentity<T> a) {
  return {-a.factor};
}

/// The Matrix a with b.factor added to each diagonal entry.
template <detail::SquareMatrix A, class T>
KOKKOS_FORCEINLINE_FUNCTION auto operator+(const A& a, ScaledIdentity<T> b) {
  using Scalar = detail::CommonOf<A, T>;
  detail::WithScalar<A, Scalar> sum = a;
  HEXFREE_UNROLL
  for (int i = 0; i < detail::rows_of<A>; ++i) sum[i][i] += detail::in_precision_of<Scalar>(b.factor);
  return sum;
}

/// The Matrix a with b.factor added to each diagonal entry.
template <detail::SquareMatrix A, class T>
KOKKOS_FORCEINLINE_FUNCTION auto operator+(ScaledIdentity<T> b, const A& a) {
  return a + b;
}

/// The Matrix a with b.factor subtracted from each diagonal entry.
template <detail::SquareMatrix A, class T>
KOKKOS_FORCEINLINE_FUNCTION auto operator-(const A& a, ScaledIdentity<T> b) {
  return a + -b;
}

/// The Matrix -a with b.factor added to each diagonal entry.
template <detail::SquareMatrix A, class T>
KOKKOS_FORCEINLINE_FUNCTION auto operator-(ScaledIdentity<T> b, const A& a) {
  return -a + b;
}

/// @}

}  // namespace hexfree
