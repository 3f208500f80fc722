#include <hexfree/core/tensor_algebra.hpp>

#include <cmath>
#include <random>
#include <type_traits>

#include "support/testing.hpp"

// What a program may have written for itself, before the library had it.
namespace older_program {

template <class T, int n>
int det(const hexfree::Matrix<T, n>& /*a*/) {
  return -1;
}
template <class T, int n>
int operator*(const hexfree::Matrix<T, n>& /*a*/, const hexfree::Matrix<T, n>& /*b*/) {
  return -2;
}
template <class M>
int deviatoric_part(const M& /*a*/) {
  return -3;
}
template <class M>
int norm(M /*a*/) {
  return -4;
}
template <class M>
int inverse(M& /*a*/) {
  return -5;
}

TEST(TensorAlgebra, AProgramsOwnFunctionsAreStillCalled) {
  const hexfree::Matrix<double, 3> a{};

  EXPECT_EQ(det(a), -1);
  EXPECT_EQ(a * a, -2);
  EXPECT_EQ(deviatoric_part(a), -3);
  EXPECT_EQ(norm(a), -4);
  hexfree::Matrix<double, 3> changeable{};
  EXPECT_EQ(inverse(changeable), -5);
}

}  // namespace older_program

namespace hexfree::test {
namespace {

using Vec = Tensor<double, 3>;
using Mat = Matrix<double, 3>;

template <int n>
Matrix<double, n> random_matrix(std::mt19937& random) {
  std::uniform_real_distribution<double> entry(-1, 1);
  Matrix<double, n> a;
  for (int k = 0; k < n * n; ++k) a[k / n][k % n] = entry(random);
  return a + 3 * identity;
}

TEST(TensorAlgebra, GivesKnownValues) {
  const Mat a{{{{2, 0, 1}}, {{1, 3, 0}}, {{0, -1, 4}}}};
  const Matrix<double, 2, 3> wide{{{{1, 2, 3}}, {{4, 5, 6}}}};

  EXPECT_EQ(det(a), 23);
  EXPECT_EQ(norm(cofactor(a) - Mat{{{{12, -4, -1}}, {{-1, 8, 2}}, {{-3, 1, 6}}}}), 0);
  EXPECT_EQ(norm(wide * a - Matrix<double, 2, 3>{{{{4, 3, 13}}, {{13, 9, 28}}}}), 0);
  EXPECT_EQ(norm(outer(Tensor<double, 2>{{1, 2}}, wide[0]) - Matrix<double, 2, 3>{{{{1, 2, 3}}, {{2, 4, 6}}}}), 0);
  EXPECT_EQ(norm(symmetric_part(a) - Mat{{{{2, .5, .5}}, {{.5, 3, -.5}}, {{.5, -.5, 4}}}}), 0);
  EXPECT_EQ(norm(deviatoric_part(a) - Mat{{{{-1, 0, 1}}, {{1, 0, 0}}, {{0, -1, 1}}}}), 0);
  EXPECT_EQ(squared_norm(a), 32);
  EXPECT_EQ(norm(Vec{{2, -3, 6}}), 7);
  EXPECT_EQ(trace(identity / 2 - a), -7.5);
  EXPECT_EQ(trace(a - identity * 2), 3);
  EXPECT_EQ(norm(Mat(identity) * a - a), 0);
}

template <int n>
void expect_laws_of_matrices() {
  std::mt19937 random(n);
  for (int trial = 0; trial < 20; ++trial) {
    const Matrix<double, n> a = random_matrix<n>(random);
    Matrix<double, n> b = random_matrix<n>(random);
    Matrix<Dual<double>, n> along_b;
    for (int k = 0; k < n * n; ++k) along_b[k / n][k % n] = {a[k / n][k % n], b[k / n][k % n]};

    EXPECT_LT(norm(a * inverse(a) - identity), 1e-14);
    EXPECT_NEAR(det(a * b) / (det(a) * det(b)), 1, 1e-14);
    EXPECT_NEAR(det(along_b).slope, dot(cofactor(a), b), 1e-13);
    EXPECT_NEAR(trace(inverse(along_b)).slope, -trace(inverse(a) * b * inverse(a)), 1e-14);
    EXPECT_NEAR(norm(along_b).slope, dot(a, b) / norm(a), 1e-14);
    EXPECT_EQ(norm(value_of(along_b) - a), 0);
    const double before = norm(b);
    (b *= 6) /= 3;
    EXPECT_NEAR(norm(b), 2 * before, 1e-14);
  }
}

TEST(TensorAlgebra, ObeysTheLawsOfMatrices) {
  expect_laws_of_matrices<1>();
  expect_laws_of_matrices<2>();
  expect_laws_of_matrices<3>();
}

TEST(TensorAlgebra, MixesPlainAndDualNumbers) {
  const Dual<double> t(2, 1);
  const Vec a{{1, 2, 3}};
  const Vec b{{0, 1, -1}};
  const Mat m = outer(a, b);

  EXPECT_EQ(dot(t * a + b, a).slope, 14);
  EXPECT_EQ(dot(b, b - a * t).slope, 1);
  EXPECT_EQ((a / t)[2].slope, -0.75);
  EXPECT_EQ((3 * (t * a) / 2)[1].slope, 3);
  EXPECT_EQ(cross(t * a, b)[0].slope, -5);
  EXPECT_EQ((m * (t * b))[2].slope, 6);
  EXPECT_EQ(((t * m) * b)[2].slope, 6);
  EXPECT_EQ(trace(m * (m + t * identity)).slope, -1);
  EXPECT_EQ(tensor_cast<float>(m)[2][1], 3.0F);
}

// A constant in double leaves a result in float.
using Low = Matrix<float, 3>;
using LowDual = Matrix<Dual<float>, 3>;
static_assert(std::is_same_v<decltype(0.1 * Low{} / 0.3 + Mat{} - 0.5 * identity), Low>);
static_assert(std::is_same_v<decltype(Mat{} * Low{} * Mat{}), Low>);
static_assert(std::is_same_v<decltype(0.1 * LowDual{} / 0.3 + Mat{} * LowDual{} - identity), LowDual>);
static_assert(std::is_same_v<decltype(Low{} * Vec{}), Tensor<float, 3>>);
static_assert(std::is_same_v<decltype(dot(Mat{}, Low{})), float>);

}  // namespace
}  // namespace hexfree::test
