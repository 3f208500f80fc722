#pragma once

#include <algorithm>

#include <hexfree/core/detail/buffer.hpp>
#include <hexfree/fem/space/detail/sparse_rows.hpp>

namespace hexfree::detail {

/// HostRows as a kernel sees them.
template <class Number>
struct OldRowPointers {
  const LocalIndex* targets;  // Null if row r has the target r.
  const LocalIndex* starts;
  const LocalIndex* columns;
  const Number* weights;  // Null if all are 1.

  KOKKOS_FUNCTION LocalIndex target(LocalIndex row) const { return targets != nullptr ? targets[row] : row; }
  KOKKOS_FUNCTION Number weight(LocalIndex k) const { return weights != nullptr ? weights[k] : Number(1); }
  KOKKOS_FUNCTION Number times(LocalIndex row, const Number* in) const {
    Number sum = 0;
    for (LocalIndex k = starts[row]; k < starts[row + 1]; ++k) sum += weight(k) * in[columns[k]];
    return sum;
  }
};

template <class Number>
struct MultiplyRows {
  OldRowPointers<Number> rows;
  const Number* in;
  Number* out;
  bool add;

  KOKKOS_FUNCTION void operator()(LocalIndex row) const {
    Number& entry = out[rows.target(row)];
    entry = rows.times(row, in) + (add ? entry : Number(0));
  }
};

/// HostRows on the device. One thread sums each row, so that products repeat bit for bit.
template <class Number>
class DeviceRows {
 public:
  DeviceRows() = default;

  DeviceRows(const Context& context, const HostRows& rows)
      : size_(rows.size()),
        starts_(to_device(context, "hexfree::rows::starts", rows.starts)),
        columns_(to_device(context, "hexfree::rows::columns", rows.columns)) {
    // Targets rise, so the last one tells whether any is left out.
    if (size_ > 0 && rows.targets.back() != size_ - 1)
      targets_ = to_device(context, "hexfree::rows::targets", rows.targets);
    if (std::any_of(rows.weights.begin(), rows.weights.end(), [](double weight) { return weight != 1; }))
      weights_ =
          to_device(context, "hexfree::rows::weights", std::vector<Number>(rows.weights.begin(), rows.weights.end()));
  }

  LocalIndex size() const { return size_; }
  OldRowPointers<Number> pointers() const {
    return {targets_.data(), starts_.data(), columns_.data(), weights_.data()};
  }
  std::size_t bytes() const { return targets_.bytes() + starts_.bytes() + columns_.bytes() + weights_.bytes(); }

  /// Sets the targets in `out` to the product with `in`, or adds it to them.
  void multiply(const Context& context, const Number* in, Number* out, bool add = false) const {
    if (size_ == 0) return;
    Kokkos::parallel_for("hexfree::rows::multiply", index_range(context.execution_space(), size_),
                         MultiplyRows<Number>{pointers(), in, out, add});
  }

 private:
  LocalIndex size_ = 0;
  Buffer<LocalIndex> targets_;
  Buffer<LocalIndex> starts_;
  Buffer<LocalIndex> columns_;
  Buffer<Number> weights_;
};

}  // namespace hexfree::detail
