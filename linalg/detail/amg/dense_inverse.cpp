// Gauss-Jordan elimination in the form that keeps the symmetry, largest pivot first. With the set S of unknowns swept
// and the set U not, the blocks hold -inverse(A_SS), inverse(A_SS) A_SU and the Schur complement.
#include <hexfree/linalg/detail/amg/dense_inverse.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>

#include <hexfree/linalg/detail/amg/product.hpp>
#include <hexfree/linalg/detail/amg/row_lanes.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* dense_label = "hexfree::AlgebraicMultigrid::dense_inverse";

/// A symmetric matrix, as its lower triangle by rows, and three vectors beside it.
struct DenseWork {
  LocalIndex size;
  double* entries;
  double* scale;  // The matrix is scaled by this from both sides, which gives it a unit diagonal.
  double *first, *second;

  KOKKOS_FUNCTION double* row(std::int64_t i) const { return entries + i * (i + 1) / 2; }
  KOKKOS_FUNCTION double& operator()(LocalIndex i, LocalIndex j) const { return i < j ? row(j)[i] : row(i)[j]; }
};

/// The choice of pivots, which stays on the device so that the host queues all sweeps without waiting. Each unknown
/// bids its diagonal entry, with its index in place of the last bits, and the highest bid wins.
struct Pivots {
  using Bid = unsigned long long;
  static constexpr Bid index_bits = 0xffff;  // No more rows fit the limit on a level's entries.

  Bid* highest;  // In each step. Zero if no entry exceeds `least`: then that step and all later ones do nothing.
  Bid* swept;    // Of each unknown, 0 or 1.
  double least;

  /// A swept unknown has a negative diagonal entry, and so does not bid again.
  KOKKOS_FUNCTION void bid(LocalIndex step, LocalIndex i, double diagonal) const {
    if (!(diagonal > least)) return;
    Bid bits = 0;
    memcpy(&bits, &diagonal, sizeof(bits));
    atomic_raise(highest + step, (bits | index_bits) - i);
  }

  KOKKOS_FUNCTION LocalIndex winner(LocalIndex step) const {
    if (highest[step] == 0) return no_index;
    return static_cast<LocalIndex>(~highest[step] & index_bits);
  }
};

void load_scaled(const Context& context, const RowPointers<double>& matrix, const LocalIndex* coupled,
                 const DenseWork& dense, const Pivots& pivots) {
  for_each_index(
      context, dense_label, dense.size,
      KOKKOS_LAMBDA(LocalIndex i) { dense.scale[i] = 1 / std::sqrt(entry_at(matrix, coupled[i], coupled[i])); });
  for_each_entry(
      context, dense_label, dense.size, dense.size, KOKKOS_LAMBDA(LocalIndex i, LocalIndex j) {
        if (j <= i) dense(i, j) = entry_at(matrix, coupled[i], coupled[j]) * (dense.scale[i] * dense.scale[j]);
        if (j == i) pivots.bid(0, i, dense(i, i));
      });
}

/// Eliminates one unknown. The first kernel sets its column aside, so that the second can work in place.
void sweep(const Context& context, const DenseWork& dense, const Pivots& pivots, LocalIndex step) {
  double* column = dense.first;
  double* factors = dense.second;
  for_each_index(
      context, "hexfree::AlgebraicMultigrid::pivot", dense.size, KOKKOS_LAMBDA(LocalIndex i) {
        const LocalIndex k = pivots.winner(step);
        if (k == no_index) return;
        column[i] = i != k ? dense(i, k) : 0;  // The zero keeps the second kernel from changing row and column k.
        factors[i] = column[i] / dense(k, k);
        if (i != k) dense(i, k) = factors[i];
      });
  constexpr int lanes = runs_on_host ? 1 : 256;
  for_each_entry(
      context, "hexfree::AlgebraicMultigrid::sweep", dense.size, lanes, KOKKOS_LAMBDA(LocalIndex i, int lane) {
        const LocalIndex k = pivots.winner(step);
        if (k == no_index) return;
        double* row = dense.row(i);
        const double factor = factors[i];
        if (factor != 0)
          for (LocalIndex j = lane; j <= i; j += lanes) row[j] -= factor * column[j];
        if (lane != i % lanes) return;  // The diagonal entry belongs to one lane.
        if (i == k) {
          row[i] = -1 / row[i];
          pivots.swept[i] = 1;
        }
        pivots.bid(step + 1, i, row[i]);
      });
}

