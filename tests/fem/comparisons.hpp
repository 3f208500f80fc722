#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

#include <hexfree/fem/mesh/detail/cells/merging.hpp>

#include "fem/host_matrix.hpp"

#define SKIP_WITHOUT_DEGREE(degree)                                                \
  if (std::count(builtin_degrees().begin(), builtin_degrees().end(), degree) == 0) \
  GTEST_SKIP() << "built without degree " << (degree)

namespace hexfree::test {

using testing::AllOf;
using testing::HasSubstr;

inline constexpr Scatter all_scatters[] = {Scatter::colored, Scatter::atomic, Scatter::two_pass};

template <class Number>
inline constexpr double rounding = std::is_same_v<Number, double> ? 1e-12 : 1e-5;

/// The same on all ranks, and exact in float.
inline host::Numbers random_numbers(GlobalIndex size, unsigned seed = 1) {
  std::mt19937 random(seed);
  host::Numbers numbers(size);
  for (double& number : numbers) number = static_cast<int>(random() % 2001 - 1000) / 1024.0;
  return numbers;
}

/// A vector like `like` with these global entries, and NaN in its ghosts.
template <class Number>
Vector<Number> vector_of(Vector<Number> like, const host::Numbers& all) {
  Kokkos::deep_copy(like.context().execution_space(), like.view(), std::numeric_limits<Number>::quiet_NaN());
  like.import_from(std::vector<Number>(all.begin() + like.owned_range().begin, all.begin() + like.owned_range().end));
  return like;
}

template <class Number>
Vector<Number> nans_like(const Vector<Number>& like) {
  return vector_of(like, host::Numbers(like.size(), std::nan("")));
}

template <class Number>
host::Numbers all_entries(const Vector<Number>& vector) {
  const std::vector<Number> own = vector.to_host();
  return gathered(host::Numbers(own.begin(), own.end()));
}

/// In the 2-norm. It is NaN if an entry is.
inline double relative_difference(const host::Numbers& result, const host::Numbers& expected) {
  double difference = result.size() == expected.size() ? 0 : std::nan("");
  double size = 0;
  for (std::size_t i = 0; i < std::min(result.size(), expected.size()); ++i) {
    difference += (result[i] - expected[i]) * (result[i] - expected[i]);
    size += expected[i] * expected[i];
  }
  return std::sqrt(difference / size);
}

template <class AnyOperator>
host::Numbers product(const AnyOperator& A, const host::Numbers& x) {
  auto y = nans_like(A.make_vector());
  A.apply(vector_of(A.make_vector(), x), y);
  return all_entries(y);
}

/// The apply, the diagonal and the assembled matrix.
template <class Number>
void expect_equal(const Operator<Number>& A, const host::Matrix& expected) {
  const host::Numbers x = random_numbers(A.size());
  const host::Numbers y = expected.times(x);
  const host::Numbers diagonal = expected.diagonal();
  const SparseMatrix<Number> assembled = A.assemble();

  EXPECT_LT(relative_difference(product(A, x), y), rounding<Number>);
  EXPECT_LT(relative_difference(all_entries(A.diagonal()), diagonal), rounding<Number>);
  EXPECT_LT(relative_difference(product(assembled, x), y), rounding<Number>);
  EXPECT_LT(relative_difference(all_entries(assembled.diagonal()), diagonal), rounding<Number>);
}

/// Bends the unit cube. With a geometry degree of 1, 2 and more, its cells are multilinear, quadratic and stored.
template <int dim>
Mesh<dim> bent(const Mesh<dim>& mesh, int geometry_degree) {
  const auto bend = [](Coordinates<dim> x) {
    double bump = 0.1;
    for (const double t : x) bump *= std::sin(0.5 + 2 * t);
    for (int d = 0; d < dim; ++d) x[d] += bump / (1 + d);
    return x;
  };
  return mesh.transformed(bend, geometry_degree);
}

/// The mesh of the next level of a multigrid.
template <int dim>
Mesh<dim> coarser(const Mesh<dim>& mesh) {
  const Space<dim> space(mesh);
  return detail::Access::make<Mesh<dim>>(mesh.context(), detail::coarsen_everywhere(*detail::internals(space)->cells));
}

/// factor * sin(1 + x + 2y + 3z), less the terms of missing dimensions.
template <int dim>
struct Wave {
  static constexpr double eigenvalue = dim == 1 ? 1 : dim == 2 ? 5 : 14;
  double factor = 1;

  KOKKOS_FUNCTION double phase(const Tensor<double, dim>& x) const {
    double sum = 1;
    for (int d = 0; d < dim; ++d) sum += (1 + d) * x[d];
    return sum;
  }
  KOKKOS_FUNCTION double operator()(const Tensor<double, dim>& x) const { return factor * sin(phase(x)); }
};

}  // namespace hexfree::test
