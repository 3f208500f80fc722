#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <hexfree/core/detail/access.hpp>
#include <hexfree/linalg/vector.hpp>

namespace hexfree {
namespace detail {

/// What an algebraic solver should know of the rows of one field. On each rank they follow those of the field before.
struct MatrixField {
  LocalIndex owned_size;
  int block_size;                                // The components of a node if they have consecutive rows, and else 1.
  std::vector<Vector<double>> rigid_body_modes;  // Of a displacement, on the field's own rows. Other fields have none.
};

/// Finds them when they are asked for. Collective. It is empty unless an operator has assembled the matrix.
using MatrixFields = std::function<std::vector<MatrixField>()>;

}  // namespace detail

/// @addtogroup vectors
/// @{

/// A square sparse matrix in device memory. Each rank holds compressed rows over its owned entries and ghosts, in local
/// indices, and the matrix is the sum of these parts. Copies share the storage, and on several ranks must not be used
/// at the same time. crs_matrix() hands a rank's part to Kokkos Kernels.
template <Real Number>
class SparseMatrix {
 public:
  /// The type of an entry.
  using value_type = Number;

  /// Wraps compressed rows without a copy. The entries of local row i have the indices [row_starts[i],
  /// row_starts[i + 1]) in `columns` and `values`, sorted by column. Collective. Throws Error on all ranks, and names
  /// the row, if the arrays do not form such a matrix.
  SparseMatrix(const Context& context, std::shared_ptr<const Partitioner> partitioner,
               const DeviceView<std::int64_t>& row_starts, const DeviceView<LocalIndex>& columns,
               const DeviceView<Number>& values)
      : SparseMatrix(context, std::move(partitioner), detail::Buffer<std::int64_t>(row_starts),
                     detail::Buffer<LocalIndex>(columns), detail::Buffer<Number>(values)) {}

  /// Sets y = A x, and overwrites the ghosts of both vectors. Collective. Throws Error on all ranks if x or y does not
  /// have the matrix's layout, or if they share storage.
  void apply(const Vector<Number>& x, Vector<Number>& y) const;

  /// The diagonal of the whole matrix, summed over the ranks' parts. Collective.
  Vector<Number> diagonal() const;
  /// A vector with the matrix's layout and this value in every owned entry. Collective.
  Vector<Number> make_vector(Number value = 0) const;

  /// The ranks and the execution space instance.
  const Context& context() const { return context_; }
  /// The layout of rows and columns.
  const std::shared_ptr<const Partitioner>& partitioner() const { return partitioner_; }
  /// The number of rows of the whole matrix.
  GlobalIndex size() const { return partitioner_->global_size(); }
  /// The number of entries that this rank stores.
  std::int64_t nonzeros() const { return static_cast<std::int64_t>(values_.size()); }
  /// The bytes of this rank's arrays and exchange buffers.
  std::size_t memory_consumption() const;

  /// The index in columns() and values() at which each local row begins, and then the end of the last row.
  DeviceView<std::int64_t> row_starts() const { return row_starts_.view(); }
  /// The local column index of each stored entry.
  DeviceView<LocalIndex> columns() const { return columns_.view(); }
  /// The value of each stored entry. You may change the values.
  DeviceView<Number> values() const { return values_.view(); }

 private:
  friend struct detail::Access;

  SparseMatrix(const Context& context, std::shared_ptr<const Partitioner> partitioner,
               detail::Buffer<std::int64_t> row_starts, detail::Buffer<LocalIndex> columns,
               detail::Buffer<Number> values, detail::MatrixFields fields = {});

  const detail::MatrixFields& internals() const { return fields_; }

  Context context_;
  std::shared_ptr<const Partitioner> partitioner_;
  detail::Buffer<std::int64_t> row_starts_;
  detail::Buffer<LocalIndex> columns_;
  detail::Buffer<Number> values_;
  detail::MatrixFields fields_;
  std::shared_ptr<GhostExchange<Number>> exchange_;  // Null on one rank.
};

/// @}

}  // namespace hexfree