/// Sweeps as many unknowns as it can, and returns those whose pivots vanish.
Buffer<LocalIndex> sweep_all(const Context& context, const DenseWork& dense, const Pivots& pivots, bool singular) {
  for (LocalIndex step = 0; step < dense.size; ++step) sweep(context, dense, pivots, step);
  Buffer<LocalIndex> unswept = select(
      context, dense_label, dense.size, KOKKOS_LAMBDA(std::int64_t i) { return pivots.swept[i] == 0; });
  const LocalIndex* left = unswept.data();
  const auto count = static_cast<std::int64_t>(unswept.size());
  const auto is_not_null = KOKKOS_LAMBDA(std::int64_t k) {
    return !(std::fabs(dense(left[k / count], left[k % count])) <= 2 * null_energy);
  };
  if (first_where(context, dense_label, count * count, is_not_null) < count * count)
    throw Error("AlgebraicMultigrid", "the matrix is indefinite, but it must be positive definite.");
  if (!singular && count > 0)
    throw Error("AlgebraicMultigrid", "the matrix is singular. Constrain it, or set the option singular.");
  return unswept;
}

/// out[r] = (row r of the matrix) . x
template <class Matrix>
struct DenseProduct {
  Matrix matrix;
  LocalIndex width;
  const double* x;
  double* out;

  KOKKOS_FUNCTION void operator()(const RowTeam& team, LocalIndex r) const {
    double sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, width), [&](LocalIndex j, double& part) { part += matrix(r, j) * x[j]; }, sum);
    Kokkos::single(Kokkos::PerThread(team), [&] { out[r] = sum; });
  }
};

/// Vectors of one size, one after another.
struct DenseVectors {
  double* entries;
  std::int64_t size;

  KOKKOS_FUNCTION double& operator()(LocalIndex vector, LocalIndex i) const { return entries[vector * size + i]; }
};

/// out[r] = (vector r) . x, for the first `count` vectors.
void dot_products(const Context& context, const DenseVectors& vectors, LocalIndex count, const double* x, double* out) {
  for_each_row(context, dense_label, count, max_row_lanes,
               DenseProduct<DenseVectors>{vectors, static_cast<LocalIndex>(vectors.size), x, out});
}

/// An orthonormal basis of the null space, with a vector for each unknown that is not swept.
Buffer<double> null_space_of(const Context& context, const DenseWork& dense, const Pivots& pivots,
                             const Buffer<LocalIndex>& unswept) {
  const auto count = static_cast<LocalIndex>(unswept.size());
  const LocalIndex* left = unswept.data();
  Buffer<double> storage(context, dense_label, std::size_t(count) * dense.size);
  const DenseVectors basis{storage.data(), dense.size};
  for_each_entry(
      context, dense_label, count, dense.size, KOKKOS_LAMBDA(LocalIndex m, LocalIndex i) {
        basis(m, i) = dense.scale[i] * (pivots.swept[i] != 0 ? -dense(i, left[m]) : static_cast<double>(i == left[m]));
      });
  double* parts = dense.first;
  for (LocalIndex m = 0; m < count; ++m) {
    double* v = basis.entries + m * basis.size;
    for (int pass = 0; pass < 2 && m > 0; ++pass) {
      dot_products(context, basis, m, v, parts);
      for_each_index(
          context, dense_label, dense.size, KOKKOS_LAMBDA(LocalIndex i) {
            double entry = v[i];
            for (LocalIndex other = 0; other < m; ++other) entry -= parts[other] * basis(other, i);
            v[i] = entry;
          });
    }
    dot_products(context, {v, dense.size}, 1, v, parts);
    for_each_index(
        context, dense_label, dense.size, KOKKOS_LAMBDA(LocalIndex i) { v[i] /= std::sqrt(parts[0]); });
  }
  return storage;
}

