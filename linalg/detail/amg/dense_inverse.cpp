#include <hexfree/linalg/detail/amg/dense_inverse.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <hexfree/core/error.hpp>

namespace hexfree::detail {
namespace {

/// A symmetric matrix, as its lower triangle by rows.
class Triangle {
 public:
  explicit Triangle(std::size_t size) : size_(size), entries_(size * (size + 1) / 2) {}

  std::size_t size() const { return size_; }
  double* row(std::size_t i) { return entries_.data() + i * (i + 1) / 2; }
  double& operator()(std::size_t i, std::size_t j) { return row(std::max(i, j))[std::min(i, j)]; }

  /// Gauss-Jordan elimination of one unknown, in the form that keeps the symmetry. With the set S swept and the set U
  /// not, the blocks hold -inverse(A_SS), inverse(A_SS) A_SU and the Schur complement.
  void sweep(std::size_t k) {
    std::vector<double> column(size_);
    for (std::size_t i = 0; i < size_; ++i) column[i] = (*this)(i, k);
    const double pivot = column[k];
    for (std::size_t i = 0; i < size_; ++i) {
      const double factor = column[i] / pivot;
      if (factor == 0) continue;
      double* entries = row(i);
      for (std::size_t j = 0; j <= i; ++j) entries[j] -= factor * column[j];
    }
    for (std::size_t i = 0; i < size_; ++i) (*this)(i, k) = column[i] / pivot;
    (*this)(k, k) = -1 / pivot;
  }

  /// Multiplies by I - q q^T from both sides, for a unit vector q.
  void project_out(const std::vector<double>& q) {
    std::vector<double> image(size_);
    for (std::size_t i = 0; i < size_; ++i)
      for (std::size_t j = 0; j < size_; ++j) image[i] += (*this)(i, j) * q[j];
    const double energy = std::inner_product(q.begin(), q.end(), image.begin(), 0.0);
    for (std::size_t i = 0; i < size_; ++i)
      for (std::size_t j = 0; j <= i; ++j) row(i)[j] += energy * q[i] * q[j] - q[i] * image[j] - image[i] * q[j];
  }

 private:
  std::size_t size_;
  std::vector<double> entries_;
};

/// Sweeps a matrix with a unit diagonal, largest pivot first, and returns the unknowns whose pivots vanish.
std::vector<std::size_t> sweep_all(Triangle& matrix, bool singular) {
  constexpr double rounding = 1e-12;
  std::vector<std::size_t> left(matrix.size());
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    const auto best = std::max_element(left.begin(), left.end(),
                                       [&](std::size_t a, std::size_t b) { return matrix(a, a) < matrix(b, b); });
    if (!(matrix(*best, *best) > (singular ? null_energy : rounding))) break;
    matrix.sweep(*best);
    left.erase(best);
  }
  for (const std::size_t i : left)
    for (const std::size_t j : left)
      if (!(std::abs(matrix(i, j)) <= 2 * null_energy))
        throw Error("AlgebraicMultigrid", "the matrix is indefinite, but it must be positive definite.");
  if (!singular && !left.empty())
    throw Error("AlgebraicMultigrid", "the matrix is singular. Constrain it, or set the option singular.");
  return left;
}

void append_orthonormal(std::vector<std::vector<double>>& basis, std::vector<double> v) {
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto& q : basis) {
      const double part = std::inner_product(q.begin(), q.end(), v.begin(), 0.0);
      for (std::size_t i = 0; i < v.size(); ++i) v[i] -= part * q[i];
    }
  }
  const double norm = std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0));
  for (double& entry : v) entry /= norm;
  basis.push_back(std::move(v));
}

void invert(Triangle& matrix, bool singular) {
  const std::size_t size = matrix.size();
  std::vector<double> scale(size);
  for (std::size_t i = 0; i < size; ++i) scale[i] = 1 / std::sqrt(matrix(i, i));
  const auto scale_by = [&](double sign) {
    for (std::size_t i = 0; i < size; ++i)
      for (std::size_t j = 0; j <= i; ++j) matrix(i, j) *= sign * scale[i] * scale[j];
  };
  scale_by(1);
  const std::vector<std::size_t> left = sweep_all(matrix, singular);

  std::vector<std::vector<double>> null_space;
  for (const std::size_t k : left) {
    std::vector<double> mode(size);
    for (std::size_t i = 0; i < size; ++i) mode[i] = -matrix(i, k) * scale[i];
    for (const std::size_t i : left) mode[i] = i == k ? scale[i] : 0;
    append_orthonormal(null_space, std::move(mode));
  }
  for (const std::size_t k : left) scale[k] = 0;
  scale_by(-1);
  for (const auto& mode : null_space) matrix.project_out(mode);
}

}  // namespace

HostMatrix dense_inverse(const HostMatrix& matrix, bool singular) {
  std::vector<LocalIndex> coupled;
  std::vector<LocalIndex> place(matrix.rows(), -1);
  for (LocalIndex i = 0; i < matrix.rows(); ++i) {
    if (matrix.length(i) < 2) continue;
    place[i] = static_cast<LocalIndex>(coupled.size());
    coupled.push_back(i);
  }
  Triangle dense(coupled.size());
  for (const LocalIndex i : coupled) {
    matrix.for_row(i, [&](LocalIndex j, double value) {
      if (j <= i && place[j] >= 0) dense(place[i], place[j]) = value;
    });
  }
  invert(dense, singular);

  HostMatrix inverse{matrix.rows()};
  for (LocalIndex i = 0; i < matrix.rows(); ++i) {
    if (place[i] < 0)
      matrix.for_row(i, [&](LocalIndex, double diagonal) { inverse.append(i, 1 / diagonal); });
    else
      for (const LocalIndex j : coupled) inverse.append(j, dense(place[i], place[j]));
    inverse.end_row();
  }
  return inverse;
}

}  // namespace hexfree::detail
