#include <hexfree/linalg/detail/amg/gather.hpp>

#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include <hexfree/linalg/detail/amg/product.hpp>

namespace hexfree::detail {
namespace {

constexpr const char* gather_label = "hexfree::AlgebraicMultigrid::gather";

/// On rank 0 the device arrays of all ranks, one after another. Collective.
template <class T>
Buffer<T> gather_arrays(const Context& context, const T* values, std::size_t size, MPI_Datatype type) {
  const Communicator& communicator = context.communicator();
  const GlobalIndex total = communicator.sum(static_cast<GlobalIndex>(size));
  if (total > std::numeric_limits<int>::max())
    throw Error("AlgebraicMultigrid", "the matrix has ", total,
                " entries, too many to gather on one rank. Start from a coarser mesh.");
  const std::vector<int> counts = communicator.all_gather(static_cast<int>(size));
  std::vector<int> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<T> own, all;
  Buffer<T> result;
  communicator.fail_together("AlgebraicMultigrid", [&] {
    own = to_host(context, values, size);
    all.resize(context.rank() == 0 ? total : 0);
    result = Buffer<T>(context, gather_label, all.size());
  });
  MPI_Gatherv(own.data(), counts[context.rank()], type, all.data(), counts.data(), starts.data(), type, 0,
              communicator.get());
  copy_to_device<T>(context, all, result.data());
  return result;
}

/// The entries that are not zero. Column j becomes renamed[j], unless that is null.
template <class Offset>
SparseRows<double> without_zeros(const Context& context, LocalIndex rows, const Offset* starts,
                                 const LocalIndex* columns, const double* values, const LocalIndex* renamed) {
  return build_rows<double>(
      context, "hexfree::AlgebraicMultigrid::matrix", rows, true,
      KOKKOS_LAMBDA(LocalIndex i, RowWriter<double> & write) {
        for (Offset k = starts[i], end = starts[i + 1]; k < end; ++k)
          if (values[k] != 0) write(renamed != nullptr ? renamed[columns[k]] : columns[k], values[k]);
      });
}

Buffer<LocalIndex> global_indices(const Context& context, const Partitioner& partitioner) {
  const Buffer<GlobalIndex> ghosts(context, gather_label, partitioner.ghost_size());
  copy_to_device(context, partitioner.ghosts(), ghosts.data());
  const GlobalIndex* ghost = ghosts.data();
  const GlobalIndex first = partitioner.owned_range().begin;
  const LocalIndex owned = partitioner.owned_size();
  return tabulate<LocalIndex>(
      context, gather_label, partitioner.local_size(),
      KOKKOS_LAMBDA(std::int64_t i) { return static_cast<LocalIndex>(i < owned ? first + i : ghost[i - owned]); });
}

Buffer<LocalIndex> row_lengths(const Context& context, const SparseRows<double>& matrix) {
  const RowPointers<double> rows = matrix.pointers();
  return tabulate<LocalIndex>(
      context, gather_label, matrix.size(), KOKKOS_LAMBDA(LocalIndex i) { return rows.length(i); });
}

Buffer<LocalIndex> row_starts(const Context& context, const Buffer<LocalIndex>& lengths) {
  const LocalIndex* length = lengths.data();
  const auto rows = static_cast<std::int64_t>(lengths.size());
  Buffer<LocalIndex> starts = tabulate<LocalIndex>(
      context, gather_label, rows + 1, KOKKOS_LAMBDA(std::int64_t i) { return i < rows ? length[i] : 0; });
  counts_to_starts(context, starts);
  return starts;
}

}  // namespace

SparseRows<double> gather_matrix(const SparseMatrix<double>& matrix) {
  const Region region(gather_label);
  const Context& context = matrix.context();
  if (matrix.size() > max_local_size)
    throw Error("AlgebraicMultigrid", "the matrix has ", matrix.size(),
                " rows, too many to gather on one rank. Start from a coarser mesh.");
  SparseRows<double> part;
  Buffer<LocalIndex> rows, lengths;
  context.communicator().fail_together("AlgebraicMultigrid", [&] {
    check_level_entries(matrix.nonzeros());
    if (context.ranks() > 1) rows = global_indices(context, *matrix.partitioner());
    part = without_zeros(context, matrix.partitioner()->local_size(), matrix.row_starts().data(),
                         matrix.columns().data(), matrix.values().data(), rows.data());
    if (context.ranks() == 1) return;
    sort_rows(context, part);
    lengths = row_lengths(context, part);
  });
  if (context.ranks() == 1) return part;

  rows = gather_arrays(context, rows.data(), rows.size(), MPI_INT32_T);
  lengths = gather_arrays(context, lengths.data(), lengths.size(), MPI_INT32_T);
  SparseRows<double> stacked{.columns = gather_arrays(context, part.columns.data(), part.columns.size(), MPI_INT32_T),
                             .weights = gather_arrays(context, part.weights.data(), part.weights.size(), MPI_DOUBLE)};
  part = {};
  SparseRows<double> result;
  context.communicator().fail_together("AlgebraicMultigrid", [&] {
    if (context.rank() != 0) return;
    const auto size = static_cast<LocalIndex>(matrix.size());
    stacked.starts = row_starts(context, lengths);
    const SparseRows<double> sum = sparse_product(context, members_of(context, rows, size), stacked, size);
    stacked = {};
    result = without_zeros(context, size, sum.starts.data(), sum.columns.data(), sum.weights.data(), nullptr);
  });
  return result;
}

Buffer<double> gather_vector(const Context& context, const Vector<double>& vector) {
  const Region region(gather_label);
  vector.context().fence("hexfree::AlgebraicMultigrid: the vector may have an instance of its own");
  if (context.ranks() == 1) return Buffer<double>(vector.owned_view());
  return gather_arrays(context, vector.data(), vector.owned_size(), MPI_DOUBLE);
}

}  // namespace hexfree::detail
