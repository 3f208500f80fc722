#include <hexfree/linalg/detail/amg/hierarchy.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include <hexfree/core/error.hpp>
#include <hexfree/linalg/detail/amg/dense_inverse.hpp>

namespace hexfree::detail {
namespace {

template <class T>
std::vector<T> gather(const Communicator& communicator, std::vector<T> values, MPI_Datatype type) {
  if (communicator.size() == 1) return values;
  const GlobalIndex total = communicator.sum(static_cast<GlobalIndex>(values.size()));
  if (total > std::numeric_limits<int>::max())
    throw Error("AlgebraicMultigrid", "the matrix has ", total,
                " entries, too many to gather on one rank. Start from a coarser mesh.");
  const std::vector<int> counts = communicator.all_gather(static_cast<int>(values.size()));
  std::vector<int> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<T> all;
  communicator.fail_together("AlgebraicMultigrid", [&] { all.resize(communicator.rank() == 0 ? total : 0); });
  MPI_Gatherv(values.data(), counts[communicator.rank()], type, all.data(), counts.data(), starts.data(), type, 0,
              communicator.get());
  return all;
}

void check_entries(const HostMatrix& matrix, bool singular) {
  const std::vector<double> diagonal = diagonal_of(matrix);
  for (LocalIndex i = 0; i < matrix.rows(); ++i) {
    matrix.for_row(i, [&](LocalIndex j, double value) {
      if (!std::isfinite(value))
        throw Error("AlgebraicMultigrid", "the entry (", i, ", ", j, ") is ", value, ", which is not finite.");
    });
    if (diagonal[i] <= 0 && !(singular && matrix.length(i) == 0))
      throw Error("AlgebraicMultigrid", "the entry (", i, ", ", i, ") is ", diagonal[i],
                  ", but the matrix must be positive definite.");
  }
}

LocalIndex coupled_rows(const HostMatrix& matrix) {
  LocalIndex count = 0;
  for (LocalIndex i = 0; i < matrix.rows(); ++i) count += matrix.length(i) > 1 ? 1 : 0;
  return count;
}

/// R A P. An aggregate that covers a whole floating body has rows of mere rounding, which are emptied.
HostMatrix coarse_matrix(const HostLevel& level, bool singular) {
  const HostMatrix product = multiply(level.restriction, multiply(level.matrix, level.prolongation));
  const std::vector<double> diagonal = diagonal_of(product);
  std::vector<bool> is_null(product.rows());
  for (LocalIndex i = 0; i < product.rows(); ++i) {
    double scale = 0;
    level.restriction.for_row(
        i, [&](LocalIndex j, double weight) { scale += weight * weight / level.inverse_diagonal[j]; });
    if (diagonal[i] < -null_energy * scale)
      throw Error("AlgebraicMultigrid", "the matrix is indefinite, but it must be positive definite.");
    is_null[i] = diagonal[i] <= (singular ? null_energy : std::numeric_limits<double>::epsilon()) * scale;
  }
  HostMatrix coarse{product.width};
  for (LocalIndex i = 0; i < product.rows(); ++i) {
    product.for_row(i, [&](LocalIndex j, double value) {
      if (!is_null[i] && !is_null[j]) coarse.append(j, value);
    });
    coarse.end_row();
  }
  return coarse;
}

}  // namespace

HostMatrix gather_matrix(const Partitioner& partitioner, HostMatrix part) {
  const Communicator& communicator = partitioner.communicator();
  if (partitioner.global_size() > max_local_size)
    throw Error("AlgebraicMultigrid", "the matrix has ", partitioner.global_size(),
                " rows, too many to gather on one rank. Start from a coarser mesh.");
  const auto size = static_cast<LocalIndex>(partitioner.global_size());
  std::vector<LocalIndex> rows(part.rows());
  std::vector<LocalIndex> lengths(part.rows());
  for (LocalIndex i = 0; i < part.rows(); ++i) {
    rows[i] = static_cast<LocalIndex>(partitioner.local_to_global(i));
    lengths[i] = static_cast<LocalIndex>(part.length(i));
  }
  for (LocalIndex& column : part.columns) column = rows[column];

  HostMatrix stacked{size};
  for (const LocalIndex length : gather(communicator, std::move(lengths), MPI_INT32_T))
    stacked.starts.push_back(stacked.starts.back() + length);
  stacked.columns = gather(communicator, std::move(part.columns), MPI_INT32_T);
  stacked.values = gather(communicator, std::move(part.values), MPI_DOUBLE);
  rows = gather(communicator, std::move(rows), MPI_INT32_T);
  HostMatrix sum;
  communicator.fail_together("AlgebraicMultigrid", [&] {
    if (communicator.rank() == 0) sum = multiply(members_of(rows, size), stacked);
  });
  return sum;
}

std::vector<double> gather_values(const Communicator& communicator, std::vector<double> values) {
  return gather(communicator, std::move(values), MPI_DOUBLE);
}

Modes fine_modes(LocalIndex rows, int components, const std::vector<std::vector<double>>& more) {
  Modes modes{components, components + static_cast<int>(more.size())};
  modes.nodes = rows / components;
  modes.values.resize(static_cast<std::size_t>(rows) * modes.count);
  for (LocalIndex i = 0; i < rows; ++i) {
    modes.node.push_back(i / components);
    modes.at(i)[i % components] = 1;
    for (std::size_t k = 0; k < more.size(); ++k) {
      if (!std::isfinite(more[k][i]))
        throw Error("AlgebraicMultigrid", "entry ", i, " of near_null_space[", k, "] is ", more[k][i], ".");
      modes.at(i)[components + k] = more[k][i];
    }
  }
  return modes;
}

HostHierarchy build_hierarchy(HostMatrix matrix, Modes modes, bool singular, int dense_rows) {
  check_entries(matrix, singular);
  HostHierarchy hierarchy;
  while (coupled_rows(matrix) > dense_rows) {
    HostLevel& level = hierarchy.levels.emplace_back();
    level.inverse_diagonal = diagonal_of(matrix);
    for (double& entry : level.inverse_diagonal) entry = entry > 0 ? 1 / entry : 0;
    level.eigenvalue_bound = eigenvalue_bound(matrix, level.inverse_diagonal);
    Coarsening coarsening = aggregate_and_smooth(matrix, level.inverse_diagonal, level.eigenvalue_bound, modes);
    level.matrix = std::move(matrix);
    level.prolongation = std::move(coarsening.prolongation);
    level.restriction = transpose(level.prolongation);
    matrix = coarse_matrix(level, singular);
    modes = std::move(coarsening.modes);
  }
  hierarchy.inverse = dense_inverse(matrix, singular);
  return hierarchy;
}

}  // namespace hexfree::detail