/// Undoes the scaling and the sign, and zeroes the rows and columns that are not swept.
void unscale(const Context& context, const DenseWork& dense, const Pivots& pivots) {
  for_each_entry(
      context, dense_label, dense.size, dense.size, KOKKOS_LAMBDA(LocalIndex i, LocalIndex j) {
        if (j <= i) dense(i, j) *= pivots.swept[i] != 0 && pivots.swept[j] != 0 ? -dense.scale[i] * dense.scale[j] : 0;
      });
}

/// Multiplies by I - q q^T from both sides, for a unit vector q.
void project_out(const Context& context, const DenseWork& dense, const double* q) {
  double* image = dense.first;
  double* energy = dense.second;
  for_each_row(context, dense_label, dense.size, max_row_lanes, DenseProduct<DenseWork>{dense, dense.size, q, image});
  dot_products(context, {image, dense.size}, 1, q, energy);
  for_each_entry(
      context, dense_label, dense.size, dense.size, KOKKOS_LAMBDA(LocalIndex i, LocalIndex j) {
        if (j <= i) dense(i, j) += *energy * q[i] * q[j] - q[i] * image[j] - image[i] * q[j];
      });
}

/// The dense inverse in the coupled rows, and the reciprocal of the diagonal in the others.
SparseRows<double> inverse_rows(const Context& context, const SparseRows<double>& matrix, const LocalIndex* coupled,
                                const DenseWork& dense) {
  constexpr const char* label = "hexfree::AlgebraicMultigrid::inverse";
  const RowPointers<double> rows = matrix.pointers();
  const LocalIndex size = matrix.size();
  const Buffer<LocalIndex> lengths = tabulate<LocalIndex>(
      context, label, size + 1, KOKKOS_LAMBDA(LocalIndex i) {
        const LocalIndex length = i < size ? rows.length(i) : 0;
        return length > 1 ? dense.size : length;
      });
  SparseRows<double> inverse = level_rows_of_lengths(context, label, lengths);
  const LocalIndex* starts = inverse.starts.data();
  LocalIndex* columns = inverse.columns.data();
  double* weights = inverse.weights.data();
  for_each_index(
      context, label, size, KOKKOS_LAMBDA(LocalIndex i) {
        if (rows.length(i) != 1) return;
        columns[starts[i]] = i;
        weights[starts[i]] = 1 / rows.weights[rows.starts[i]];
      });
  for_each_entry(
      context, label, dense.size, dense.size, KOKKOS_LAMBDA(LocalIndex i, LocalIndex j) {
        columns[starts[coupled[i]] + j] = coupled[j];
        weights[starts[coupled[i]] + j] = dense(i, j);
      });
  return inverse;
}

}  // namespace

SparseRows<double> dense_inverse(const Context& context, const SparseRows<double>& matrix,
                                 const Buffer<LocalIndex>& coupled, bool singular, bool& drops_modes) {
  const Region region(dense_label);
  constexpr double rounding = 1e-12;
  const auto size = static_cast<std::int64_t>(coupled.size());
  check_level_entries(size * size);
  const Buffer<double> numbers(context, dense_label, 3 * size + size * (size + 1) / 2);
  double* work = numbers.data();
  const DenseWork dense{static_cast<LocalIndex>(size), work + 3 * size, work, work + size, work + 2 * size};
  const Buffer<Pivots::Bid> bids = filled<Pivots::Bid>(context, dense_label, 2 * size + 1, 0);
  const Pivots pivots{bids.data() + size, bids.data(), singular ? null_energy : rounding};

  load_scaled(context, matrix.pointers(), coupled.data(), dense, pivots);
  const Buffer<LocalIndex> unswept = sweep_all(context, dense, pivots, singular);
  drops_modes = drops_modes || !unswept.empty();
  const Buffer<double> null_space = null_space_of(context, dense, pivots, unswept);
  unscale(context, dense, pivots);
  for (std::size_t m = 0; m < unswept.size(); ++m) project_out(context, dense, null_space.data() + m * size);
  return inverse_rows(context, matrix, coupled.data(), dense);
}

}  // namespace hexfree::detail
