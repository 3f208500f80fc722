#pragma once

#include <vector>

#include <hexfree/fem/kernel/detail/schedule/restriction.hpp>

namespace hexfree::detail {

/// The geometry that the cell kernel reads, in the order of a schedule. line_geometry.hpp has the layouts.
template <Real Number>
class CellGeometry {
 public:
  CellGeometry() = default;
  /// Throws Error if a cell's size is past the range of Number.
  CellGeometry(const Restriction& restriction, const MatrixFreeOptions& options);

  /// The numbers that a cell of that kind takes.
  int entries(GeometryKind kind) const {
    return kind == GeometryKind::stored ? stored_entries_ : compact_entries(kind);
  }
  /// Where a stored cell has its coordinates.
  int coordinates_entry() const { return coordinates_entry_; }
  const Number* of_group(int group) const { return numbers_.data() + starts_[group]; }
  std::size_t bytes() const { return numbers_.bytes(); }

 private:
  int compact_entries(GeometryKind kind) const;

  int dim_ = 0;
  int coordinates_entry_ = 0;
  int stored_entries_ = 0;
  Buffer<Number> numbers_;
  std::vector<std::size_t> starts_;  // [group]
};

/// Determinants are kept as numbers, so in float that of a cell of this extent must lie well inside the range.
bool volume_fits_float(int dim, double size);

}  // namespace hexfree::detail
