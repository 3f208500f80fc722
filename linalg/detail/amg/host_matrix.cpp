#include <hexfree/linalg/detail/amg/host_matrix.hpp>

#include <cmath>
#include <numeric>
#include <random>

#include <hexfree/linalg/detail/lanczos.hpp>

namespace hexfree::detail {

void RowSum::move_to(HostMatrix& matrix) {
  for (const LocalIndex column : columns_) {
    if (sums_[column] != 0) matrix.append(column, sums_[column]);
    sums_[column] = 0;
    used_[column] = 0;
  }
  columns_.clear();
  matrix.end_row();
}

HostMatrix multiply(const HostMatrix& a, const HostMatrix& b) {
  HostMatrix product{b.width};
  RowSum sum(b.width);
  for (LocalIndex i = 0; i < a.rows(); ++i) {
    a.for_row(i, [&](LocalIndex k, double left) {
      b.for_row(k, [&](LocalIndex j, double right) { sum.add(j, left * right); });
    });
    sum.move_to(product);
  }
  return product;
}

HostMatrix transpose(const HostMatrix& matrix) {
  HostMatrix result{matrix.rows(), std::vector<std::int64_t>(matrix.width + 1),
                    std::vector<LocalIndex>(matrix.columns.size()), std::vector<double>(matrix.values.size())};
  for (const LocalIndex column : matrix.columns) ++result.starts[column + 1];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  std::vector<std::int64_t> next = result.starts;
  for (LocalIndex i = 0; i < matrix.rows(); ++i) {
    matrix.for_row(i, [&](LocalIndex j, double value) {
      result.columns[next[j]] = i;
      result.values[next[j]++] = value;
    });
  }
  return result;
}

std::vector<double> diagonal_of(const HostMatrix& matrix) {
  std::vector<double> diagonal(matrix.rows());
  for (LocalIndex i = 0; i < matrix.rows(); ++i)
    matrix.for_row(i, [&](LocalIndex j, double value) { diagonal[i] += j == i ? value : 0; });
  return diagonal;
}

HostMatrix members_of(std::span<const LocalIndex> group, LocalIndex groups) {
  HostMatrix membership{groups};
  for (const LocalIndex g : group) {
    if (g >= 0) membership.append(g, 1);
    membership.end_row();
  }
  return transpose(membership);
}

double eigenvalue_bound(const HostMatrix& matrix, const std::vector<double>& inverse_diagonal) {
  constexpr std::size_t iterations = 15;
  const LocalIndex rows = matrix.rows();
  std::vector<double> v(rows), previous(rows), product(rows), alphas, betas;
  std::minstd_rand random;
  double squares = 0;
  for (LocalIndex i = 0; i < rows; ++i) {
    const double noise = static_cast<double>(random()) / std::minstd_rand::max() - 0.5;
    v[i] = noise * std::sqrt(inverse_diagonal[i]);
    if (inverse_diagonal[i] > 0) squares += noise * noise;
  }
  for (double beta = 0;;) {
    for (double& entry : v) entry /= std::sqrt(squares);
    for (LocalIndex i = 0; i < rows; ++i) {
      double sum = 0;
      matrix.for_row(i, [&](LocalIndex j, double value) { sum += value * v[j]; });
      product[i] = sum;
    }
    alphas.push_back(std::inner_product(v.begin(), v.end(), product.begin(), 0.0));
    squares = 0;
    for (LocalIndex i = 0; i < rows; ++i) {
      previous[i] = inverse_diagonal[i] * product[i] - alphas.back() * v[i] - beta * previous[i];
      if (inverse_diagonal[i] > 0) squares += previous[i] * previous[i] / inverse_diagonal[i];
    }
    beta = std::sqrt(squares);
    if (alphas.size() == iterations || !(beta > 1e-12)) break;
    betas.push_back(beta);
    v.swap(previous);
  }
  return lanczos_margin * largest_tridiagonal_eigenvalue(alphas, betas);
}

}  // namespace hexfree::detail
